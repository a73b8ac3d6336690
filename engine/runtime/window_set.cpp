#include "engine/runtime/window_set.hpp"

#include <fmt/core.h>

#include "engine/plan/durations.hpp"
#include "engine/rdf/literal.hpp"

namespace weir::engine {
namespace {

Int128 lengthOf(const ast::Term& written, bool countsEvents, const parser::SourceText& source) {
  const Value number = decodeLiteral(written.text, id::kInteger);
  const bool isCount = number.type == Type::Integer && !number.inText;
  const Int128 length = countsEvents ? (isCount ? number.whole : 0) : parseDuration(written.text, true).value_or(0);
  if (length > 0) return length;
  throw countsEvents ? source.error(written.span, "expected a number of events above 0")
                     : source.error(written.span, "expected a duration above 0", kDurationHint);
}

}  // namespace

RowId WindowSet::hold(const Quad& quad) {
  const RowId row = database_.store.obtain(quad);
  holders_.cover(std::size_t{row} + 1);
  if (holders_[row]++ == 0) database_.assertRow(row);
  return row;
}

void WindowSet::release(RowId row) {
  if (--holders_[row] > 0) return;
  expect(database_.store[row].quad);
  database_.retract(row);
}

bool WindowSet::Query::hasEvents() const {
  return std::any_of(windows.begin(), windows.end(), [](const auto& window) { return !window->isEmpty(); });
}

WindowSet::Windows WindowSet::windowsOf(const ast::Rule& rule, const RuleFile& file) {
  const parser::SourceText& source = *file.source;
  Windows found;
  for (const ast::Window& written : rule.dataset.windows) {
    const WindowShape shape{written.channel.text, written.countsEvents,
                            lengthOf(written.range, written.countsEvents, source),
                            lengthOf(written.step, written.countsEvents, source), file.ownsWindows ? file.name : ""};
    Entry& entry = windows_[shape];
    if (!entry.window) {
      entry.window = std::make_shared<Window>(
          shape,
          database_.terms.iri(fmt::format(
              "urn:weir:work:window:{}={};step={};{}on={}", written.countsEvents ? "elements" : "range",
              written.range.text, written.step.text, file.ownsWindows ? "of=" + file.name + ";" : "", shape.channel)));
      ++channelLengths_[shape.channel.size()];
    }
    found.push_back(entry.window);
  }
  return found;
}

void WindowSet::watch(Rule& rule, Windows windows, bool needsBounds) {
  Query& query = queries_.emplace_back(Query{&rule, std::move(windows), {}});
  for (const auto& window : query.windows) {
    Entry& entry = *query.entries.emplace_back(&windows_.at(window->shape()));
    entry.needsBounds = entry.needsBounds || needsBounds;
  }
  isNextKnown_ = false;
}

void WindowSet::tidy() {
  std::erase_if(queries_, [](const Query& query) { return query.rule->isRetired(); });
  for (auto at = windows_.begin(); at != windows_.end();) {
    if (at->second.window.use_count() > 1) {
      ++at;
      continue;
    }
    at->second.window->clear(*this);
    setBounds(at->second, {});
    if (--channelLengths_[at->first.channel.size()] == 0) channelLengths_.erase(at->first.channel.size());
    at = windows_.erase(at);
  }
  isNextKnown_ = false;
}

void WindowSet::setBounds(Entry& entry, std::array<Id, 2> bounds) {
  const TimeTerms& time = database_.timeTerms;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const auto quadWith = [&](Id bound) {
      return Quad{entry.window->graph(), i == 0 ? time.start : time.end, bound, time.facts};
    };
    if (entry.bounds[i] != id::kUnbound) database_.remove(quadWith(entry.bounds[i]));
    if (bounds[i] != id::kUnbound) database_.add(quadWith(bounds[i]));
  }
  entry.bounds = bounds;
}

void WindowSet::move(Entry& entry, Int128 position) {
  entry.hasJustEnded = entry.window->endsAt(position);
  if (!entry.window->moveTo(position, *this) || !entry.needsBounds) return;
  Scratch scratch;
  const auto term = [&](Nanoseconds time) {
    return database_.terms.intern(makeInstant(Type::DateTime, time, 0, scratch));
  };
  setBounds(entry, {term(entry.window->bounds().first), term(entry.window->bounds().second)});
}

bool WindowSet::add(const EventPtr& event, const std::optional<std::string>& channel) {
  bool hasEnded = false;
  const auto addOn = [&](std::string_view name) {
    for (auto at = windows_.lower_bound({std::string(name)}); at != windows_.end() && at->first.channel == name; ++at) {
      Window& window = *at->second.window;
      if (!window.isExpecting()) isNextKnown_ = false;
      window.add(event);
      if (!at->first.countsEvents || !window.endsAt(window.count())) continue;
      move(at->second, window.count());
      hasEnded = true;
    }
  };
  const Value graph = database_.terms[event->graph];
  const std::string_view name = graph.type == Type::Iri ? graph.text() : "";
  for (const auto& length : channelLengths_) {
    if (length.first <= name.size()) addOn(name.substr(0, length.first));
  }
  if (channel && !name.starts_with(*channel)) addOn(*channel);
  return hasEnded;
}

std::optional<Nanoseconds> WindowSet::nextReport(Nanoseconds clock) {
  if (std::exchange(isNextKnown_, true)) return next_;
  next_.reset();
  for (const Query& query : queries_) {
    const bool isBusy = query.hadEvents || query.hasEvents();
    for (const auto& window : query.windows) {
      if (window->shape().countsEvents) continue;
      const std::optional<Nanoseconds> end = isBusy ? window->nextEndAfter(clock) : window->nextGain();
      if (end && (!next_ || *end < *next_)) next_ = end;
    }
  }
  return next_;
}

void WindowSet::moveTo(Nanoseconds clock) {
  for (auto& [shape, entry] : windows_) {
    if (!shape.countsEvents) move(entry, clock);
  }
}

void WindowSet::report() {
  for (Query& query : queries_) {
    if (std::none_of(query.entries.begin(), query.entries.end(),
                     [](const Entry* entry) { return entry->hasJustEnded; }))
      continue;
    if (std::exchange(query.hadEvents, query.hasEvents()) || query.hadEvents) query.rule->report();
  }
  for (auto& entry : windows_) entry.second.hasJustEnded = false;
  isNextKnown_ = false;
}

void WindowSet::mark(Marks& marks) const {
  for (const auto& entry : windows_) entry.second.window->mark(marks);
}

void WindowSet::transferContents(Archive& archive) {
  auto next = windows_.begin();
  for (std::size_t left = archive.pass(windows_.size()); left > 0; --left) {
    const auto found = windows_.find(archive.pass(archive.isReading() ? WindowShape{} : next++->first));
    if (found == windows_.end()) throw Error("the stored state has a window that its rules do not");
    Entry& entry = found->second;
    entry.window->transfer(archive, *this);
    std::array<Id, 2> bounds = entry.bounds;
    archive(entry.needsBounds);
    archive.terms(bounds);
    if (archive.isReading()) setBounds(entry, bounds);
  }
}

void WindowSet::transferReports(Archive& archive, std::size_t firstRule) {
  for (Query& query : queries_) {
    if (query.rule->info.number >= firstRule) archive(query.hadEvents);
  }
}

}  // namespace weir::engine
