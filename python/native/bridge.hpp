#pragma once

#include <set>

#include "python/native/gil.hpp"
#include "python/native/inbox.hpp"
#include "python/native/interruption.hpp"

namespace weir::python {

/// An engine that works without the GIL, and takes it to call Python.
///
/// It reaches Python through a weak reference to a `Listener` (python/weir/listener.py), which owns the user's
/// callbacks. So Python's collector sees every reference in a cycle that runs through a callback.
class Bridge {
 public:
  Bridge(const Options& options, py::handle listener);
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;

  /// Runs `work` without the GIL. If Python has raised an exception meanwhile, that is thrown in place of any Error.
  /// Throws Error if a call is under way.
  void call(const std::function<void(Engine&)>& work);
  /// The same, for work that changes nothing.
  void read(const std::function<void(Engine&)>& work);

  /// The results of the rules of this name go to the inbox for as long as someone else holds it, and to the listener if
  /// `isHeard`. With neither, they are dropped.
  void route(const std::string& file, const std::shared_ptr<Inbox>& inbox, bool isHeard);
  /// The listener is asked for the function of this number.
  void define(const std::string& iri, std::size_t number);

 private:
  struct Route {
    std::weak_ptr<Inbox> inbox;
    bool isHeard;
  };
  /// What lasts for one call.
  struct Call {
    bool onlyReads;
    ReleasedGil* gil = nullptr;
    std::optional<py::error_already_set> raised = {};
    std::set<std::vector<std::string>> failures = {};  ///< the functions that have raised, with their arguments
    Interruption interruption = {};
    Interruption::Clock::time_point signalsChecked = Interruption::Clock::now();
  };

  void run(const std::function<void(Engine&)>& work, bool onlyReads);
  void requireIdle() const;
  bool inPython(const std::function<void()>& work);
  void onResult(const Result& result);
  void onMessage(const std::string& message);
  void onPulse();
  std::optional<Term> evaluate(std::size_t function, const std::vector<Term>& arguments);

  Engine engine_;
  py::weakref listener_;
  std::unordered_map<std::string, Route> routes_;
  Call* call_ = nullptr;  ///< changed only with the GIL
};

}  // namespace weir::python
