#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/rdf/value.hpp"
#include "parser/sparql/ast.hpp"

namespace weir::engine {

/// What the outside needs to know of a rule or a query.
struct RuleInfo {
  std::string name;
  std::string file;  ///< the name under which its rule file was loaded
  std::vector<std::string> variables;
  bool selects = false;
  bool asks = false;
  bool constructs = false;
  bool isQuery = false;    ///< it is answered once
  std::size_t number = 0;  ///< unique, and rising in the order of loading

  /// From the syntax tree alone, but for `file` and `number`.
  static RuleInfo of(const ast::Rule& rule);
};

/// A quad that queries have begun or ceased to see.
struct Change {
  Quad quad;
  bool isAdded;
};

/// Receives what rules and queries put out. A sink is only called between steps, and may throw Error. The ids that it
/// is given last until the call returns, unless the sink keeps them in a Root.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  /// A rule has been loaded, or a query begins.
  virtual void onStart(const RuleInfo& /*rule*/) {}
  /// Under --result-time, just before each row, answer or firing's quads: the clock, or unbound if there is none yet.
  /// The id lasts until that result has been given.
  virtual void onTime(Id /*time*/) {}
  /// `row` has a term for each of the rule's variables.
  virtual void onRow(const RuleInfo& /*rule*/, const Id* /*row*/, bool /*isAdded*/) {}
  virtual void onBoolean(const RuleInfo& /*rule*/, bool /*answer*/) {}
  /// The quads that one firing has constructed.
  virtual void onQuads(const RuleInfo& /*rule*/, std::span<const Quad> /*quads*/) {}
  /// Asked when the sink is attached.
  virtual bool wantsSteps() const { return false; }
  /// What one step has changed outside the engine's own graphs, if it has changed anything and some sink wants that.
  virtual void onStep(std::span<const Change> /*changes*/) {}
  /// The quads since the last call belong together: they come of one unit, one stop of the clock or one query.
  virtual void endBatch() {}
  /// Nothing may stay in a buffer, since the policy says so or the input has paused.
  virtual void flush() {}
  virtual void onLateUnit(std::span<const Quad> /*quads*/) {}
  /// A rule file or an input has declared a prefix, which a writer may use.
  virtual void onPrefix(const std::string& /*prefix*/, const std::string& /*iri*/) {}
};

}  // namespace weir::engine
