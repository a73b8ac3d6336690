#include <fmt/format.h>

#include "apps/common/option_values.hpp"
#include "apps/server/routes.hpp"
#include "engine/shapes/compiler.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

const LoadedFile& loadedFile(DurableEngine& durable, const std::string& name) {
  const LoadedFile* file = durable.engine().fileNamed(name);
  if (file == nullptr || file->hasShapes())
    throw http::Refusal(http::kNotFound, fmt::format("no rules named \"{}\" are loaded", parser::excerpt(name)));
  return *file;
}

Json fileJson(const LoadedFile& file) {
  Json names = Json::array();
  for (const auto& rule : file.rules) names.push_back(rule.second);
  return {{"name", file.name}, {"rules", std::move(names)}, {"entailment", file.isLibrary}};
}

Json replacementJson(const LoadedFile& file, const StateMachine::Outcome& outcome) {
  Json reply = fileJson(file);
  reply["kept"] = outcome.kept;
  Json& dropped = reply["dropped"] = Json::array();
  for (const auto& [rule, held] : outcome.dropped) {
    dropped.push_back({{"rule", rule}});
    if (!held.empty()) dropped.back()["held"] = held;
  }
  return reply;
}

/// By file.
std::map<std::string, Json> statesOfRules(const Runtime& runtime) {
  constexpr std::array kNames{"running", "limited", "failed"};
  std::map<std::string, Json> states;
  const auto add = [&](const std::string& file, const std::string& name, std::uint64_t firings,
                       const RuleHealth& health) {
    Json state{{"rule", name},
               {"state", kNames.at(static_cast<std::size_t>(health.state()))},
               {"firings", firings},
               {"failures", health.failures}};
    if (health.failures > 0) state["message"] = health.lastCause;
    states[file].push_back(std::move(state));
  };
  for (const auto& rule : runtime.rules.rules()) add(rule->info.file, rule->info.name, rule->firings, rule->health);
  if (const Maintainer* maintainer = runtime.database.existingMaintainer()) {
    for (const auto& rule : maintainer->rules()) add(rule->file, rule->name(), rule->derivations, rule->health);
  }
  return states;
}

Command ruleFileIn(Call& call, Command::Kind kind) {
  checkRuleFileName(call.name);
  Command command = call.command(kind, call.name);
  if (parser::trimmed(command.text).empty()) throw Error("the body is empty; DELETE unloads rules");
  return command;
}

}  // namespace

void checkRuleFileName(const std::string& name) {
  constexpr std::size_t kLongest = 128;
  const auto isOdd = [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '/' || c == '\x7f'; };
  if (name.starts_with(shapes::kFilePrefix)) throw http::Refusal(http::kBadRequest, "this name belongs to /shapes");
  if (name.size() > kLongest || name == "." || name == ".." || !parser::isValidUtf8(name) ||
      std::any_of(name.begin(), name.end(), isOdd))
    throw http::Refusal(http::kBadRequest,
                        fmt::format("a name has at most {} bytes of UTF-8, and no / or control character", kLongest));
}

void listRules(Call& call) {
  call.submit(JobQueue::Job::Kind::Read, [](DurableEngine& durable) {
    Json files = Json::array();
    std::map<std::string, Json> states = statesOfRules(durable.engine().runtime());
    for (const LoadedFile& file : durable.engine().files()) {
      if (file.hasShapes()) continue;
      Json& entry = files.emplace_back(fileJson(file));
      entry["results"] = durable.journal.extentOf(file.name).second;
      entry["states"] = states.try_emplace(file.name, Json::array()).first->second;
    }
    return http::Response::json(http::kOk, jsonLines(files));
  });
}

void getRules(Call& call) {
  call.submit(JobQueue::Job::Kind::Read, [name = call.name](DurableEngine& durable) {
    return http::Response{http::kOk, "text/plain; charset=utf-8", loadedFile(durable, name).source->text};
  });
}

void putRules(Call& call) {
  call.allowOnly({"from", "entailment"});
  Command given = ruleFileIn(call, call.flag("entailment") ? Command::Kind::Entailment : Command::Kind::Rules);
  const std::size_t size = given.text.size();
  const auto load = [command = std::move(given), from = call.time("from")](DurableEngine& durable) mutable {
    const bool isNew = durable.engine().fileNamed(command.name) == nullptr;
    const StateMachine::Outcome outcome = from ? durable.applyWithPast(command, *from) : durable.apply(command);
    const LoadedFile& file = loadedFile(durable, command.name);
    return isNew ? jsonReply(http::kCreated, fileJson(file), outcome)
                 : jsonReply(http::kOk, replacementJson(file, outcome), outcome);
  };
  call.submit(JobQueue::Job::Kind::Write, load, size);
}

void patchRules(Call& call) {
  call.allowOnly({});
  Command given = ruleFileIn(call, Command::Kind::Revision);
  const std::size_t size = given.text.size();
  const auto revise = [command = std::move(given)](DurableEngine& durable) mutable {
    loadedFile(durable, command.name);
    const StateMachine::Outcome outcome = durable.apply(command);
    return jsonReply(http::kOk, replacementJson(loadedFile(durable, command.name), outcome), outcome);
  };
  call.submit(JobQueue::Job::Kind::Write, revise, size);
}

void deleteRules(Call& call) {
  call.submit(JobQueue::Job::Kind::Write,
              [command = call.command(Command::Kind::Unload, call.name)](DurableEngine& durable) mutable {
                loadedFile(durable, command.name);
                durable.apply(command);
                return http::Response{http::kNoContent};
              });
}

void getResults(Call& call) {
  call.allowOnly({"after"});
  // A browser that resumes sends the header, with the address that it began with.
  const std::string text =
      call.request.headers.first("last-event-id").value_or(call.parameters.first("after").value_or(""));
  std::optional<Journal::Number> after;
  try {
    if (!text.empty()) after = static_cast<Journal::Number>(value::number(text, 0, INT64_MAX));
  } catch (const Error& error) {
    throw Error(fmt::format("Last-Event-ID or after: {}", error.what()));
  }
  call.submit(JobQueue::Job::Kind::Read, [&context = call.context, name = call.name, after,
                                          isWebSocket = call.request.wantsWebSocket](DurableEngine& durable) {
    loadedFile(durable, name);
    return subscribe(name, after, isWebSocket, durable, context.jobs, context.subscribers);
  });
}

}  // namespace weir::engine
