#include "engine/plan/translator.hpp"

// OPTIONAL, MINUS and EXISTS all come down to a set of witnesses, and an atom that asks for a row to be in it or not.
namespace weir::engine {
namespace {

using Kind = ast::Pattern::Kind;

Names boundIn(const Block& block, Names names) {
  std::erase_if(names, [&](Name name) {
    return name == Algebra::kSolution || name == Algebra::kNow || !block.scope.contains(name);
  });
  return names;
}

bool usesOnce(const ast::Expression* expression) { return ast::containsOp(*expression, ast::isOnceEvaluated); }

/// Whether the pattern means the same with the `outer` variables joined afterwards as with their values put in first.
/// If so, adds to `certain` the variables that it always binds.
bool standsAlone(const ast::Pattern& pattern, const ast::Variables& outer, ast::Variables& certain) {
  const auto addAll = [](const ast::Variables& from, ast::Variables& to) {
    for (const std::string_view name : from.names()) to.add(name);
  };
  if (pattern.kind == Kind::Triples) {
    ast::addInScope(pattern, certain);
    return std::none_of(pattern.triples.begin(), pattern.triples.end(), [](auto& triple) { return bool(triple.path); });
  }
  if (pattern.kind == Kind::Graph || pattern.kind == Kind::Window) {
    certain.add(pattern.term);
    return standsAlone(pattern.parts[0], outer, certain);
  }
  if (pattern.kind != Kind::Group) return false;
  ast::Variables bound;
  ast::Variables tested;
  for (const ast::Pattern& part : pattern.parts) {
    if (part.kind == Kind::Filter) {
      ast::addMentioned(*part.expression, tested);
    } else if (!standsAlone(part, outer, bound)) {
      return false;
    }
  }
  addAll(bound, certain);
  return std::none_of(tested.names().begin(), tested.names().end(),
                      [&](std::string_view name) { return outer.contains(name) && !bound.contains(name); });
}

/// Drops the `?s ?p ?o` patterns that bind no key. They only multiply the rows, and a seed may have rows too many.
Block relaxed(Block block, const Names& keys) {
  std::vector<bool> isKept(block.body.variables);
  const auto keep = [&](const Atom& atom) {
    for (const Operand term : atom.terms) term.expr().forEachVariable([&](std::uint32_t n) { isKept[n] = true; });
  };
  const auto isWild = [](const Atom& atom) { return atom.readsStore() && atom.terms[kPredicate].isVariable(); };
  const auto isLost = [&](const Expr& expr) {
    bool lost = false;
    expr.forEachVariable([&](std::uint32_t n) { lost = lost || !isKept[n]; });
    return lost;
  };
  const auto hasLost = [&](const Atom& atom) {
    return std::any_of(atom.terms.begin(), atom.terms.end(), [&](Operand term) { return isLost(term.expr()); });
  };
  for (const Atom& atom : block.body.atoms) {
    if (atom.kind != Atom::Kind::Absent && !isWild(atom)) keep(atom);
  }
  if (std::any_of(keys.begin(), keys.end(), [&](Name key) { return isLost(block[key].operand.expr()); })) return block;
  // A pattern that ties two kept variables together is what keeps the seed from being a cross product.
  for (const Atom& atom : block.body.atoms) {
    const auto isTie = [&](Operand term) { return term.isVariable() && isKept[term.number()]; };
    if (isWild(atom) && std::count_if(atom.terms.begin(), atom.terms.end(), isTie) > 1) return block;
  }
  std::erase_if(block.body.atoms, hasLost);
  std::erase_if(block.body.filters, isLost);
  block.body.assignments.clear();
  return block;
}

}  // namespace

Block Translator::semiJoin(Block left, const Names& keys, PlanPtr witnesses, bool isPresent) {
  Atom atom{isPresent ? Atom::Kind::Memory : Atom::Kind::Absent, {}, std::move(witnesses)};
  for (const Name key : keys) atom.terms.push_back(left[key].operand);
  left.body.atoms.push_back(std::move(atom));
  return left;
}

Names Translator::tagAll(Block& block, const Names& names) {
  Names tags;
  for (const Name name : names) {
    const Column column = block[name];
    block.scope[tags.emplace_back(algebra_.tag(name))] = column;
  }
  return tags;
}

Relation Translator::optional(Relation left, const ast::Pattern& pattern, const Context& context) {
  Conditions conditions;
  Relation right = elements(start(context), pattern, context, conditions);
  left = inGraph(std::move(left), context);
  Names keys = Algebra::namesOf(right);
  const bool isRandom = std::any_of(conditions.begin(), conditions.end(), usesOnce);
  const auto addKeys = [&](const Names& names) {
    std::copy_if(names.begin(), names.end(), std::back_inserter(keys),
                 [&](Name name) { return !contains(keys, name); });
  };
  if (isRandom) addKeys(Algebra::namesOf(left));
  if (!conditions.empty()) addKeys(withGraph({}, context));
  for (const ast::Expression* condition : conditions) addKeys(mentioned(*condition));
  Block required = algebra_.single(std::move(left), keys);
  keys = boundIn(required, std::move(keys));

  const auto isHashable = [&](Name key) {
    if (algebra_.isTag(key)) return right.empty() || right[0].scope.contains(key);
    return required[key].isStrict() && Algebra::isStrict(right, key);
  };
  Relation matched;
  PlanPtr found;
  if (!isRandom && std::all_of(keys.begin(), keys.end(), isHashable)) {
    right = filter(std::move(right), conditions, context);
    found = algebra_.memory(operation::Set{}, right, keys);
    matched = algebra_.join({required}, std::move(right));
  } else {
    Block tagged = required;
    const Names tags = tagAll(tagged, keys);
    matched = filter(algebra_.join({std::move(tagged)}, std::move(right)), conditions, context);
    found = algebra_.memory(operation::Set{}, matched, tags);
    for (const Name tag : tags) Algebra::forget(matched, tag);
  }
  matched.push_back(semiJoin(std::move(required), keys, found, false));
  return matched;
}

Relation Translator::minus(Relation left, const ast::Pattern& pattern, const Context& context) {
  Relation right = group(pattern, context);
  const Names onRight = Algebra::namesOf(right);
  Block kept = algebra_.single(inGraph(std::move(left), context), onRight);
  const Names keys = boundIn(kept, onRight);
  const auto outerValue = [&](Name name) {
    return context.seed != nullptr && context.seed->tags.contains(name) ? context.seed->tags.at(name)
                                                                        : Algebra::kNoName;
  };
  const auto isOwn = [&](Name key) { return !algebra_.isHidden(key) && outerValue(key) == Algebra::kNoName; };
  const auto isHashable = [&](Name key) {
    return algebra_.isTag(key) || (kept[key].isStrict() && Algebra::isStrict(right, key));
  };
  if (std::all_of(keys.begin(), keys.end(), isHashable)) {
    if (std::none_of(keys.begin(), keys.end(), isOwn)) return {std::move(kept)};
    return {semiJoin(std::move(kept), keys, algebra_.memory(operation::Set{}, right, keys), false)};
  }

  Block tagged = kept;
  const Names leftTags = tagAll(tagged, keys);
  Block removing = algebra_.single(std::move(right), keys);
  const Names rightTags = tagAll(removing, keys);
  Relation pairs = algebra_.join({std::move(tagged)}, {std::move(removing)});
  for (Block& pair : pairs) {
    const auto isBound = [&](Name name) { return Expr::of(Op::Bound, pair[name].operand.expr()); };
    Expr overlap{Op::Or};
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (algebra_.isHidden(keys[i])) continue;
      overlap.arguments.push_back(Expr::of(Op::And, isBound(leftTags[i]), isBound(rightTags[i]),
                                           Expr::of(Op::Not, isBound(outerValue(keys[i])))));
    }
    pair.body.filters.push_back(std::move(overlap));
  }
  return {semiJoin(std::move(kept), keys, algebra_.memory(operation::Set{}, pairs, leftTags), false)};
}

bool Translator::isUncorrelated(const Block& left, Names& keys, const ast::Pattern& pattern) {
  keys = boundIn(left, mentioned(pattern));
  std::erase_if(keys, [&](Name key) { return left[key].operand.isUnbound(); });
  std::vector<std::string> texts;
  for (const Name key : keys) texts.push_back(algebra_.text(key));
  ast::Variables outer;
  for (const std::string& text : texts) outer.add(text);
  ast::Variables certain;
  const auto isHashable = [&](Name key) { return left[key].isStrict() && certain.contains(algebra_.text(key)); };
  return standsAlone(pattern, outer, certain) && std::all_of(keys.begin(), keys.end(), isHashable);
}

PlanPtr Translator::witnesses(const Block& left, Names& keys, const ast::Pattern& pattern, const Context& context) {
  Context inside = context;
  inside.seed = nullptr;
  if (isUncorrelated(left, keys, pattern) && !isInOverlay(context)) {
    Relation found = group(pattern, inside);
    if (contains(Algebra::namesOf(found), context.graph)) {
      found = inGraph(std::move(found), context);
      keys = withGraph(std::move(keys), context);
    }
    return algebra_.memory(operation::Set{}, found, keys);
  }

  keys = withGraph(std::move(keys), context);
  const Relation outside{relaxed(left, keys)};
  Seed seed{Algebra::read(algebra_.memory(operation::Set{}, outside, keys), keys, outside), {}};
  const Names tags = tagAll(seed.block, keys);
  for (std::size_t i = 0; i < keys.size(); ++i) seed.tags[keys[i]] = tags[i];
  inside.seed = &seed;
  return algebra_.memory(operation::Set{}, group(pattern, inside), tags);
}

Block Translator::existing(Relation left, const ast::Pattern& pattern, const Context& context, bool isPresent) {
  Block outer = algebra_.single(inGraph(std::move(left), context), mentioned(pattern));
  Names keys;
  if (isInOverlay(context) && isUncorrelated(outer, keys, pattern)) {
    Context inside = context;
    inside.seed = nullptr;
    return existingInOverlay(std::move(outer), keys, group(pattern, inside), isPresent);
  }
  PlanPtr found = witnesses(outer, keys, pattern, context);
  return semiJoin(std::move(outer), keys, std::move(found), isPresent);
}

}  // namespace weir::engine
