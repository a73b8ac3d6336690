#include "engine/time/pattern_node.hpp"

#include <fmt/format.h>

#include "engine/rete/network.hpp"
#include "engine/rete/ordering.hpp"
#include "engine/time/eager_matcher.hpp"
#include "engine/time/lazy_matcher.hpp"
#include "engine/time/trend_matcher.hpp"

namespace weir::engine {

namespace {

std::string textOf(const operation::Events::Step& step, const operation::Events& pattern) {
  using Kind = ast::EventExpression::Kind;
  if (step.operands.empty()) {
    return fmt::format(
        "{}e{}{}", step.kind == Kind::NotEvent ? "NOT " : "", step.leaf + 1,
        pattern.leaves[step.leaf].guards.empty() && pattern.leaves[step.leaf].links.empty() ? "" : "[filtered]");
  }
  std::string text = textOf(step.operands[0], pattern);
  if (step.kind == Kind::Repeat) text += fmt::format(" REPEAT {}", step.times);
  if (step.most) text += *step.most == UINT64_MAX ? " TO *" : fmt::format(" TO {}", *step.most);
  for (const operation::Events::Step& operand : std::span(step.operands).subspan(1)) {
    std::string_view word = operand.isNext ? "NEXT" : "SEQ";
    if (step.kind != Kind::Sequence) word = step.kind == Kind::And ? "AND" : "OR";
    text += fmt::format(" {} {}", word, textOf(operand, pattern));
  }
  return "(" + text + ")";
}

}  // namespace

std::string PatternNode::label() const {
  const operation::Events& pattern = matcher_->pattern();
  const std::string events = textOf(pattern.root, pattern);
  if (pattern.size == operation::Events::kForEver) return "pattern " + events;
  if (matcher_->countsEvents())
    return fmt::format("pattern {} in {} {}", events, pattern.size, member_ ? "members" : "events");
  return fmt::format("pattern {} in {} s, {}", events, static_cast<double>(pattern.size) / static_cast<double>(kSecond),
                     pattern.scope == ast::EventPattern::Scope::Sliding ? "sliding" : "tumbling");
}

PatternNode::PatternNode(Network& network, const Plan& plan, PatternBoard& board)
    : Node(network, plan.width), board_(board) {
  const operation::Events& pattern = *plan.as<operation::Events>();
  makeMatcher(pattern, !pattern.isTrend && SequencePlan::fits(pattern));
  if (pattern.scope == ast::EventPattern::Scope::Members) member_ = Event{0, PatternBoard{}.nextEvent};
  setWantsRemovals(false);
  board.patterns.push_back(this);
  if (matcher_->hasTimeouts()) board.withTimeouts.push_back(this);
}

PatternNode::~PatternNode() {
  std::erase(board_.patterns, this);
  std::erase(board_.withTimeouts, this);
  std::erase(board_.showing, this);
}

void PatternNode::makeMatcher(operation::Events pattern, bool isLazy) {
  const std::size_t variables = table.width() - 1;
  Evaluator& evaluator = network().evaluator();
  isLazy_ = isLazy;
  if (isLazy) {
    matcher_ =
        std::make_unique<LazyMatcher>(std::move(pattern), variables, network().store(), evaluator, board_.mostPartial);
  } else if (pattern.isTrend) {
    matcher_ = std::make_unique<TrendMatcher>(std::move(pattern), variables, evaluator, board_.mostPartial);
  } else {
    matcher_ = std::make_unique<EagerMatcher>(std::move(pattern), variables, evaluator, board_.mostPartial);
  }
}

/// A state has either single events or partial matches, and format 1 always has the latter. Those cannot be taken apart
/// again, so the pattern goes on with the matcher that has gathered them.
void PatternNode::transfer(Archive& archive, const Layout& layout) {
  const bool hasSingleEvents = archive.version() > 1 && archive.pass(isLazy_);
  if (hasSingleEvents && !isLazy_) failAsDamaged();
  if (hasSingleEvents != isLazy_) makeMatcher(matcher_->pattern(), false);
  matcher_->transfer(archive, layout, member_ ? member_->number : board_.nextEvent);
}

void PatternNode::accept(unsigned port, const Id* row, Count count, Rank /*rank*/) {
  for (; board_.event != nullptr && count > 0; --count) {
    matcher_->offer(port, row, currentEvent());
    hasOffers_ = true;
    touch();
  }
}

const Event& PatternNode::currentEvent() {
  if (!member_) return *board_.event;
  member_->time = board_.event->time;
  return *member_;
}

std::optional<Int128> PatternNode::now() const {
  if (member_) return member_->number;
  if (!matcher_->countsEvents()) return board_.clock;
  return board_.event != nullptr ? std::optional<Int128>(board_.event->number + 1) : std::nullopt;
}

void PatternNode::wakeIfDue() {
  const std::optional<Int128> due = matcher_->nextTimeout();
  if (due && now() >= due) touch();
}

void PatternNode::clear() {
  isClearing_ = true;
  touch();
}

void PatternNode::flush() {
  if (std::exchange(isClearing_, false)) {
    shown_.clear();
    table.forEachRow([&](RowId row) { table.change(row).after = 0; });
    return;
  }
  if (hasOffers_ && network().isRepeatable) matcher_->sortOffers();
  if (std::exchange(hasOffers_, false)) {
    matcher_->take(currentEvent(), shown_);
    if (member_) ++member_->number;
  }
  if (const std::optional<Int128> time = now()) matcher_->timeOut(*time, shown_);
  examined = matcher_->examined;
  if (matcher_->hasOverflowed()) {
    network().fail(
        owner, fmt::format("its pattern has more than {} partial matches (--max-partial-matches)", board_.mostPartial),
        Failure::Kind::Limit);
  }
  if (std::optional<std::string>& failure = network().evaluator().failure)
    network().fail(owner, *std::exchange(failure, {}));
  if (shown_.empty()) return;
  board_.showing.push_back(this);
  const auto precedes = [&](const Match& a, const Match& b) {
    if (network().isRepeatable && a.events == b.events) {
      return precedesByTerms(a.values.data(), b.values.data(), a.values.size(), terms());
    }
    return std::tie(a.events.back(), a.events) < std::tie(b.events.back(), b.events);
  };
  if (!std::ranges::is_sorted(shown_, precedes)) std::ranges::stable_sort(shown_, precedes);
  std::vector<bool> isChosen(shown_.size(), true);
  if (!matcher_->pattern().isChosenByRule) choose(isChosen);
  for (std::size_t i = 0; i < shown_.size(); ++i) {
    if (!isChosen[i]) continue;
    Tuple cells = shown_[i].values;
    cells.push_back(terms().intern(Value::integer(static_cast<std::int64_t>(i))));
    table.add(cells.data(), 1);
  }
}

}  // namespace weir::engine
