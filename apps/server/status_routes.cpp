#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "apps/server/routes.hpp"
#include "engine/inspect/network_view.hpp"

namespace weir::engine {

namespace {

/// https://prometheus.io/docs/instrumenting/exposition_formats/
class Exposition {
 public:
  void declare(std::string_view name, std::string_view help) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, name.ends_with("_total") ? "counter" : "gauge");
  }
  void add(std::string_view name, std::string_view help, const auto& value) {
    declare(name, help);
    text += fmt::format("{} {}\n", name, value);
  }
  /// `series` has each one's labels and figures.
  void addEach(std::string_view name, std::string_view help, const auto& series, const auto& figure) {
    declare(name, help);
    for (const auto& [labels, figures] : series)
      text += fmt::format("{}{{{}}} {}\n", name, labels, std::invoke(figure, figures));
  }
  static std::string label(std::string_view value) {
    std::string out;
    for (const char c : value) out.append(c == '\\' || c == '"' || c == '\n' ? "\\" : "") += c == '\n' ? 'n' : c;
    return out;
  }

  std::string text;
};

void addEngineMetrics(const Runtime& runtime, Exposition& out) {
  const Database& database = runtime.database;
  std::size_t nodes = database.network.nodes().size() + database.network.joins().size();
  std::size_t rows = 0;
  for (const auto& entry : database.network.nodes()) rows += entry.second->size();
  if (Maintainer* maintainer = database.existingMaintainer())
    nodes += maintainer->network().nodes().size() + maintainer->network().joins().size();
  out.add("weir_units_total", "Units processed.", runtime.counters.units);
  out.add("weir_quads_total", "Quads in those units.", runtime.counters.quads);
  out.add("weir_late_units_total", "Units that were older than the clock.", runtime.counters.late);
  out.add("weir_store_quads", "Quads held, those of windows included.", database.store.size());
  out.add("weir_terms", "Terms held.", database.terms.size());
  out.add("weir_network_nodes", "Joins and memories.", nodes);
  out.add("weir_memory_rows", "Rows and partial matches in the memories.", rows);
  out.add("weir_agenda_instances", "Rule instances that wait.", database.agenda.size());
  if (const auto& clock = runtime.timeline.clock())
    out.add("weir_clock_seconds", "The clock, since 1970.", static_cast<double>(journalTime(*clock)) / 1000);
  out.add("weir_stray_units_total", "Units that --hold-jump has set aside since the start.", runtime.counters.strays);
}

void addRuleMetrics(const Runtime& runtime, Exposition& out) {
  struct Figures {
    std::uint64_t firings = 0;
    std::uint64_t derivations = 0;
    double seconds = 0;
    std::size_t rows = 0;
    std::uint64_t failures = 0;
    int isFailing = 0;
  };
  const NetworkView view = NetworkView::withoutText(runtime);
  std::map<std::string, Figures> rules;
  for (const NetworkView::RuleEntry& rule : view.rules) {
    Figures& sum =
        rules[fmt::format("file=\"{}\",rule=\"{}\"", Exposition::label(rule.file), Exposition::label(rule.name))];
    (rule.isMaintained ? sum.derivations : sum.firings) += rule.firings;
    sum.seconds += rule.seconds;
    sum.rows += rule.rows;
    sum.failures += rule.health.failures;
    sum.isFailing |= rule.health.state() != RuleHealth::State::Running ? 1 : 0;
  }
  out.addEach("weir_firings_total", "Firings of each rule.", rules, &Figures::firings);
  out.addEach("weir_rule_derivations_total", "Derivations of each maintained rule.", rules, &Figures::derivations);
  out.addEach("weir_rule_seconds_total", "Time in its joins and firings since the first scrape.", rules,
              &Figures::seconds);
  out.addEach("weir_rule_rows", "Rows and partial matches in the memories that it reads.", rules, &Figures::rows);
  out.addEach("weir_rule_failures_total", "Its failures since the start.", rules, &Figures::failures);
  out.addEach("weir_rule_failing", "1 while its state is limited or failed.", rules, &Figures::isFailing);
}

void addConnectorMetrics(const Bridges& bridges, Exposition& out) {
  using Figures = Bridges::Figures;
  std::map<std::string, Figures> all;
  for (const Figures& own : bridges.figures())
    all[fmt::format("role=\"{}\",address=\"{}\"", own.isSink ? "sink" : "source", Exposition::label(own.address))] =
        own;
  out.addEach("weir_connector_messages_total", "Messages applied from a source, or delivered to a sink.", all,
              &Figures::messages);
  out.addEach("weir_connector_failures_total", "Tries to reach it that have failed.", all, &Figures::failures);
  out.addEach("weir_connector_set_aside_total", "Messages that were skipped, or that it will never take.", all,
              &Figures::setAside);
  out.addEach("weir_connector_lag_messages", "Messages that wait at a source, or for a sink.", all, &Figures::lag);
}

void addServerMetrics(RouteContext& context, DurableEngine& durable, Exposition& out) {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  out.add("weir_results_total", "Results since the start.", durable.feeds.results);
  out.add("weir_failures_total", "Failures of rules at run time since the start.", durable.tallies.failures);
  out.add("weir_subscribers", "Subscribers connected.", context.subscribers.present.load());
  out.add("weir_subscribers_cut_off_total", "Subscribers cut off for being slow.", context.subscribers.cutOff.load());
  out.add("weir_waiting_requests", "Requests that wait for the engine.", context.jobs.waiting());
  out.add("weir_overloads_total", "Requests refused because too many waited.", context.overloads.load());
  out.add("weir_commits_total", "Transactions stored.", durable.tallies.commits);
  out.add("weir_checkpoints_total", "Checkpoints made.", durable.tallies.checkpoints);
  out.add("weir_replayed_entries_total", "Entries of the log that had to be applied again.", durable.tallies.replayed);
  out.add("weir_storage_full", "1 while changes are refused for want of room.", context.jobs.isDiskFull() ? 1 : 0);
  out.add("weir_outbox_messages", "Results that their broker or webhook has not taken yet.",
          durable.journal.outboxSize());
  out.add("process_resident_memory_bytes", "Memory in use.", pages * sysconf(_SC_PAGESIZE));
}

}  // namespace

void getHealth(Call& call) {
  const JobQueue& jobs = call.context.jobs;
  const std::string_view trouble = jobs.storageTrouble();
  call.respond(jobs.isOpen()
                   ? http::Response::text(http::kOk, trouble.empty() ? "ok" : fmt::format("ok, but {}", trouble))
                   : http::Response::text(http::kUnavailable, "stopping"));
}

void getMetrics(Call& call) {
  const auto gather = [&context = call.context](DurableEngine& durable) {
    durable.engine().startTiming();
    Exposition out;
    addEngineMetrics(durable.engine().runtime(), out);
    addRuleMetrics(durable.engine().runtime(), out);
    addConnectorMetrics(context.bridges.value(), out);
    addServerMetrics(context, durable, out);
    return http::Response{http::kOk, "text/plain; version=0.0.4; charset=utf-8", std::move(out.text)};
  };
  call.submit(JobQueue::Job::Kind::Glance, gather);
}

}  // namespace weir::engine
