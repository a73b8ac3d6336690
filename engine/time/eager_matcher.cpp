#include "engine/time/eager_matcher.hpp"

#include <algorithm>

namespace weir::engine {
namespace {

Columns common(Columns a, const Columns& b) {
  a.erase(std::remove_if(a.begin(), a.end(), [&](std::uint32_t column) { return !isAmong(b, column); }), a.end());
  return a;
}

void addTo(Columns& columns, const Columns& more) {
  std::copy_if(more.begin(), more.end(), std::back_inserter(columns),
               [&](auto column) { return !isAmong(columns, column); });
}

Tuple valuesFor(const Match::Check& check, Tuple values) {
  for (const auto& [variable, term] : check.earlier) values[variable] = term;
  return values;
}

bool isOpen(const Match::Check& check) { return check.isAbsence && check.before == Match::kOpen; }

}  // namespace

EagerMatcher::EagerMatcher(operation::Events pattern, std::size_t variables, Evaluator& evaluator,
                           std::size_t mostPartial)
    : PatternMatcher(std::move(pattern), variables, evaluator, mostPartial),
      forbidden_(pattern_.leaves.size()),
      root_(compile(pattern_.root, true)) {
  Columns key = root_.certain;
  for (const std::uint32_t leaf : lastAbsences_) key = common(key, pattern_.leaves[leaf].certain);
  waiting_.emplace(std::move(key), partial_);
}

EagerMatcher::Operator EagerMatcher::both(Operator left, Operator right) {
  const Columns key = common(left.certain, right.certain);
  Operator made{Kind::And, 0, {}, {makeStore(key), makeStore(key)}, left.certain, left.all};
  addTo(made.certain, right.certain);
  addTo(made.all, right.all);
  made.operands = {std::move(left), std::move(right)};
  return made;
}

void EagerMatcher::compileSequence(Operator& sequence, bool isRoot) {
  for (const Operator& operand : sequence.operands) {
    const bool isStep = operand.kind != Kind::NotEvent && !sequence.stores.empty();
    sequence.stores.push_back(isStep ? makeStore(common(sequence.certain, operand.certain)) : nullptr);
    addTo(sequence.certain, operand.certain);
  }
  bool isLast = isRoot;
  for (auto at = sequence.operands.rbegin(); at != sequence.operands.rend(); ++at) {
    isLast = isLast && at->kind == Kind::NotEvent;
    if (isLast) {
      lastAbsences_.push_back(at->leaf);
    } else if (at->kind == Kind::NotEvent) {
      forbidden_[at->leaf] = makeStore(common(sequence.certain, pattern_.leaves[at->leaf].certain));
    }
  }
  hasAbsence_ = hasAbsence_ || sequence.operands.back().kind == Kind::NotEvent;
}

EagerMatcher::Operator EagerMatcher::compile(const operation::Events::Step& step, bool isRoot) {
  Operator made{step.kind, step.leaf};
  made.isNext = step.isNext;
  for (const operation::Events::Step& operand : step.operands) {
    addTo(made.all, made.operands.emplace_back(compile(operand, false)).all);
  }
  switch (step.kind) {
    case Kind::Event:
      made.certain = pattern_.leaves[step.leaf].certain;
      made.all = pattern_.leaves[step.leaf].variables;
      break;
    case Kind::Sequence: compileSequence(made, isRoot); break;
    case Kind::Or:
      made.certain = made.all;
      for (const Operator& operand : made.operands) made.certain = common(made.certain, operand.certain);
      break;
    case Kind::Repeat:
      made.certain = made.operands[0].certain;
      std::copy_if(made.all.begin(), made.all.end(), std::back_inserter(made.local),
                   [&](std::uint32_t variable) { return !isAmong(step.same, variable); });
      while (made.stores.size() + 1 < step.times) made.stores.push_back(makeStore(common(made.certain, step.same)));
      break;
    case Kind::And: {
      Operator all = std::move(made.operands[0]);
      for (Operator& operand : std::span(made.operands).subspan(1)) all = both(std::move(all), std::move(operand));
      return all;
    }
    case Kind::NotEvent: break;
  }
  return made;
}

void EagerMatcher::offer(std::uint32_t leaf, const Id* row, const Event& event) {
  PatternMatcher::offer(leaf, row, event);
  if (!pattern_.leaves[leaf].guards.empty()) offered_[leaf].back().checks.push_back({leaf, false});
}

bool EagerMatcher::isSpent(const Match& match) const {
  return !spent_.empty() && std::any_of(match.events.begin(), match.events.end(),
                                        [&](std::uint64_t event) { return spent_.contains(event); });
}

/// Applies the filters that can be decided already, and forgets them.
bool EagerMatcher::settleFilters(Match& match) {
  bool passes = true;
  std::erase_if(match.checks, [&](const Match::Check& check) {
    bool isReady = !check.isAbsence && check.earlier.empty();
    for (const Expr& guard : pattern_.leaves[check.leaf].guards) {
      guard.forEachVariable(
          [&](std::uint32_t variable) { isReady = isReady && match.values[variable] != id::kUnbound; });
    }
    if (isReady) passes = passes && passesFilters(check.leaf, match.values);
    return isReady;
  });
  return passes;
}

bool EagerMatcher::forbids(const Match& event, const Match::Check& check, Tuple values) {
  return event.events[0] > check.after && event.events[0] < check.before && mergeValues(values, event.values) &&
         passesFilters(check.leaf, values);
}

bool EagerMatcher::holds(const Match& match) {
  return !isSpent(match) && std::all_of(match.checks.begin(), match.checks.end(), [&](const Match::Check& check) {
    const Tuple values = valuesFor(check, match.values);
    if (!check.isAbsence) return passesFilters(check.leaf, values);
    bool isForbidden = false;
    if (MatchStore* seen = forbidden_[check.leaf]) {
      seen->filter(values, [&](const Match& event) {
        isForbidden = isForbidden || forbids(event, check, values);
        return true;
      });
    }
    return !isForbidden;
  });
}

void EagerMatcher::keep(MatchStore& store, Matches matches) {
  for (Match& match : matches) {
    if (partial_ >= mostPartial_) hasOverflowed_ = true;
    if (!hasOverflowed_) store.insert(std::move(match));
  }
}

void EagerMatcher::combine(MatchStore& earlier, const Matches& arrivals, bool isOrdered, Matches& out) {
  for (const Match& right : arrivals) {
    earlier.filter(right.values, [&](const Match& left) {
      ++examined;
      if (isSpent(left)) return false;
      if (out.size() >= mostPartial_) hasOverflowed_ = true;
      if (hasOverflowed_ || (isOrdered && left.events.back() >= right.events.front())) return true;
      Match match{left.values, {}, std::min(left.deadline, right.deadline), left.checks};
      if (!mergeValues(match.values, right.values)) return true;
      std::set_union(left.events.begin(), left.events.end(), right.events.begin(), right.events.end(),
                     std::back_inserter(match.events));
      for (Match::Check& check : match.checks) {
        if (isOrdered && isOpen(check)) check.before = right.events.front();
      }
      match.checks.insert(match.checks.end(), right.checks.begin(), right.checks.end());
      const bool areDistinct = match.events.size() == left.events.size() + right.events.size();
      if (areDistinct && settleFilters(match)) out.push_back(std::move(match));
      return true;
    });
  }
}

void EagerMatcher::passOver(MatchStore& earlier, const Matches& arrivals) {
  for (const Match& next : arrivals) {
    earlier.filter(next.values, [&](const Match& match) {
      Tuple values = match.values;
      return !mergeValues(values, next.values);
    });
  }
}

EagerMatcher::Matches EagerMatcher::sequence(const Operator& part) {
  Matches sofar = advance(part.operands[0]);
  for (std::size_t i = 1; i < part.operands.size(); ++i) {
    if (part.operands[i].kind == Kind::NotEvent) {
      for (Match& match : sofar) match.checks.push_back({part.operands[i].leaf, true, match.events.back()});
      continue;
    }
    Matches longer;
    const Matches arrivals = advance(part.operands[i]);
    combine(*part.stores[i], arrivals, true, longer);
    if (part.operands[i].isNext) passOver(*part.stores[i], arrivals);
    keep(*part.stores[i], std::exchange(sofar, std::move(longer)));
  }
  return sofar;
}

EagerMatcher::Matches EagerMatcher::repeat(const Operator& part) {
  const Matches arrivals = advance(part.operands[0]);
  Matches sofar = arrivals;
  for (std::size_t i = 0; i < part.stores.size() && !arrivals.empty(); ++i) {
    for (Match& match : sofar) {
      for (const std::uint32_t variable : part.local) {
        const auto isIt = [&](const auto& binding) { return binding.first == variable; };
        for (Match::Check& check : match.checks) {
          if (std::none_of(check.earlier.begin(), check.earlier.end(), isIt)) {
            check.earlier.emplace_back(variable, match.values[variable]);
          }
        }
        match.values[variable] = id::kUnbound;
      }
    }
    Matches longer;
    combine(*part.stores[i], arrivals, true, longer);
    keep(*part.stores[i], std::exchange(sofar, std::move(longer)));
  }
  return sofar;
}

EagerMatcher::Matches EagerMatcher::advance(const Operator& part) {
  Matches out;
  switch (part.kind) {
    case Kind::Sequence: return sequence(part);
    case Kind::Repeat: return repeat(part);
    case Kind::Or:
      for (const Operator& operand : part.operands) {
        for (Match& match : advance(operand)) out.push_back(std::move(match));
      }
      return out;
    case Kind::And: {
      Matches left = advance(part.operands[0]);
      Matches right = advance(part.operands[1]);
      combine(*part.stores[0], right, false, out);
      combine(*part.stores[1], left, false, out);
      keep(*part.stores[0], std::move(left));
      keep(*part.stores[1], std::move(right));
      return out;
    }
    default: return std::exchange(offered_[part.leaf], {});
  }
}

void EagerMatcher::take(const Event& event, Matches& complete) {
  const Int128 now = countsEvents() ? event.number : event.time;
  latestDeadline_ = deadlineOf(event);
  for (MatchStore& store : stores_) store.expire(now);
  for (; !spentUntil_.empty() && spentUntil_.front().first <= now; spentUntil_.pop_front()) {
    spent_.erase(spentUntil_.front().second);
  }
  for (const std::uint32_t leaf : lastAbsences_) {
    for (const Match& forbidden : offered_[leaf]) {
      waiting_->filter(forbidden.values, [&](const Match& match) {
        return !forbids(forbidden, {leaf, true}, match.values);
      });
    }
    offered_[leaf].clear();
  }
  if (std::ranges::all_of(offered_, &Matches::empty)) return;
  for (std::size_t leaf = 0; leaf < forbidden_.size(); ++leaf) {
    if (forbidden_[leaf] != nullptr) keep(*forbidden_[leaf], std::exchange(offered_[leaf], {}));
  }
  Matches waiting;
  for (Match& match : advance(root_)) {
    if (!holds(match)) continue;
    std::erase_if(match.checks, [](const Match::Check& check) { return !isOpen(check); });
    const bool waits = !match.checks.empty();
    std::erase_if(match.checks, [&](const Match::Check& check) { return forbidden_[check.leaf] == nullptr; });
    (waits ? waiting : complete).push_back(std::move(match));
  }
  keep(*waiting_, std::move(waiting));
}

std::optional<Int128> EagerMatcher::nextTimeout() {
  while (!waiting_->isEmpty() && !holds(waiting_->first())) waiting_->takeFirst();
  return waiting_->isEmpty() ? std::nullopt : std::optional(waiting_->first().deadline);
}

void EagerMatcher::timeOut(Int128 now, Matches& complete) {
  for (std::optional<Int128> due = nextTimeout(); due && *due <= now; due = nextTimeout()) {
    complete.push_back(waiting_->takeFirst());
  }
}

void EagerMatcher::consume(std::uint64_t event) {
  if (spent_.insert(event).second) spentUntil_.emplace_back(latestDeadline_, event);
}

void EagerMatcher::mark(Marks& marks) const {
  for (const MatchStore& store : stores_) store.mark(marks);
  waiting_->mark(marks);
  markPattern(marks);
}

void EagerMatcher::transfer(Archive& archive, const Layout& layout, std::uint64_t nextEvent) {
  const Numbering numbering{nextEvent, countsEvents()};
  for (MatchStore& store : stores_) store.transfer(archive, layout, numbering);
  waiting_->transfer(archive, layout, numbering);
  numbering.deadline(archive, latestDeadline_);
  archive.list(spentUntil_, [&](auto& entry) {
    numbering.deadline(archive, entry.first);
    numbering.event(archive, entry.second);
    spent_.insert(entry.second);
  });
}

}  // namespace weir::engine
