#include <fmt/core.h>

#include "apps/common/option_values.hpp"
#include "apps/server/routes.hpp"
#include "engine/shapes/compiler.hpp"
#include "engine/shapes/report.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

const LoadedFile& loadedShapes(DurableEngine& durable, const std::string& name) {
  const LoadedFile* file = durable.engine().fileNamed(std::string(shapes::kFilePrefix) + name);
  if (file == nullptr || !file->hasShapes())
    throw http::Refusal(http::kNotFound, fmt::format("no shapes named \"{}\" are loaded", parser::excerpt(name)));
  return *file;
}

Json shapesJson(const LoadedFile& file) {
  return {{"name", file.name.substr(shapes::kFilePrefix.size())}, {"rules", file.rules.size()}};
}

/// The log has Turtle, so a replay needs no remote context.
std::string turtleOf(const Command& command, const Call& call) {
  const std::string type = call.request.mediaType();
  // The second is what curl says of any body.
  const bool isUntyped = type.empty() || type == "application/x-www-form-urlencoded" || type == "text/plain";
  const std::optional<GraphFormat> format = isUntyped ? GraphFormat::Turtle : graphFormatOfMediaType(type);
  if (!format || !isRdf(*format))
    throw http::Refusal(http::kUnsupportedType, "the Content-Type of shapes must be that of RDF, such as text/turtle");
  const EngineOptions& settings = call.context.setup.settings;
  shapes::ShapesGraph graph(command.name);
  graph.read(std::make_unique<parser::StringSource>(command.text), *format,
             {command.name, command.base, false, settings.limits}, {&settings.contexts, &settings.remote});
  // An error has its place in the text that was sent only now.
  if (format != GraphFormat::Turtle) shapes::compile(graph);
  return graph.turtle().text;
}

}  // namespace

void listShapes(Call& call) {
  call.submit(JobQueue::Job::Kind::Read, [](DurableEngine& durable) {
    Json files = Json::array();
    for (const LoadedFile& file : durable.engine().files()) {
      if (file.hasShapes()) files.push_back(shapesJson(file));
    }
    return http::Response::json(http::kOk, jsonLines(files));
  });
}

void getShapes(Call& call) {
  call.submit(JobQueue::Job::Kind::Read, [name = call.name](DurableEngine& durable) {
    return http::Response{http::kOk, "text/turtle; charset=utf-8", loadedShapes(durable, name).source->text};
  });
}

void putShapes(Call& call) {
  call.allowOnly({});
  checkRuleFileName(call.name);
  Command given = call.command(Command::Kind::Shapes, call.name);
  if (parser::trimmed(given.text).empty()) throw Error("the body is empty; DELETE unloads shapes");
  given.text = turtleOf(given, call);
  const std::size_t size = given.text.size();
  const auto load = [command = std::move(given)](DurableEngine& durable) mutable {
    const bool isNew = durable.engine().fileNamed(std::string(shapes::kFilePrefix) + command.name) == nullptr;
    const StateMachine::Outcome outcome = durable.apply(command);
    return jsonReply(isNew ? http::kCreated : http::kOk, shapesJson(loadedShapes(durable, command.name)), outcome);
  };
  call.submit(JobQueue::Job::Kind::Write, load, size);
}

void deleteShapes(Call& call) {
  call.submit(JobQueue::Job::Kind::Write, [name = call.name](DurableEngine& durable) {
    Command command{Command::Kind::Unload, {}, loadedShapes(durable, name).name};
    durable.apply(command);
    return http::Response{http::kNoContent};
  });
}

void getViolations(Call& call) {
  call.allowOnly({"table", "limit"});
  const bool isTable = call.flag("table");
  std::string query(isTable ? shapes::kTableQuery : shapes::kReportQuery);
  if (const std::optional<std::string> limit = call.parameters.first("limit")) {
    if (!isTable) throw Error("a report is whole; limit goes with ?table");
    query += fmt::format(" LIMIT {}", value::number(*limit));
  }
  call.parameters.clear();
  call.parameters.emplace_back("query", std::move(query));
  serveSparql(call);
}

}  // namespace weir::engine
