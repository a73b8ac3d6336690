#include "engine/rete/join_order.hpp"

#include <algorithm>

namespace weir::engine {
namespace {

/// An Overlay pattern's graph is settled as the join runs, so it never counts as known.
std::size_t fixedWidth(const CompiledAtom& pattern) {
  return pattern.kind == Atom::Kind::Overlay ? 3 : pattern.slots.size();
}

/// A guess at how few rows a probe has. It only decides which probes are measured, and in what order.
int promise(const Probe& probe) {
  constexpr std::array<int, 4> kWeights{4, 1, 3, 2};
  constexpr int kConnected = 100;
  const CompiledAtom& pattern = *probe.pattern;
  if (probe.known.size() == fixedWidth(pattern)) return 2 * kConnected;
  int score = probe.range ? 1 : 0;
  for (const std::uint32_t column : probe.known) score += pattern.node != nullptr ? kWeights[0] : kWeights[column];
  return std::min(score, kConnected - 1) + (probe.isConnected ? kConnected : 0);
}

/// `?s ?p ?o` is about the data. A working triple must be asked for: by its predicate, or by one that a working triple
/// names.
bool admitsWorkingTriples(const Atom& atom, const Body& body, const Dictionary& terms) {
  const Operand predicate = atom.terms[kPredicate];
  return !predicate.isVariable() || std::any_of(body.atoms.begin(), body.atoms.end(), [&](const Atom& other) {
    if (other.kind == Atom::Kind::Memory || other.kind == Atom::Kind::Absent) return false;
    const Operand naming = other.terms[kPredicate];
    return !naming.isVariable() && terms[naming.term()].isWorking && other.terms[kObject] == predicate;
  });
}

bool asksIfDistinct(const Expr& expr) {
  return expr.op == Op::Not && expr.arguments[0].op == Op::SameTerm &&
         std::ranges::all_of(expr.arguments[0].arguments, &Expr::isVariable);
}

bool onlyReads(const Expr& expr) {
  const bool isSimple = expr.op <= Op::Datatype && expr.op != Op::Call;
  return isSimple && std::all_of(expr.arguments.begin(), expr.arguments.end(), onlyReads);
}

}  // namespace

JoinOrder::JoinOrder(const Body& body, const std::vector<std::shared_ptr<Node>>& nodes, const Store& store, View view)
    : body_(body), initial_(body.variables + 1), comparisons_(RangePredicate::comparisonsOf(body)) {
  const Dictionary& terms = store.terms();
  for (const Atom& atom : body.atoms) {
    const auto index = static_cast<std::uint32_t>(patterns_.size());
    CompiledAtom& pattern = patterns_.emplace_back(CompiledAtom{atom.kind, index, {}, nodes[index].get()});
    for (const Operand term : atom.terms) {
      if (!term.isVariable()) initial_.push_back(term.term());
      const Slot slot = term.isVariable() ? term.number() : static_cast<Slot>(initial_.size() - 1);
      pattern.hasRepeats = pattern.hasRepeats || std::count(pattern.slots.begin(), pattern.slots.end(), slot) > 0;
      pattern.slots.push_back(slot);
    }
    if (pattern.node != nullptr) continue;
    const Operand graph = atom.terms[kGraph];
    const bool isKeyed = atom.kind == Atom::Kind::Keyed;
    pattern.view = atom.kind == Atom::Kind::Stored || atom.kind == Atom::Kind::Link || isKeyed ? view : View::Overlay;
    if (atom.kind == Atom::Kind::Link || atom.kind == Atom::Kind::OwnLink) pattern.needs = flag::kLink;
    if (view != View::Ordinary && !admitsWorkingTriples(atom, body, terms)) pattern.needs |= flag::kPlain;
    if (atom.kind == Atom::Kind::Overlay) {
      world_ = graph.number();
      initial_[graph.number()] = id::kDefaultGraph;
    } else if (isKeyed) {
      pattern.space = Space::System;
    } else {
      pattern.space = graph.isVariable() ? Space::Named : store.spaceOf(graph.term());
    }
  }
  for (const Assignment& assignment : body.assignments) addTest({&assignment.expr, nullptr, assignment.variable});
  for (const Expr& filter : body.filters) addTest({&filter});
  for (const CompiledAtom& pattern : patterns_) {
    if (pattern.kind == Atom::Kind::Absent) addTest({nullptr, &pattern});
  }
}

void JoinOrder::addTest(Test test) {
  const auto add = [&](Slot slot) {
    if (!isConstant(slot) && std::count(test.inputs.begin(), test.inputs.end(), slot) == 0) test.inputs.push_back(slot);
  };
  if (test.expr != nullptr) {
    test.expr->forEachVariable(add);
    test.onlyReads = !test.target && onlyReads(*test.expr);
    test.awaitsValue = test.expr->outcomes != nullptr;
    test.hasMemo = test.inputs.size() <= test.memoSlots.size();
    test.asksIfDistinct = !test.target && test.inputs.size() == 2 && asksIfDistinct(*test.expr);
    // A constant slot never changes, as the spare one does.
    if (test.inputs.empty()) initial_.push_back(id::kUnbound);
    test.memoSlots.fill(test.inputs.empty() ? static_cast<Slot>(initial_.size() - 1) : test.inputs.back());
    if (!test.inputs.empty()) test.memoSlots[0] = test.inputs[0];
  } else {
    std::for_each(test.absent->slots.begin(), test.absent->slots.end(), add);
  }
  tests_.push_back(std::move(test));
}

void JoinOrder::forgetResults() {
  for (Test& test : tests_) {
    test.memoKey = Test::kNoKey;
    test.misses = 0;
    test.earlier.clear();
  }
}

std::vector<bool> JoinOrder::known(const std::vector<bool>& isDone) const {
  std::vector<bool> isKnown(initial_.size(), true);
  std::fill_n(isKnown.begin(), body_.variables, false);
  for (const CompiledAtom& pattern : patterns_) {
    for (std::size_t i = 0; isDone[pattern.index] && i < fixedWidth(pattern); ++i) isKnown[pattern.slots[i]] = true;
  }
  return isKnown;
}

/// The filters and Absent atoms whose inputs can be had, and the assignments that those need.
std::vector<bool> JoinOrder::possibleTests(std::vector<bool> isKnown) const {
  std::vector<bool> isPossible;
  for (const Test& test : tests_) {
    isPossible.push_back(std::all_of(test.inputs.begin(), test.inputs.end(), [&](Slot slot) { return isKnown[slot]; }));
    if (test.target) isKnown[*test.target] = isPossible.back();
  }
  std::vector<bool> isNeeded(initial_.size());
  for (std::size_t i = tests_.size(); i-- > 0;) {
    const std::optional<Slot> target = tests_[i].target;
    if (target && !isNeeded[*target]) isPossible[i] = false;
    for (const Slot slot : tests_[i].inputs) isNeeded[slot] = isNeeded[slot] || isPossible[i];
  }
  return isPossible;
}

/// An equality or a prefix is best, then a span, and then any other range.
void JoinOrder::findRange(Probe& probe, const std::vector<bool>& isKnown) const {
  const CompiledAtom& pattern = *probe.pattern;
  using Found = std::optional<std::pair<std::uint32_t, RangePredicate>>;
  Found start;
  Found end;
  for (std::uint32_t column = 0; column < fixedWidth(pattern); ++column) {
    if (isKnown[pattern.slots[column]]) continue;
    const std::optional<RangePredicate> range = RangePredicate::find(comparisons_, pattern.slots[column], isKnown);
    if (!range || (!probe.isConnected && !range->dependsOnRow())) continue;
    probe.range = range;
    probe.rangeColumn = column;
    if (range->kind() != SortedIndex::Kind::Order) return;
    if (!start && range->isOneSided(true)) start.emplace(column, *range);
    if (!end && range->isOneSided(false)) end.emplace(column, *range);
  }
  if (pattern.node == nullptr || !start || !end) return;
  std::tie(probe.rangeColumn, probe.range) = *start;
  probe.range->spanTo(end->second);
  probe.endColumn = end->first;
}

Probe JoinOrder::probe(const CompiledAtom& pattern, const std::vector<bool>& isKnown) const {
  Probe made;
  made.pattern = &pattern;
  if (pattern.node == nullptr) std::copy_n(pattern.slots.begin(), made.slots.size(), made.slots.begin());
  made.position = pattern.index;
  made.needed[kAfter] = pattern.needs | flag::after(pattern.view);
  made.needed[kBefore] = pattern.needs | flag::before(pattern.view);
  made.needed[kSteady] = pattern.needs | flag::both(pattern.view);
  made.space = pattern.space;
  made.isOverlay = pattern.kind == Atom::Kind::Overlay;
  made.isPlain = pattern.node == nullptr && !pattern.hasRepeats;
  for (std::uint32_t column = 0; column < fixedWidth(pattern); ++column) {
    if (!isKnown[pattern.slots[column]]) continue;
    made.known.push_back(column);
    if (pattern.node == nullptr) made.mask |= bitOf(column);
    made.isConnected = made.isConnected || !isConstant(pattern.slots[column]);
  }
  if (pattern.node == nullptr && pattern.space == Space::Default) made.mask &= kTriple;
  if (pattern.node != nullptr || (made.mask & bitOf(kPredicate)) != 0) findRange(made, isKnown);
  made.isConnected = made.isConnected || made.range;
  return made;
}

JoinState& JoinOrder::state(const std::vector<bool>& isDone) {
  constexpr std::size_t kManyStates = 2000;
  constexpr std::size_t kMostConnected = 4;
  constexpr std::size_t kMostMoves = 6;
  constexpr std::size_t kMostFirstMoves = 32;
  const auto [at, isNew] = states_.try_emplace(isDone);
  JoinState& made = at->second;
  if (!isNew) return made;
  made.isDone = &at->first;
  const std::vector<bool> isKnown = known(isDone);
  std::vector<Probe> probes;
  for (const CompiledAtom& pattern : patterns_) {
    if (!isDone[pattern.index] && pattern.kind != Atom::Kind::Absent) probes.push_back(probe(pattern, isKnown));
  }
  std::stable_sort(probes.begin(), probes.end(),
                   [](const Probe& a, const Probe& b) { return promise(a) > promise(b); });
  const bool isFirst = std::find(isDone.begin(), isDone.end(), true) == isDone.end();
  const std::size_t most = states_.size() > kManyStates ? 1 : (isFirst ? kMostFirstMoves : kMostMoves);
  for (Probe& next : probes) {
    if (made.probes.size() == most || (next.isConnected && made.probes.size() >= kMostConnected)) continue;
    next.from = &made;
    made.hasConnected = made.hasConnected || next.isConnected;
    made.probes.push_back(&probes_.emplace_back(std::move(next)));
  }
  if (probes.empty()) {
    const std::vector<bool> isPassed = possibleTests(isKnown);
    for (std::size_t i = 0; i < tests_.size(); ++i) {
      if (!isPassed[i]) made.last.push_back(&tests_[i]);
    }
  }
  return made;
}

void JoinOrder::complete(Probe& probe) {
  std::vector<bool> isDone = probe.from != nullptr ? *probe.from->isDone : std::vector<bool>(patterns_.size());
  const std::vector<bool> before =
      probe.from != nullptr ? possibleTests(known(isDone)) : std::vector<bool>(tests_.size());
  if (probe.pattern != nullptr) isDone[probe.pattern->index] = true;
  const std::vector<bool> after = possibleTests(known(isDone));
  std::vector<bool> isComputed(initial_.size());
  std::vector<Test*> computing;
  for (std::size_t i = 0; i < tests_.size(); ++i) {
    Test& test = tests_[i];
    if (!after[i] || before[i] || (test.absent != nullptr && test.absent == probe.pattern)) continue;
    if (test.target) isComputed[*test.target] = true;
    const bool needsComputing =
        test.target || std::any_of(test.inputs.begin(), test.inputs.end(), [&](Slot slot) { return isComputed[slot]; });
    (needsComputing ? computing : probe.tests).push_back(&test);
  }
  probe.tests.insert(probe.tests.end(), computing.begin(), computing.end());
  probe.next = &state(isDone);
  probe.isLast = probe.next->probes.empty();
}

Mask JoinOrder::positionsRead(const CompiledAtom& pattern) const {
  Mask read = bitOf(kGraph);
  for (unsigned position = 0; position < kGraph; ++position) {
    const Slot slot = pattern.slots[position];
    const auto has = [&](const auto& slots) { return std::find(slots.begin(), slots.end(), slot) != slots.end(); };
    const auto joins = [&](const CompiledAtom& other) { return &other != &pattern && has(other.slots); };
    if (pattern.hasRepeats || isConstant(slot) || std::ranges::any_of(patterns_, joins) ||
        std::ranges::any_of(tests_, has, &Test::inputs))
      read |= bitOf(position);
  }
  return read;
}

Probe& JoinOrder::entry(const CompiledAtom* pattern) {
  Probe& made =
      probes_.emplace_back(pattern != nullptr ? probe(*pattern, known(std::vector<bool>(patterns_.size()))) : Probe{});
  complete(made);
  if (pattern != nullptr && pattern->node == nullptr) made.read = positionsRead(*pattern);
  return made;
}

}  // namespace weir::engine
