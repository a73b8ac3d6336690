#pragma once

#include "engine/ruleset/rule_file.hpp"
#include "engine/shapes/rule_writer.hpp"
#include "engine/shapes/shapes_graph.hpp"

namespace weir::engine::shapes {

/// The query in sh:select, sh:ask or sh:construct, as a subquery of a rule.
class EmbeddedQuery {
 public:
  /// `path` takes the place of $PATH. `now` is the literal for NOW(), which is refused without one.
  EmbeddedQuery(const Statement& statement, ShapesGraph& graph, std::string_view path,
                const std::optional<std::string>& now);

  const ast::Rule& syntax() const { return file_.rules.front(); }
  /// What it projects, or for ASK and CONSTRUCT what its pattern binds; each with its "?".
  const std::vector<std::string>& variables() const { return variables_; }
  bool binds(std::string_view variable) const { return std::ranges::count(variables_, variable) > 0; }
  bool mentions(std::string_view name) const;
  /// Refuses what https://www.w3.org/TR/shacl/#pre-binding does not allow.
  void checkPreBinding(const std::vector<std::string>& names) const;
  /// From now on, the patterns whose matches can take a solution away read this view. All do, if the query itself
  /// is negated.
  void readNegations(const DataView& view, bool isNegated);

  /// The declarations that its text needs before the rule.
  std::string prologue() const { return file_.source->text.substr(0, syntax().span.offset) + "\n"; }
  /// ASK and CONSTRUCT project `projection`.
  std::string subquery(std::string_view projection = {}) const;

 private:
  /// What takes the place of some of the text: by its offset, its length and the new text.
  using Edits = std::map<std::uint64_t, std::pair<std::uint64_t, std::string>>;

  void parse(const std::string& text);
  void replaceFreshValues(const std::optional<std::string>& now);
  [[noreturn]] void fail(std::string_view cause) const { graph_.fail(statement_, cause); }

  const Statement& statement_;
  ShapesGraph& graph_;
  RuleFile file_;
  std::vector<std::string> variables_;
  Edits edits_;
};

}  // namespace weir::engine::shapes
