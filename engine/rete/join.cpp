#include "engine/rete/join.hpp"

#include <set>

#include "engine/rete/network.hpp"

namespace weir::engine {

void RowConsumer::tellJoins(bool wants) const {
  for (Join* join : joins_) join->noteWantsRemovals(wants);
}

Feed::~Feed() {
  if (join_) join_->detach(member_, *consumer_);
}

Join::Join(Network& network, Branch branch, std::vector<std::shared_ptr<Node>> nodes, std::string owner, bool isFamily)
    : serial(network.enrol(*this)),
      network_(network),
      body_(std::move(branch.body)),
      names_(std::move(branch.names)),
      nodes_(std::move(nodes)),
      owner_(std::move(owner)),
      matcher_(network, body_, nodes_, owner_) {
  for (const std::shared_ptr<Node>& node : nodes_) {
    if (node && !node->isConstant) level = std::max(level, node->level + 1);
  }
  for (const CompiledAtom& pattern : matcher_.joinOrder().patterns()) {
    if (pattern.node == nullptr) spaces_[static_cast<unsigned>(pattern.space)] = 1;
    if (pattern.kind == Atom::Kind::Overlay) spaces_[static_cast<unsigned>(Space::Named)] = 1;
  }
  if (isFamily) matcher_.family = nodes_[0].get();
  if (network.isStanding() && !fallAsleep()) listen();
}

Join::~Join() {
  assert(!wantsRemovals());
  unsubscribe();
  network_.withdraw(*this);
}

std::pair<Quad, Mask> Join::constantsOf(const CompiledAtom& pattern) const {
  Quad quad{};
  Mask mask = 0;
  for (unsigned i = 0; i < quad.size(); ++i) {
    if (!matcher_.joinOrder().isConstant(pattern.slots[i])) continue;
    quad[i] = matcher_.joinOrder().initialSlots()[pattern.slots[i]];
    mask |= bitOf(i);
  }
  return {quad, mask};
}

Probe& Join::makeEntry(Trigger& trigger) {
  trigger.entry = &matcher_.joinOrder().entry(trigger.pattern);
  auto& tests = trigger.entry->tests;
  const auto isRouted = [&](const Test* test) {
    return std::count(trigger.routed.begin(), trigger.routed.end(), test->expr) > 0;
  };
  tests.erase(std::remove_if(tests.begin(), tests.end(), isRouted), tests.end());
  return *trigger.entry;
}

void Join::findChannels(Trigger& trigger) {
  ChannelSet& channels = network_.router().channels;
  for (const Expr& filter : body_.filters) {
    const Expr& test = filter.op == Op::Not ? filter.arguments[0] : filter;
    if (test.op != Op::StrStarts || test.arguments[0].op != Op::Str || !test.arguments[1].isConstant()) continue;
    const Expr& tested = test.arguments[0].arguments[0];
    const Value& prefix = network_.terms()[test.arguments[1].value];
    if (!tested.isVariable() || tested.value != trigger.pattern->slots[kGraph] || prefix.type != Type::String) continue;
    const ChannelSet::Bits bit = channels.acquire(prefix.text());
    if (bit == 0 || ((trigger.on | trigger.off) & bit) != 0) {
      channels.release(bit);
      continue;
    }
    (filter.op == Op::Not ? trigger.off : trigger.on) |= bit;
    trigger.on |= ChannelSet::kIsIri;
    trigger.routed.push_back(&filter);
  }
}

void Join::findLiteral(Trigger& trigger) const {
  for (const Expr& filter : body_.filters) {
    if (filter.op != Op::IsLiteral || !filter.arguments[0].isVariable()) continue;
    for (const Position position : {kSubject, kObject}) {
      if (filter.arguments[0].value == trigger.pattern->slots[position]) trigger.literalAt = position;
    }
  }
}

void Join::noteWantsRemovals(bool wants) {
  assert(wants || wantingRemovals_ > 0);
  if (wants ? wantingRemovals_++ == 0 : --wantingRemovals_ == 0) network_.noteWantsRemovals(spaces_, wants);
}

bool Join::passesOwnFilters(const CompiledAtom& pattern, const Quad& quad) const {
  std::vector<Id> values(matcher_.joinOrder().initialSlots().size());
  for (unsigned i = 0; i < quad.size(); ++i) values[pattern.slots[i]] = quad[i];
  Evaluator& evaluator = network_.evaluator();
  return std::all_of(body_.filters.begin(), body_.filters.end(), [&](const Expr& filter) {
    bool isOwn = true;
    filter.forEachVariable([&](std::uint32_t variable) { isOwn = isOwn && values[variable] != id::kUnbound; });
    return !isOwn || evaluator.test(filter, values.data()) == Truth::True || std::exchange(evaluator.failure, {});
  });
}

bool Join::mayHaveRows(const CompiledAtom& pattern, Quad quad, Mask mask, bool isGate) const {
  constexpr std::uint32_t kMostScanned = 4096;
  constexpr std::uint32_t kMostFiltered = 16;
  Store& store = network_.store();
  const auto has = [&](Space space) {
    if (space == Space::Default) quad[kGraph] = id::kDefaultGraph;
    const Mask known = space == Space::Default ? mask & kTriple : mask;
    const Candidates candidates = store.candidates(space, known, quad);
    // Each event in the store may have its own row for a gate, and the gate is asked again after each event.
    if (candidates.count > (isGate && !candidates.isScan() ? kMostFiltered : kMostScanned)) return true;
    const QuadKey key(quad, known);
    bool found = false;
    store.forEach(candidates, [&](RowId row) {
      found = found || (key.matches(store[row].quad) && (!isGate || passesOwnFilters(pattern, store[row].quad)));
    });
    if (isGate && candidates.isScan()) store.charge(*candidates.predicateTable, known, candidates.count);
    return found;
  };
  return has(pattern.space) || (pattern.kind == Atom::Kind::Overlay && has(Space::Named));
}

bool Join::admits(const Trigger& trigger, const Quad& quad) const {
  if (trigger.gate == nullptr) return true;
  auto [wanted, mask] = constantsOf(*trigger.gate);
  for (unsigned i = 0; i < wanted.size(); ++i) {
    if (trigger.gate->slots[i] != trigger.pattern->slots[trigger.gated]) continue;
    wanted[i] = quad[trigger.gated];
    mask |= bitOf(i);
  }
  return mayHaveRows(*trigger.gate, wanted, mask, true);
}

bool Join::fallAsleep() {
  const std::vector<CompiledAtom>& patterns = matcher_.joinOrder().patterns();
  const auto isEmpty = [&](const CompiledAtom& pattern) {
    if (pattern.node != nullptr) {
      return pattern.kind == Atom::Kind::Memory && !pattern.node->isConstant && pattern.node->table.size() == 0;
    }
    const auto [quad, mask] = constantsOf(pattern);
    return !mayHaveRows(pattern, quad, mask);
  };
  while (tried_ < patterns.size() && !isEmpty(patterns[tried_])) ++tried_;
  isAsleep_ = tried_ < patterns.size();
  if (!isAsleep_) return false;
  triggers_.emplace_back(*this, patterns[tried_++], level).isWatch = true;
  subscribe();
  return true;
}

/// A change of one pattern joins only with those rows of the earlier patterns that do not change.
void Join::requireSteadyRows() {
  const JoinOrder& joinOrder = matcher_.joinOrder();
  std::set<std::pair<bool, std::uint32_t>> graphs;
  const Node* memory = nullptr;
  for (Trigger& trigger : triggers_) {
    const CompiledAtom& pattern = *trigger.pattern;
    trigger.earlier = memory;
    if (pattern.kind == Atom::Kind::Memory && memory == nullptr) memory = pattern.node;
    if (pattern.kind != Atom::Kind::Stored && pattern.kind != Atom::Kind::Keyed) continue;
    const Slot graph = pattern.slots[kGraph];
    const bool isConstant = joinOrder.isConstant(graph);
    const Quad constants = constantsOf(pattern).first;
    // The facts about the event in hand come and go with its triples.
    const bool isOfEvent = constants[kGraph] == id::kFacts && constants[kSubject] == id::kEvent;
    const Id name = isOfEvent ? Id{id::kEvent} : constants[kGraph];
    const bool isFirst = graphs.emplace(isConstant, isConstant ? name : graph).second;
    if (!isFirst && !trigger.isGate) trigger.on |= ChannelSet::kHasSteadyRows;
  }
}

void Join::findGate(Trigger& trigger) {
  for (Trigger& earlier : triggers_) {
    const Slots& slots = earlier.pattern->slots;
    if (earlier.pattern->node != nullptr || !matcher_.joinOrder().isConstant(slots[kPredicate])) continue;
    const auto place = std::find(slots.begin(), slots.end(), trigger.pattern->slots[trigger.gated]);
    if (place == slots.end()) continue;
    trigger.gate = earlier.pattern;
    earlier.isGate = true;
    earlier.opens |= bitOf(static_cast<unsigned>(place - slots.begin()));
    for (Trigger& outer : triggers_) outer.opensGates = outer.opensGates || outer.pattern == earlier.gate;
    return;
  }
}

void Join::listen() {
  const JoinOrder& joinOrder = matcher_.joinOrder();
  for (const CompiledAtom& pattern : joinOrder.patterns()) {
    if (pattern.node != nullptr && pattern.node->isConstant) continue;
    Trigger trigger(*this, pattern, level);
    if (pattern.node == nullptr && constantsOf(pattern).first[kPredicate] == id::kType) trigger.gated = kObject;
    if (pattern.node == nullptr) {
      findGate(trigger);
      findChannels(trigger);
      findLiteral(trigger);
    }
    triggers_.push_back(std::move(trigger));
  }
  requireSteadyRows();
  subscribe();
}

void Join::subscribe() {
  for (Trigger& trigger : triggers_) {
    Node* node = trigger.pattern->node;
    node != nullptr ? node->consumers.push_back(&trigger) : network_.router().add(trigger);
  }
}

void Join::unsubscribe() {
  for (Trigger& trigger : triggers_) {
    Node* node = trigger.pattern->node;
    node != nullptr ? void(std::erase(node->consumers, &trigger)) : network_.router().remove(trigger);
    network_.router().channels.release(trigger.on | trigger.off);
  }
  triggers_.clear();
}

void Join::wake() {
  isWaking = false;
  unsubscribe();
  if (fallAsleep()) return;
  listen();
  // There was no solution before this round, so all that there are now are new.
  matcher_.all(1);
}

RowId Join::member(const Tuple& constants) {
  if (matcher_.family == nullptr) return 0;
  Table& table = nodes_[0]->table;
  if (table.find(constants.data()) == 0) nodes_[0]->accept(0, constants.data(), 1, 0);
  matcher_.outlets.resize(std::max(matcher_.outlets.size(), table.extent()));
  return table.find(constants.data());
}

void Join::attach(RowId member, Outlet outlet) {
  const Outlet& attached = matcher_.outlets[member].emplace_back(std::move(outlet));
  attached.consumer->joins_.push_back(this);
  if (attached.consumer->wantsRemovals()) noteWantsRemovals(true);
  if (!isAsleep_) matcher_.all(1, member, &attached);
}

void Join::retract(RowId member, const RowConsumer& consumer) {
  for (const Outlet& outlet : matcher_.outlets[member]) {
    if (outlet.consumer == &consumer && !isAsleep_) matcher_.all(-1, member, &outlet);
  }
}

void Join::detach(RowId member, RowConsumer& consumer) {
  Outlets& outlets = matcher_.outlets[member];
  const auto found =
      std::find_if(outlets.begin(), outlets.end(), [&](const Outlet& outlet) { return outlet.consumer == &consumer; });
  if (found != outlets.end()) {
    outlets.erase(found);
    consumer.joins_.erase(std::ranges::find(consumer.joins_, this));
    if (consumer.wantsRemovals()) noteWantsRemovals(false);
  }
  if (member == 0 || !outlets.empty()) return;
  const std::span<const Id> row = nodes_[0]->table.span(member);
  nodes_[0]->accept(0, Tuple(row.begin(), row.end()).data(), -1, 0);
}

void Join::mark(Marks& marks) const {
  marks.addAll(matcher_.joinOrder().initialSlots());
  for (const Expr& filter : body_.filters) filter.mark(marks);
  for (const Expr& bound : body_.bounds) bound.mark(marks);
  for (const Assignment& assignment : body_.assignments) assignment.expr.mark(marks);
  for (const Outlets& outlets : matcher_.outlets) {
    for (const Outlet& outlet : outlets) {
      for (const Operand operand : outlet.output) operand.mark(marks);
    }
  }
}

}  // namespace weir::engine
