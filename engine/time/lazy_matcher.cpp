#include "engine/time/lazy_matcher.hpp"

#include <algorithm>

namespace weir::engine {

LazyMatcher::LazyMatcher(operation::Events pattern, std::size_t variables, Store& store, Evaluator& evaluator,
                         std::size_t mostPartial)
    : PatternMatcher(std::move(pattern), variables, evaluator, mostPartial),
      context_(pattern_.context, variables, store, evaluator),
      plan_(pattern_, variables, context_),
      buffers_(pattern_.leaves.size(), EventBuffer(evaluator.terms())),
      firstPositions_(pattern_.leaves.size()),
      slots_(plan_.slots),
      events_(plan_.positions.size()),
      limits_(plan_.positions.size()) {
  for (std::size_t i = plan_.positions.size(); i-- > 0;) firstPositions_[plan_.positions[i].leaf] = i;
}

void LazyMatcher::take(const Event& event, Matches& complete) {
  // A search that finds nothing has no partial matches to count, so its tries count instead.
  constexpr std::uint64_t kTriesForAPartialMatch = 16;
  mostExamined_ = examined + std::min<std::uint64_t>(mostPartial_, UINT32_MAX) * kTriesForAPartialMatch;
  partial_ = 0;
  for (EventBuffer& buffer : buffers_) {
    buffer.expire(countsEvents() ? event.number : event.time);
    partial_ += buffer.size();
  }
  assert(complete.empty());
  for (const Match& last : offered_[plan_.positions.back().leaf]) run(plan_.whole, last, &complete);
  for (auto leaf = static_cast<std::uint32_t>(buffers_.size()); leaf-- > 0;) keep(leaf);
}

/// Keeps the solutions that a later event may make a match of.
void LazyMatcher::keep(std::uint32_t leaf) {
  const std::optional<std::size_t> position = firstPositions_[leaf];
  if (position == plan_.positions.size() - 1) offered_[leaf].clear();
  for (Match& solution : offered_[leaf]) {
    const bool needsPrefix = position && !plan_.prefixes[*position].steps.empty();
    if (needsPrefix && !run(plan_.prefixes[*position], solution, nullptr)) continue;
    if (partial_ >= mostPartial_) hasOverflowed_ = true;
    if (hasOverflowed_) break;
    buffers_[leaf].push(std::move(solution));
    ++partial_;
  }
  offered_[leaf].clear();
}

void LazyMatcher::consume(std::uint64_t event) {
  lastConsumed_ = event;
  for (std::size_t leaf = 0; leaf < buffers_.size(); ++leaf) {
    if (!firstPositions_[leaf]) continue;
    partial_ -= buffers_[leaf].size();
    buffers_[leaf].consume(event);
    partial_ += buffers_[leaf].size();
  }
}

bool LazyMatcher::run(const Search& search, const Match& last, Matches* out) {
  return fill(search.steps[0], last) && setLimits(search) && extend(search, 1, out);
}

bool LazyMatcher::fill(const Step& step, const Match& solution) {
  for (std::size_t i = 0; i < step.key.variables.size(); ++i) {
    if (solution.values[step.key.variables[i]] != slots_[step.key.slots[i]]) return false;
  }
  for (const auto [variable, slot] : step.bindings) slots_[slot] = solution.values[variable];
  events_[step.position] = solution.events[0];
  for (const Expr& filter : step.filters) {
    if (!evaluator_.testNoting(filter, slots_.data())) return false;
  }
  return !step.asksContext || context_.holds(slots_.data());
}

/// Packs the positions as closely as may be against the end that the search comes to last. Returns false if there are
/// too few events for them.
bool LazyMatcher::setLimits(const Search& search) {
  const std::uint64_t end = events_[search.steps[0].position];
  std::uint64_t limit = search.goesForward ? end : 0;
  for (std::size_t depth = search.steps.size() - 1; depth > 0; --depth) {
    const Step& step = search.steps[depth];
    limits_[step.position] = limit;
    if (depth == 1) break;
    const EventBuffer& buffer = bufferOf(step);
    const Numbers all = withKey(step, step.keyAtStart);
    const Numbers fitting = search.goesForward ? buffer.between(all, 0, limit) : buffer.between(all, limit, end);
    if (fitting.empty()) return false;
    limit = buffer.eventOf(search.goesForward ? fitting.back() : fitting.front());
  }
  return true;
}

bool LazyMatcher::narrow(const Step& step, std::size_t count, std::vector<EventBuffer::Number>& fewer) {
  EventBuffer& buffer = bufferOf(step);
  if (std::vector<Id> values;
      !step.path.empty() && context_.follow(step.path, step.pathVariable, slots_.data(), step.isKnown, count, values)) {
    SequencePlan::Key key = step.key;
    key.variables.push_back(step.pathVariable);
    key.slots.push_back(step.pathVariable);
    for (const Id value : values) {
      slots_[step.pathVariable] = value;
      const Numbers found = withKey(step, key);
      fewer.insert(fewer.end(), found.begin(), found.end());
    }
  } else {
    if (!step.range || !buffer.deservesSorting(count)) return false;
    const SortedIndex& index = buffer.sorted(step.key.variables, step.rangeVariable, step.range->kind());
    const auto add = [&](RowId row) { fewer.push_back(buffer.numberOf(row)); };
    if (!step.range->search(index, Table::hashOf(slots_.data(), step.key.slots), evaluator_, slots_.data(), add))
      return false;
  }
  std::sort(fewer.begin(), fewer.end());
  fewer.erase(std::unique(fewer.begin(), fewer.end()), fewer.end());
  return true;
}

bool LazyMatcher::extend(const Search& search, std::size_t depth, Matches* out) {
  constexpr std::size_t kFew = 16;
  if (depth == search.steps.size()) return out == nullptr || finish(search, *out);
  const Step& step = search.steps[depth];
  const std::size_t position = step.position;
  std::uint64_t after = search.goesForward ? (position > 0 ? events_[position - 1] : 0) : limits_[position];
  std::uint64_t before = search.goesForward ? limits_[position] : events_[position + 1];
  const EventBuffer& buffer = bufferOf(step);
  const Numbers all = buffer.between(withKey(step, step.key), after, before);
  if (all.size() <= kFew || (!step.range && step.path.empty())) return tryCandidates(search, depth, all, out);

  // Where one match will do, it is often among the first few, and an index would only sort the rest in vain.
  if (search.goesForward || out == nullptr) {
    const bool takesLast = !search.goesForward || pattern_.selection == ast::Annotations::Selection::Last;
    const std::uint64_t cut = buffer.eventOf(takesLast ? all[all.size() - kFew] : all[kFew - 1]);
    const Numbers nearest = takesLast ? buffer.between(all, cut - 1, before) : buffer.between(all, after, cut + 1);
    if (tryCandidates(search, depth, nearest, out)) return true;
    (takesLast ? before : after) = cut;
  }
  std::vector<EventBuffer::Number> fewer;
  const Numbers candidates = narrow(step, all.size(), fewer) ? Numbers(fewer) : all;
  return tryCandidates(search, depth, buffer.between(candidates, after, before), out);
}

bool LazyMatcher::tryCandidates(const Search& search, std::size_t depth, Numbers candidates, Matches* out) {
  const Step& step = search.steps[depth];
  const EventBuffer& buffer = bufferOf(step);
  const bool isNewestFirst =
      out == nullptr || (search.goesForward && pattern_.selection == ast::Annotations::Selection::Last);
  std::optional<std::uint64_t> found;
  for (std::size_t i = 0; i < candidates.size() && !hasOverflowed_; ++i) {
    const Match& solution = buffer[candidates[isNewestFirst ? candidates.size() - 1 - i : i]];
    // Another solution in the same event may lead to a better match, but one in a further event cannot.
    if (found && (out == nullptr || (search.goesForward && solution.events[0] != *found))) break;
    if (++examined > mostExamined_) hasOverflowed_ = true;
    if (fill(step, solution) && extend(search, depth + 1, out)) found = solution.events[0];
  }
  return found.has_value();
}

bool LazyMatcher::isForbidden(std::uint32_t leaf, const Tuple& values, std::uint64_t after, std::uint64_t before) {
  Columns key;
  std::ranges::copy_if(pattern_.leaves[leaf].certain, std::back_inserter(key),
                       [&](std::uint32_t variable) { return values[variable] != id::kUnbound; });
  EventBuffer& buffer = buffers_[leaf];
  return std::ranges::any_of(buffer.between(buffer.find(key, Table::hashOf(values.data(), key)), after, before),
                             [&](EventBuffer::Number number) {
                               ++examined;
                               Tuple merged = values;
                               return mergeValues(merged, buffer[number].values) && passesFilters(leaf, merged);
                             });
}

bool LazyMatcher::finish(const Search& search, Matches& out) {
  Match match{Tuple(slots_.data(), slots_.data() + variables_), {events_.begin(), events_.end()}};
  for (std::size_t i = 1; i < events_.size(); ++i) {
    for (const std::uint32_t leaf : plan_.positions[i].forbiddenBefore) {
      if (isForbidden(leaf, match.values, events_[i - 1], events_[i])) return false;
    }
  }
  if (search.goesForward && !out.empty() && out[0].events != match.events) {
    const bool isBetter = (match.events < out[0].events) != (pattern_.selection == ast::Annotations::Selection::Last);
    if (!isBetter) return true;
    out.clear();
  }
  if (out.size() >= mostPartial_) hasOverflowed_ = true;
  if (!hasOverflowed_) out.push_back(std::move(match));
  return true;
}

void LazyMatcher::mark(Marks& marks) const {
  for (const EventBuffer& buffer : buffers_) buffer.mark(marks);
  markPattern(marks);
}

void LazyMatcher::transfer(Archive& archive, const Layout& layout, std::uint64_t nextEvent) {
  partial_ = 0;
  for (EventBuffer& buffer : buffers_) {
    buffer.transfer(archive, layout, {nextEvent, countsEvents()});
    partial_ += buffer.size();
  }
}

}  // namespace weir::engine
