#include "apps/connect/retrier.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace weir::engine {

void Retrier::run(const std::function<void()>& attempt) {
  // An election or a restart is over by then, and is no news.
  constexpr std::chrono::seconds kSilence{2};
  const Clock::time_point start = Clock::now();
  for (std::chrono::milliseconds pause = pauses_.first;; pause = std::min(2 * pause, pauses_.longest)) {
    if (nextTry_ > Clock::now()) sleep(nextTry_ - Clock::now());
    try {
      return attempt();
    } catch (const parser::Error& error) {
      defer(error, pause);
      const Clock::duration spent = Clock::now() - start;
      if (policy_.limit && spent >= *policy_.limit)
        throw parser::Error(fmt::format("{}: {} (--remote-timeout)", name_, error.what()));
      if (nextTry_ - start >= kSilence || dynamic_cast<const Misconfigured*>(&error) != nullptr)
        warn(fmt::format("{}; still trying", error.what()));
    }
  }
}

void Retrier::defer(const parser::Error& error, std::chrono::milliseconds pause) {
  constexpr std::chrono::seconds kLongestAsked{3600};
  policy_.onFailure();
  if (const auto* postponed = dynamic_cast<const Postponed*>(&error))
    pause = std::max<std::chrono::milliseconds>(pause, std::min(postponed->pause, kLongestAsked));
  nextTry_ = Clock::now() + std::max(pause, pauses_.first);
}

void Retrier::sleep(Clock::duration pause) const {
  constexpr std::chrono::milliseconds kBetweenPulses{50};
  for (const Clock::time_point end = Clock::now() + pause; Clock::now() < end;) {
    policy_.onWait();
    std::this_thread::sleep_until(std::min(end, Clock::now() + kBetweenPulses));
  }
}

void Retrier::warn(const std::string& text) {
  const Clock::time_point now = Clock::now();
  std::erase_if(warned_, [&](const auto& entry) { return now - entry.second > std::chrono::minutes(1); });
  if (warned_.emplace(text, now).second) policy_.onWarning(fmt::format("warning: {}: {}", name_, text));
}

}  // namespace weir::engine
