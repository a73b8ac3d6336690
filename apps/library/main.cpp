#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <weir/weir.hpp>

namespace {

/// Never destroyed: the system takes its memory back faster than the destructors would.
weir::Engine* engine = nullptr;
volatile std::sig_atomic_t received = 0;

/// The first signal lets the outputs be completed; a second one ends the program at once.
void handleSignals() {
  struct sigaction action {};
  action.sa_handler = [](int number) {
    received = number;
    engine->interrupt();
  };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  // A closed pipe or a file that is too large then fails a write, and is reported.
  action = {};
  action.sa_handler = SIG_IGN;
  for (const int number : {SIGPIPE, SIGXFSZ}) sigaction(number, &action, nullptr);
}

void setLimits() {
  // Otherwise one large block that is freed makes the allocator keep all later ones for itself.
  constexpr int kMapped = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, kMapped);

  constexpr rlim_t kStack = rlim_t{120} << 20U;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(kStack, limit.rlim_max));
  setrlimit(RLIMIT_STACK, &limit);
#ifndef WEIR_SANITIZED  // Sanitizers reserve terabytes.
  auto memory = static_cast<rlim_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<rlim_t>(sysconf(_SC_PAGESIZE));
  if (rlim_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container)
    memory = std::min(memory, container);
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, memory / 10 * 9);
  setrlimit(RLIMIT_DATA, &limit);
#endif
}

int fail(const char* message, bool hasPlace, int status) {
  static_cast<void>(std::fprintf(stderr, "%s%s\n", hasPlace ? "" : "weir: ", message));
  return status;
}

}  // namespace

int main(int count, char** words) {
  if (count < 2)
    return fail("nothing to do; try weir -r rules.rq --input-events=events.trig, or weir --help", false, 2);
  try {
    setLimits();
    engine = new weir::Engine();
    handleSignals();
    engine->run({words + 1, words + count});
    return 0;
  } catch (const weir::Error& error) {
    if (received == 0) return fail(error.what(), error.line() > 0, error.kind() == weir::Error::Kind::Usage ? 2 : 1);
  } catch (const std::exception& error) {
    return fail(error.what(), false, 1);
  }
  return std::raise(received);
}
