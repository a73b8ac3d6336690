#include "engine/plan/relation.hpp"

#include <algorithm>
#include <map>

namespace weir::engine {
namespace {

Expr isBound(Operand operand) { return Expr::of(Op::Bound, operand.expr()); }

bool computesAny(const Relation& relation, const Names& names) {
  return std::any_of(relation.begin(), relation.end(), [&](const Block& block) {
    return std::any_of(names.begin(), names.end(), [&](Name name) { return block[name].isComputed; });
  });
}

bool isUnit(const Relation& relation) {
  return relation.size() == 1 && relation[0].scope.empty() && relation[0].body.atoms.empty() &&
         relation[0].body.filters.empty();
}

}  // namespace

Operand Block::declare(Name name) {
  scope.reserve(kUsualVariables);
  const auto [at, isNew] = scope.try_emplace(name);
  if (isNew) at->second.operand = newVariable();
  return at->second.operand;
}

void Block::assign(Name name, Expr expr) {
  if (expr.isConstant()) {
    scope[name] = {Operand::constant(expr.value)};
    return;
  }
  if (expr.isVariable()) {
    for (const auto& entry : scope) {
      const Column column = entry.second;
      if (column.operand != Operand::variable(expr.value)) continue;
      scope[name] = column;
      return;
    }
  }
  const Operand variable = newVariable();
  body.assignments.push_back({variable.number(), std::move(expr)});
  scope[name] = {variable, true, true};
}

bool Block::unify(Operand a, Operand b) {
  if (a == b) return true;
  if (!b.isVariable()) std::swap(a, b);
  if (!b.isVariable()) return false;
  body.substitute([&](std::uint32_t number) { return number == b.number() ? a : Operand::variable(number); });
  for (auto& [name, column] : scope) {
    if (column.operand == b) column = {a, column.isLoose && a.isVariable()};
  }
  return true;
}

Algebra::Algebra() {
  names_.reserve(kNow + 1 + kUsualVariables);
  names_.resize(kNow + 1);
  names_[kSolution].role = "solution";
  names_[kNow].role = "now";
}

Name Algebra::name(std::string_view text) {
  // The first few are found by a look at each, so that most rules need no hash table.
  for (Name early = 0; early < std::min(names_.size(), kUsualVariables); ++early) {
    if (names_[early].text == text && !text.empty()) return early;
  }
  const auto next = static_cast<Name>(names_.size());
  if (next >= kUsualVariables) {
    if (const auto found = byText_.find(text); found != byText_.end()) return found->second;
    byText_.emplace(text, next);
  }
  names_.emplace_back().text = text;
  return next;
}

Name Algebra::hidden() {
  names_.emplace_back();
  return static_cast<Name>(names_.size() - 1);
}

Name Algebra::hidden(std::string_view role, std::uint64_t place) {
  const Name name = hidden();
  names_.back().role = std::string(role) + "@" + std::to_string(place);
  return name;
}

std::vector<std::string> Algebra::storedNames(const Names& names) const {
  std::vector<std::string> stored;
  stored.reserve(names.size());
  for (const Name name : names) stored.push_back(storedName(name));
  const auto isRepeated = [&](const std::string& text) { return std::ranges::count(stored, text) > 1; };
  if (stored.size() <= kUsualVariables && std::ranges::none_of(stored, isRepeated)) return stored;
  parser::StringMap<unsigned> uses;
  for (std::string& text : stored) text.append(uses[text]++, '\'');
  return stored;
}

Name Algebra::tag(Name original) {
  const Name name = hidden();
  names_.back().role = "outer " + storedName(original);
  names_.back().isTag = true;
  return name;
}

void Algebra::merge(Block block, Name from, Name into, bool maySplit, Relation& out) {
  const Column a = block[into];
  const Column b = block[from];
  block.scope.erase(from);
  const auto finish = [&](Block done, Column column) {
    done.scope[into] = column;
    out.push_back(std::move(done));
  };
  if (b.operand.isUnbound() || a.operand == b.operand) return finish(std::move(block), a);
  if (a.operand.isUnbound()) return finish(std::move(block), b);
  if (a.isComputed || b.isComputed || (!maySplit && (a.isLoose || b.isLoose))) {
    block.body.filters.push_back(Expr::of(Op::Or, Expr::of(Op::Not, isBound(a.operand)),
                                          Expr::of(Op::Not, isBound(b.operand)),
                                          Expr::of(Op::SameTerm, a.operand.expr(), b.operand.expr())));
    if (a.isStrict() || b.isStrict()) return finish(std::move(block), a.isStrict() ? a : b);
    block.assign(into, Expr::of(Op::Coalesce, a.operand.expr(), b.operand.expr()));
    return out.push_back(std::move(block));
  }
  if (a.isLoose) {
    Block unbound = block;
    unbound.unify(a.operand, {});
    finish(std::move(unbound), b);
    if (b.isLoose) block.body.filters.push_back(isBound(a.operand));
  }
  block.scope[into].isLoose = false;
  if (b.isLoose) {
    out.push_back(block);
    out.back().unify(b.operand, {});
  }
  if (block.unify(a.operand, b.operand)) out.push_back(std::move(block));
}

Relation Algebra::rename(Relation relation, Name from, Name into) {
  Relation out;
  const bool maySplit = relation.size() <= kMostBranches;
  for (Block& block : relation) merge(std::move(block), from, into, maySplit, out);
  return out;
}

Relation Algebra::joinBlocks(Block left, Block right) {
  const std::uint32_t offset = std::exchange(left.body.variables, left.body.variables + right.body.variables);
  const auto append = [](auto& to, auto& from) { std::move(from.begin(), from.end(), std::back_inserter(to)); };
  right.body.substitute([&](std::uint32_t number) { return Operand::variable(number + offset); });
  append(left.body.atoms, right.body.atoms);
  append(left.body.filters, right.body.filters);
  append(left.body.assignments, right.body.assignments);

  std::vector<std::pair<Name, Name>> shared;
  for (auto [name, column] : right.scope) {
    if (column.operand.isVariable()) column.operand = Operand::variable(column.operand.number() + offset);
    if (left.scope.contains(name)) shared.emplace_back(hidden(), name);
    left.scope[left.scope.contains(name) ? shared.back().first : name] = column;
  }
  for (const auto& [from, into] : shared) {
    if (!isTag(into)) continue;
    if (!left.unify(left[into].operand, left[from].operand)) return {};
    left.scope.erase(from);
  }
  Relation joined;
  joined.push_back(std::move(left));
  for (const auto& [from, into] : shared) {
    if (!isTag(into)) joined = rename(std::move(joined), from, into);
  }
  return joined;
}

Relation Algebra::join(Relation left, Relation right) {
  if (isUnit(left)) return right;
  if (isUnit(right)) return left;
  Names shared;
  for (Relation* side : {&left, &right}) {
    forget(*side, kSolution);
    forget(*side, kNow);
  }
  const Names onLeft = namesOf(left);
  const Names onRight = namesOf(right);
  std::set_intersection(onLeft.begin(), onLeft.end(), onRight.begin(), onRight.end(), std::back_inserter(shared));
  for (Relation* side : {left.size() < right.size() ? &right : &left, left.size() < right.size() ? &left : &right}) {
    const bool isTooWide = side->size() > 1 && left.size() * right.size() > kMostBranches;
    if (isTooWide || computesAny(*side, shared)) *side = {materialise(*side)};
  }
  if (left.size() == 1 && right.size() == 1) return joinBlocks(std::move(left[0]), std::move(right[0]));
  Relation joined;
  for (const Block& a : left) {
    for (const Block& b : right) joined = unite(std::move(joined), joinBlocks(a, b));
  }
  return joined;
}

Relation Algebra::unite(Relation left, Relation right) {
  std::move(right.begin(), right.end(), std::back_inserter(left));
  return left;
}

Branch Algebra::branch(Block block, Operands output) const {
  Branch made{std::move(block.body), std::move(output), {}};

  made.names.resize(made.body.variables);
  for (const auto& [name, column] : block.scope) {
    if (column.operand.isVariable() && !isHidden(name)) made.names[column.operand.number()] = text(name);
  }
  return made;
}

Branches Algebra::project(Relation relation, const Names& names) const {
  Branches source;
  for (Block& block : relation) {
    Operands output;
    for (const Name name : names) output.push_back(block[name].operand);
    source.push_back(branch(std::move(block), std::move(output)));
  }
  return source;
}

Block Algebra::read(PlanPtr plan, const Names& names, const Relation& like) {
  Block block;
  Atom atom{Atom::Kind::Memory, {}, std::move(plan)};
  for (const Name name : names) {
    atom.terms.push_back(name == kNoName ? block.newVariable() : block.declare(name));
    if (name != kNoName) block.scope[name].isLoose = !isStrict(like, name);
  }
  block.body.atoms.push_back(std::move(atom));
  return block;
}

Block Algebra::materialise(const Relation& relation) const {
  const Names names = namesOf(relation);
  return read(memory(operation::Bag{}, relation, names), names, relation);
}

Block Algebra::single(Relation relation, const Names& keys) const {
  return relation.size() == 1 && !computesAny(relation, keys) ? std::move(relation[0]) : materialise(relation);
}

Names Algebra::namesOf(const Relation& relation) {
  Names names;
  names.reserve(kUsualVariables);
  for (const Block& block : relation) {
    for (const auto& entry : block.scope) names.push_back(entry.first);
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

bool Algebra::isStrict(const Relation& relation, Name name) {
  return std::all_of(relation.begin(), relation.end(), [&](const Block& block) { return block[name].isStrict(); });
}

void Algebra::forget(Relation& relation, Name name) {
  for (Block& block : relation) block.scope.erase(name);
}

void Algebra::keepOnly(Relation& relation, Names names) {
  std::sort(names.begin(), names.end());
  for (const Name name : namesOf(relation)) {
    if (!std::binary_search(names.begin(), names.end(), name)) forget(relation, name);
  }
}

}  // namespace weir::engine
