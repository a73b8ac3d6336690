#include "python/native/bridge.hpp"

#include <cassert>

namespace weir::python {
namespace {

std::vector<std::string> keyOf(std::size_t function, const std::vector<Term>& arguments) {
  std::vector<std::string> key{std::to_string(function)};
  for (const Term& term : arguments)
    key.insert(key.end(), {std::to_string(static_cast<int>(term.kind)), term.value, term.datatype, term.language});
  return key;
}

}  // namespace

Bridge::Bridge(const Options& options, py::handle listener) : engine_(options), listener_(listener) {
  engine_.onResult([this](const Result& result) { onResult(result); });
  engine_.onMessage([this](const std::string& message) { onMessage(message); });
  engine_.onPulse([this] { onPulse(); });
}

void Bridge::call(const std::function<void(Engine&)>& work) { run(work, false); }

void Bridge::read(const std::function<void(Engine&)>& work) { run(work, true); }

void Bridge::run(const std::function<void(Engine&)>& work, bool onlyReads) {
  requireIdle();
  Call call{onlyReads};
  std::exception_ptr failure;
  call_ = &call;
  {
    ReleasedGil gil;
    call.gil = &gil;
    try {
      work(engine_);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  }
  call_ = nullptr;
  if (call.raised) throw std::move(*call.raised);
  if (failure) std::rethrow_exception(failure);
}

void Bridge::requireIdle() const {
  if (call_ != nullptr) throw Error(Error::Kind::Usage, "a callback must not use the engine that calls it");
}

void Bridge::route(const std::string& file, const std::shared_ptr<Inbox>& inbox, bool isHeard) {
  // While a callback runs, the engine's thread holds no entry.
  if (inbox || isHeard) {
    routes_[file] = {inbox, isHeard};
  } else {
    routes_.erase(file);
  }
}

void Bridge::define(const std::string& iri, std::size_t number) {
  call([&](Engine& engine) { engine.defineFunction(iri, std::bind_front(&Bridge::evaluate, this, number)); });
}

/// Returns false if `work` raises an exception, which cancels the call. The first exception is kept for the caller, but
/// one that is no Exception, such as KeyboardInterrupt, comes before all others.
bool Bridge::inPython(const std::function<void()>& work) {
  assert(call_ != nullptr);
  bool hasSucceeded = false;
  call_->gil->lend([&] {
    try {
      work();
      hasSucceeded = true;
    } catch (py::error_already_set& error) {
      const bool isFirstInterruption = !error.matches(PyExc_Exception) && !call_->interruption.hasBegun();
      if (!call_->raised || isFirstInterruption) call_->raised.emplace(std::move(error));
      if (isFirstInterruption) call_->interruption.begin(engine_);
      engine_.cancel();
    }
  });
  return hasSucceeded;
}

void Bridge::onResult(const Result& result) {
  const auto found = routes_.find(result.file);
  if (found == routes_.end()) return;
  if (const std::shared_ptr<Inbox> inbox = found->second.inbox.lock()) inbox->add(result);
  if (!found->second.isHeard || call_->interruption.hasBegun()) return;
  PackedRows rows;
  rows.add(result);
  inPython([&] { listener_().attr("deliver")(result.file, rows.toPython()); });
}

void Bridge::onMessage(const std::string& message) {
  inPython([&] { listener_().attr("warn")(messageToPython(message)); });
}

void Bridge::onPulse() {
  // Another thread may keep the GIL for 5 ms before it gives way.
  constexpr std::chrono::milliseconds kBetweenChecks{100};
  assert(call_ != nullptr);
  const auto now = Interruption::Clock::now();
  if (now - call_->signalsChecked < kBetweenChecks) return;
  call_->signalsChecked = now;
  inPython([&] {
    if (PyErr_CheckSignals() == 0) return;
    // Whatever a signal's handler raises, as for a timeout, is meant to stop the work.
    if (!call_->interruption.hasBegun()) call_->raised.emplace();
    PyErr_Clear();
    call_->interruption.begin(engine_);
  });
  call_->interruption.insist(engine_);
}

std::optional<Term> Bridge::evaluate(std::size_t function, const std::vector<Term>& arguments) {
  assert(call_ != nullptr);
  std::optional<Term> value;
  const auto ask = [&] {
    py::list terms;
    for (const Term& argument : arguments) terms.append(toPython(argument));
    const py::object result = listener_().attr("evaluate")(function, terms);
    if (!result.is_none()) value = termFrom(result);
  };
  call_->interruption.insist(engine_);
  const bool wasInterrupted = call_->interruption.hasBegun();
  // A solution that has failed to come must fail to go too, even if the function would succeed by then.
  const bool isGivenUp = call_->raised && (call_->onlyReads || call_->failures.contains(keyOf(function, arguments)));
  if (!isGivenUp && inPython(ask)) return value;
  // A rule needs the same value when a solution comes and when it goes, so Ctrl-C must not take the place of one.
  const bool wasCutShort = !call_->onlyReads && !wasInterrupted && call_->interruption.hasBegun();
  if (wasCutShort && inPython(ask)) return value;
  call_->failures.insert(keyOf(function, arguments));
  throw std::runtime_error("the function raised an exception");
}

}  // namespace weir::python
