#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace weir::engine::shapes {

/// For a property's IRI, the predicate that a rule is to read it by, in angle brackets.
using DataView = std::function<std::string(std::string_view iri)>;
std::string wholeData(std::string_view iri);

/// A pattern for a working triple of the graph that is being validated.
std::string fact(std::string_view subject, std::string_view predicate, std::string_view object = "true");
std::string quoted(std::string_view text);

/// Gathers the text of rules that are per graph, as engine/plan/per_graph.cpp describes them. The focus node is ?this
/// in all of them.
class RuleWriter {
 public:
  /// `file` keeps the working properties apart from those of other shapes graphs.
  explicit RuleWriter(std::string_view file);

  /// A working property that no rule has yet.
  std::string fresh(std::string_view role);
  /// The same for the nodes that a shape is asked about.
  std::string freshDemand();
  /// `name`, with a number if it has been given out before.
  std::string uniqueName(const std::string& name);
  void add(std::string name, std::string_view head, std::string_view body, std::string_view prologue = {});

  std::string text;
  std::vector<std::string> names;  ///< of the rules, in their order

 private:
  std::string file_;
  std::size_t predicates_ = 0;
  std::map<std::string, std::size_t> uses_;
};

}  // namespace weir::engine::shapes
