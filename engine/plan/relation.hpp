#pragma once

#include <boost/container/flat_map.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "engine/plan/plan.hpp"
#include "parser/string_map.hpp"

namespace weir::engine {

/// A variable of a rule, or one that the planner made up.
using Name = std::uint32_t;
using Names = std::vector<Name>;
/// Lists of variables start with room for this many, since growing them is much of the cost of planning a small rule.
constexpr std::size_t kUsualVariables = 8;

struct Column {
  Operand operand;
  bool isLoose = false;     ///< it may be unbound
  bool isComputed = false;  ///< by an assignment

  bool isStrict() const { return !isLoose && !operand.isUnbound(); }
};

/// A conjunction, and the names that can be seen from outside it.
struct Block {
  Body body;
  boost::container::flat_map<Name, Column> scope;

  Column operator[](Name name) const {
    const auto found = scope.find(name);
    return found == scope.end() ? Column{} : found->second;
  }
  Operand newVariable() { return Operand::variable(body.variables++); }
  /// The name's operand, which is made if it has none. For names that an atom is about to bind.
  Operand declare(Name name);
  void assign(Name name, Expr expr);
  /// Makes two operands that are not computed the same. Returns false if they cannot be.
  bool unify(Operand a, Operand b);
};

/// The multiset union of its blocks.
using Relation = std::vector<Block>;
inline Relation unitRelation() { return Relation(1); }

/// SPARQL's algebra on relations. A variable that may be unbound joins with anything, which no hash can do, so a
/// join on one is split into the case where it is bound and the case where it is not.
class Algebra {
 public:
  static constexpr Name kNoName = 0;
  /// The two columns of a Once operator. They last until the next join.
  static constexpr Name kSolution = 1;
  static constexpr Name kNow = 2;

  Algebra();

  Name name(std::string_view text);
  /// A name that the rule's text does not have.
  Name hidden();
  /// The same for one that may become a column of a stored state, which knows it by its role and its place: an offset
  /// in the text, or its number among the likes of it in one query.
  Name hidden(std::string_view role, std::uint64_t place);
  /// A hidden name that joins only with the very same value, the unbound one included.
  Name tag(Name original);
  bool isHidden(Name name) const { return names_[name].text.empty(); }
  bool isTag(Name name) const { return names_[name].isTag; }
  const std::string& text(Name name) const { return names_[name].text; }

  /// What a stored state calls these columns. No two are the same.
  std::vector<std::string> storedNames(const Names& names) const;

  Relation join(Relation left, Relation right);
  /// Joins the column `from` with the column `into`, and drops the name `from`.
  Relation rename(Relation relation, Name from, Name into);
  static Relation unite(Relation left, Relation right);

  Branch branch(Block block, Operands output) const;
  Branches project(Relation relation, const Names& names) const;
  /// A block that reads `plan`, whose columns get these names. They are strict if they are in all of `like`.
  static Block read(PlanPtr plan, const Names& names, const Relation& like);
  /// A memory of the relation's projection.
  template <class Operation>
  PlanPtr memory(Operation operation, const Relation& relation, const Names& names,
                 bool ignoresRemovals = false) const {
    return std::make_shared<Plan>(
        Plan{std::move(operation), names.size(), {project(relation, names)}, ignoresRemovals});
  }
  /// The same solutions as one block, in which none of `keys` is computed.
  Block single(Relation relation, const Names& keys) const;

  static Names namesOf(const Relation& relation);
  static bool isStrict(const Relation& relation, Name name);
  static void forget(Relation& relation, Name name);
  static void keepOnly(Relation& relation, Names names);

 private:
  struct Entry {
    std::string text;
    bool isTag = false;
    std::string role = {};
  };
  static constexpr std::size_t kMostBranches = 8;

  std::string storedName(Name name) const { return isHidden(name) ? names_[name].role : "?" + text(name); }
  Block materialise(const Relation& relation) const;
  Relation joinBlocks(Block left, Block right);
  static void merge(Block block, Name from, Name into, bool maySplit, Relation& out);

  std::vector<Entry> names_;
  parser::StringMap<Name> byText_;
};

}  // namespace weir::engine
