#include "engine/time/window_set.hpp"

#include <fmt/core.h>

#include "engine/expr/functions.hpp"
#include "engine/plan/durations.hpp"
#include "engine/rdf/literal.hpp"
#include "parser/sparql/scope.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

Int128 lengthOf(const ast::Term& written, const ast::Window& window, const parser::SourceText& source) {
  if (!window.counts()) {
    const Nanoseconds length = parseDuration(written.text, true).value_or(0);
    if (length <= 0) throw source.error(written.span, "expected a duration above 0", kDurationHint);
    return length;
  }
  const Value number = decodeLiteral(written.text, id::kInteger);
  if (number.type == Type::Integer && !number.inText && number.whole > 0) return number.whole;
  const bool countsEvents = window.measure == ast::Window::Measure::Events;
  throw source.error(written.span, fmt::format("expected a number of {} above 0", countsEvents ? "events" : "triples"));
}

WindowShape shapeOf(const ast::Window& written, const parser::SourceText& source) {
  using Measure = WindowShape::Measure;
  if (written.extent == ast::Window::Extent::Now) return {written.channel.text, Measure::Time, 1};
  if (written.extent == ast::Window::Extent::All) return {written.channel.text, Measure::Events, INT64_MAX};
  WindowShape shape{written.channel.text, written.measure};
  shape.keyProperty = written.key.text;
  shape.isSession = written.isSession();
  if (!written.lag.isNone() && parseDuration(written.lag.text, true) != 0)
    shape.lag = lengthOf(written.lag, written, source);
  shape.range = lengthOf(written.range, written, source) - shape.lag;
  if (shape.range <= 0) throw source.error(written.lag.span, "the window must end after it starts");
  if (!written.isContinuous) shape.step = written.step.isNone() ? shape.range : lengthOf(written.step, written, source);
  return shape;
}

/// Equal for equal shapes only.
std::string graphNameOf(const WindowShape& shape, const ast::Window& written) {
  std::string size = written.extent == ast::Window::Extent::Now ? "now" : "all";
  if (written.isSession()) size = "gap=" + written.range.text;
  if (written.extent == ast::Window::Extent::Range) {
    const ast::Term& step = written.step.isNone() ? written.range : written.step;
    size = fmt::format("{}={};step={}", shape.counts() ? "elements" : "range", written.range.text,
                       shape.isContinuous() ? "each" : step.text);
    if (written.step.isNone() && shape.lag != 0) size += "-lag";
  }
  return fmt::format("urn:weir:work:window:{}{};{}on={}", size, shape.traits(),
                     shape.owner.empty() ? "" : "of=" + shape.owner + ";", shape.channel);
}

bool asksForTimestamps(const ast::Rule& rule) {
  bool asks = false;
  ast::forEachExpression(rule.query, [&](const ast::Expression& expression) {
    asks = asks || (expression.op == Op::Call && expression.term.text == parser::iri::kTimestamp);
  });
  return asks;
}

/// One of the event's own triples as an event. The last takes along what is about the event, or entailed by it.
Event tripleOfEvent(const Event& event, std::size_t number) {
  const auto first = event.triples.begin() + static_cast<std::ptrdiff_t>(number);
  const auto last = number + 1 == event.own ? event.triples.end() : first + 1;
  return {event.time, event.number, event.graph, {first, last}, 1};
}

}  // namespace

WindowSet::WindowSet(TimedStore& database)
    : database_(database), streamProperty_(database.terms.iri(parser::iri::kPlayStream)) {}

RowId WindowSet::hold(const Quad& quad) {
  const RowId row = database_.store.obtain(quad);
  holders_.cover(std::size_t{row} + 1);
  if (holders_[row]++ == 0) database_.assertRow(row);
  return row;
}

void WindowSet::expect(const Quad& quad) {
  database_.store.prefetchPlaces(Space::System, quad);
  prefetchLine(&database_.terms[quad[kObject]].whole);
}

void WindowSet::release(RowId row) {
  assert(holders_[row] > 0);
  if (--holders_[row] > 0) return;
  database_.store.prefetchPlaces(Space::System, database_.store[row].quad);
  database_.retract(row);
  if (stamps_.empty()) return;
  if (const auto found = stamps_.find(row); found != stamps_.end()) {
    database_.retract(found->second);
    stamps_.erase(found);
  }
}

void WindowSet::stamp(RowId row, Nanoseconds time) {
  constexpr Nanoseconds kMillisecond = 1'000'000;
  Dictionary& terms = database_.terms;
  const Quad quad = database_.store[row].quad;
  Scratch scratch;
  const std::array triple{terms[quad[kSubject]], terms[quad[kPredicate]], terms[quad[kObject]]};
  const Id node = terms.intern(nodeOf(triple, terms, scratch));
  const Id milliseconds = terms.intern(Value::integer(static_cast<std::int64_t>(floorDivide(time, kMillisecond))));
  RowId& fact = stamps_[row];
  if (fact != 0) database_.retract(fact);
  fact = database_.store.obtain({node, quad[kGraph], milliseconds, database_.timeTerms.facts});
  database_.assertRow(fact);
}

bool WindowSet::Query::hasEvents() const {
  return std::any_of(windows.begin(), windows.end(), [](const auto& window) { return !window->isEmpty(); });
}

WindowSet::Windows WindowSet::windowsOf(const ast::Rule& rule, const RuleFile& file) {
  Windows found;
  const bool keepsTimes = !rule.dataset.windows.empty() && asksForTimestamps(rule);
  for (const ast::Window& written : rule.dataset.windows) {
    WindowShape shape = shapeOf(written, *file.source);
    shape.keepsTimes = keepsTimes;
    if (file.ownsWindows) shape.owner = file.name;
    Entry& entry = windows_[shape];
    if (!entry.window) {
      entry.window = std::make_shared<Window>(shape, database_.terms.iri(graphNameOf(shape, written)),
                                              keepsTimes ? ReadPredicates::all() : ReadPredicates());
      ++channelLengths_[shape.channel.size()];
      listChannel(shape.channel);
      if (!shape.keyProperty.empty()) entry.keyProperty = database_.terms.iri(shape.keyProperty);
      if (shape.isSession) withSessions_.emplace_back(&entry)->sessions.emplace(shape.range);
    }
    found.push_back(entry.window);
  }
  return found;
}

void WindowSet::showTo(const Branches& plan, const Windows& windows) {
  for (const auto& window : windows) {
    if (window->showTo(plan, *this)) database_.endRound();
  }
}

void WindowSet::watch(WindowedRule& rule, Windows windows, bool needsBounds) {
  Query& query = queries_.emplace_back(Query{&rule, std::move(windows), {}});
  for (const auto& window : query.windows) {
    Entry& entry = *query.entries.emplace_back(&windows_.at(window->shape()));
    entry.needsBounds = entry.needsBounds || needsBounds;
    entry.queries.push_back(&query);
    query.reportsInParts = query.reportsInParts || window->shape().reportsInParts();
  }
  isNextKnown_ = false;
}

void WindowSet::tidy() {
  const auto isRetired = [](const Query* query) { return query->rule->isRetired(); };
  for (auto& entry : windows_) std::erase_if(entry.second.queries, isRetired);
  std::erase_if(due_, isRetired);
  queries_.remove_if([&](const Query& query) { return isRetired(&query); });
  queries_.sort([](const Query& a, const Query& b) { return a.rule->number() < b.rule->number(); });
  for (auto at = windows_.begin(); at != windows_.end();) {
    if (at->second.window.use_count() > 1) {
      ++at;
      continue;
    }
    at->second.window->clear(*this);
    clearParts(at->second);
    setBounds(at->second, {});
    if (--channelLengths_[at->first.channel.size()] == 0) channelLengths_.erase(at->first.channel.size());
    const std::string channel = at->first.channel;
    at = windows_.erase(at);
    listChannel(channel);
  }
  isNextKnown_ = false;
}

std::size_t WindowSet::rewind() {
  std::size_t events = 0;
  for (auto& [shape, entry] : windows_) {
    if (shape.counts()) continue;
    events += entry.sessions ? entry.sessions->clear() : entry.window->events();
    entry.window->rewind(*this);
    setBounds(entry, {});
  }
  isNextKnown_ = false;
  return events;
}

std::map<std::size_t, WindowSet::Windows> WindowSet::windowsByRule() const {
  std::map<std::size_t, Windows> all;
  for (const Query& query : queries_) all[query.rule->number()] = query.windows;
  return all;
}

std::size_t WindowSet::countWithBounds() const {
  return std::ranges::count_if(windows_, [](const auto& entry) { return entry.second.needsBounds; });
}

WindowSet::Bounds WindowSet::boundsAt(std::pair<Nanoseconds, Nanoseconds> times) {
  Scratch scratch;
  const auto term = [&](Nanoseconds time) {
    return database_.terms.intern(makeInstant(Type::DateTime, time, 0, scratch));
  };
  return {term(times.first), term(times.second)};
}

void WindowSet::setBounds(Id graph, Bounds& shown, Bounds bounds) {
  const TimeTerms& time = database_.timeTerms;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const auto quadWith = [&](Id bound) { return Quad{graph, i == 0 ? time.start : time.end, bound, time.facts}; };
    if (shown[i] != id::kUnbound) database_.remove(quadWith(shown[i]));
    if (bounds[i] != id::kUnbound) database_.add(quadWith(bounds[i]));
  }
  shown = bounds;
}

void WindowSet::move(Entry& entry, Int128 position) {
  if (entry.window->moveTo(position, *this) && entry.needsBounds) setBounds(entry, boundsAt(entry.window->bounds()));
}

void WindowSet::markDue(const Entry& entry) {
  for (Query* query : entry.queries) {
    if (!std::exchange(query->isDue, true)) due_.push_back(query);
  }
}

std::span<WindowSet::Entry* const> WindowSet::entriesOn(std::string_view channel) const {
  const auto found = byChannel_.find(channel);
  if (found == byChannel_.end()) return {};
  return found->second;
}

void WindowSet::addTargetsOn(std::string_view channel) {
  for (Entry* entry : entriesOn(channel)) {
    if (std::find(targets_.begin(), targets_.end(), entry) == targets_.end()) targets_.push_back(entry);
  }
}

void WindowSet::listChannel(const std::string& channel) {
  std::vector<Entry*> entries;
  for (auto at = windows_.lower_bound({channel}); at != windows_.end() && at->first.channel == channel; ++at)
    entries.push_back(&at->second);
  entries.empty() ? void(byChannel_.erase(channel)) : void(byChannel_[channel] = std::move(entries));
}

void WindowSet::findTargets(Id graph, const std::optional<std::string>& channel) {
  constexpr std::size_t kFewChannels = 8;
  targets_.clear();
  const std::string_view name = database_.terms[graph].type == Type::Iri ? database_.terms[graph].text() : "";
  if (byChannel_.size() <= kFewChannels) {
    for (const auto& [prefix, entries] : byChannel_) {
      if (!name.starts_with(prefix)) continue;
      for (Entry* entry : entries) targets_.push_back(entry);
    }
  } else {
    for (const auto& length : channelLengths_) {
      if (length.first <= name.size()) addTargetsOn(name.substr(0, length.first));
    }
  }
  if (channel) addTargetsOn(*channel);
}

void WindowSet::noteMissed(Id graph, const std::optional<std::string>& channel, bool hasTime) {
  findTargets(graph, channel);
  if (hasTime && targets_.empty() && !firstStray_) firstStray_ = database_.terms[graph].text();
  for (Entry* entry : targets_) entry->traffic = std::max(entry->traffic, hasTime ? Traffic::Events : Traffic::Untimed);
}

WindowSet::Traffic WindowSet::trafficOn(const std::string& channel) const {
  Traffic most = Traffic::None;
  for (const Entry* entry : entriesOn(channel)) most = std::max(most, entry->traffic);
  return most;
}

/// Brings the continuous windows of the queries that an event for `target` is about to report up to that event's time.
/// Returns whether a round must follow.
bool WindowSet::makeRoom(Entry& target, Nanoseconds time) {
  const WindowShape& shape = target.window->shape();
  const bool isReported = shape.isContinuous() || (shape.counts() && target.window->endsAt(target.window->count() + 1));
  if (!isReported) return false;
  bool hasChanged = false;
  for (const Query* query : target.queries) {
    for (Entry* entry : query->entries) {
      if (!entry->window->shape().isContinuous()) continue;
      hasChanged = entry->window->makeRoom(time, entry == &target, *this) || hasChanged;
      if (entry->needsBounds && !entry->window->shape().counts()) move(*entry, time);
    }
  }
  return hasChanged;
}

void WindowSet::feed(std::span<Entry* const> entries, const Event& event) {
  // What leaves has a round of its own, so that a solution that leaves and comes again is new.
  bool hasChanged = false;
  for (Entry* entry : entries) hasChanged = makeRoom(*entry, event.time) || hasChanged;
  if (hasChanged) database_.endRound();
  hasChanged = false;
  for (Entry* entry : entries) {
    Window& window = *entry->window;
    const WindowShape& shape = window.shape();
    if (!window.isExpecting() && !shape.isContinuous()) isNextKnown_ = false;
    window.add(event);
    if (!shape.isContinuous() && !(shape.counts() && window.endsAt(window.count()))) continue;
    move(*entry, shape.counts() ? window.count() : event.time);
    markDue(*entry);
    hasChanged = true;
  }
  if (!hasChanged) return;
  database_.endRound();
  report();
}

void WindowSet::add(const Event& event, const std::optional<std::string>& channel) {
  findTargets(event.graph, channel);
  for (const auto& [subject, predicate, object] : event.triples) {
    if (predicate == streamProperty_) addTargetsOn(database_.terms[object].text());
  }
  if (targets_.empty() && !firstStray_) firstStray_ = database_.terms[event.graph].text();
  for (Entry* entry : targets_) entry->traffic = Traffic::Events;
  const auto takesWhole = [](const Entry* entry) {
    return entry->window->shape().measure != WindowShape::Measure::Triples;
  };
  const auto isPlain = [](const Entry* entry) { return !entry->window->shape().reportsInParts(); };
  const auto parted = std::partition(targets_.begin(), targets_.end(), isPlain);
  const auto split = std::partition(targets_.begin(), parted, takesWhole);
  feed({targets_.begin(), split}, event);
  for (std::size_t i = 0; split != parted && i < event.own; ++i) feed({split, parted}, tripleOfEvent(event, i));
  for (Entry* entry : std::span(parted, targets_.end())) feedParts(*entry, event);
}

std::optional<Nanoseconds> WindowSet::nextReport(Nanoseconds clock) {
  if (!std::exchange(isNextKnown_, true)) findNextEnd(clock);
  std::optional<Nanoseconds> first = next_;
  for (const Entry* entry : withSessions_) {
    const std::optional<Nanoseconds> end = entry->sessions ? entry->sessions->nextEnd() : std::nullopt;
    if (end && (!first || *end < *first)) first = end;
  }
  return first;
}

void WindowSet::findNextEnd(Nanoseconds clock) {
  next_.reset();
  for (const Query& query : queries_) {
    const bool isBusy = query.hadEvents || query.hasEvents();
    for (const auto& window : query.windows) {
      if (window->shape().counts() || window->shape().isContinuous() || window->shape().isSession) continue;
      const std::optional<Nanoseconds> end = isBusy ? window->nextEndAfter(clock) : window->nextGain();
      if (end && (!next_ || *end < *next_)) next_ = end;
    }
  }
}

void WindowSet::moveTo(Nanoseconds clock) {
  for (auto& [shape, entry] : windows_) {
    if (shape.counts() || shape.isSession) continue;
    if (!shape.isContinuous() && entry.window->endsAt(clock)) markDue(entry);
    move(entry, clock);
  }
}

void WindowSet::report() {
  for (Query* query : due_) {
    query->isDue = false;
    const bool hadEvents = std::exchange(query->hadEvents, query->hasEvents());
    if ((hadEvents || query->hadEvents) && !query->reportsInParts) query->rule->report();
  }
  due_.clear();
  isNextKnown_ = false;
}

void WindowSet::mark(Marks& marks) const {
  marks.add(streamProperty_);
  for (const auto& [shape, entry] : windows_) {
    entry.window->mark(marks);
    marks.add(entry.keyProperty);
    if (entry.sessions) entry.sessions->mark(marks);
    for (const auto& [key, part] : entry.parts) {
      marks.add(key);
      part.window.mark(marks);
    }
  }
}

void WindowSet::transferContents(Archive& archive, const std::set<std::size_t>& rules) {
  const auto isAmongThem = [&](const Query* query) { return rules.contains(query->rule->number()); };
  std::map<WindowShape::Key, Entry*> byKey;
  for (auto& [shape, entry] : windows_) {
    if (std::ranges::all_of(entry.queries, isAmongThem)) byKey[shape.key()] = &entry;
  }
  auto next = byKey.begin();
  for (std::size_t left = archive.pass(byKey.size()); left > 0; --left) {
    const auto found = byKey.find(archive.pass(archive.isReading() ? WindowShape::Key{} : next++->first));
    if (found == byKey.end()) throw Error("the stored state has a window that its rules do not");
    Entry& entry = *found->second;
    entry.window->transfer(archive, *this);
    if (entry.window->shape().reportsInParts()) transferParts(archive, entry);
    Bounds bounds = entry.bounds;
    archive(entry.needsBounds);
    archive.terms(bounds);
    if (archive.isReading()) setBounds(entry, bounds);
  }
}

void WindowSet::transferReports(Archive& archive, const std::set<std::size_t>& rules) {
  for (Query& query : queries_) {
    if (rules.contains(query.rule->number())) archive(query.hadEvents);
  }
}

}  // namespace weir::engine
