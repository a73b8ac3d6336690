#include "apps/durable/command.hpp"

#include "parser/vocabulary.hpp"

#include <fmt/core.h>

namespace weir::engine {

void Command::transfer(Archive& archive) {
  archive(kind, name, base, rows.base, rows.decimal, rows.dateOrder, format, source, scope, clock, defaultGraphs,
          namedGraphs, received, answers);
  if (archive.version() > 1) {
    archive(rows.timeZone, rows.types, rows.joins, rows.isFromVersion1);
  } else {
    rows.isFromVersion1 = true;
  }
  // No entry from before these formats has these parts.
  if (format == GraphFormat::Json) archive(rows.jsonEvents, rows.timeProperties);
  if (format == GraphFormat::JsonLd) {
    archive(rows.jsonEvents);
    archive.list(contexts, [&](jsonld::SavedContext& context) { archive(context.url, context.base, context.packed); });
  }
}

std::string Command::head() {
  Archive archive = Archive::writing(nullptr);
  archive.transferVersion();
  archive(*this);
  if (!topic.empty()) archive(topic);
  return archive.take();
}

Command Command::of(const Journal::Entry& entry) {
  Command command;
  Archive archive = Archive::reading(nullptr, std::string(entry.head));
  archive.transferVersion();
  archive(command);
  if (!archive.isAtEnd()) archive(command.topic);
  command.text = entry.body;
  command.isLogged = true;
  return command;
}

InputOptions Command::inputIn(const Setup& setup) const {
  if (kind == Kind::Background || writesGraph()) return setup.inputOf(source).asBackground();
  InputOptions input = setup.inputOf(source);
  input.topic = topic;
  return input;
}

static Pieces readCommand(const Command& command, const Setup& setup, bool isLogged,
                          const jsonld::ContextAccess& contexts) {
  const parser::Limits& limits = isLogged ? kNoLimits : setup.settings.limits;
  const InputOptions input = command.inputIn(setup);
  parser::ReaderOptions options{{command.name, command.base, setup.settings.instans, limits}};
  options.wholeDocument = input.unit == UnitKind::Document;
  options.hasMessages = input.unit == UnitKind::Message;
  options.tracksPlaces = true;
  options.admitsEngineGraphs = isLogged;
  options.rows = command.rows;
  return Pieces::read(command.text, command.format, options, contexts, !isLogged);
}

Pieces readPieces(Command& command, const Setup& setup) {
  // A patch changes what is known, and is no part of the history of events.
  if (command.format == GraphFormat::Patch && command.kind == Command::Kind::Events)
    command.kind = Command::Kind::Background;
  return readCommand(command, setup, false,
                     {&setup.settings.contexts, &setup.settings.remote, {}, false, &command.contexts});
}

Pieces readPiecesAgain(const Command& command, const Setup& setup) {
  if (command.format == GraphFormat::JsonLd) {
    const jsonld::ContextLibrary saved = setup.settings.contexts.restoring(command.contexts);
    return readCommand(command, setup, true, {&saved});
  }
  try {
    return readCommand(command, setup, true, {});
  } catch (const parser::SyntaxError& error) {
    if (!command.isFromVersion1()) throw;
    // That release took an HTML page or other XML for RDF/XML without triples.
    if (command.format == GraphFormat::RdfXml && command.text.find(parser::iri::kRdf) == std::string::npos) return {};
    throw Error(
        fmt::format("the log has a post that only the release before reads: {}\nstart that release on this state, and "
                    "stop it with a signal, so that the post need not be replayed",
                    error.what()));
  }
}

Journal::Number journalTime(Nanoseconds time) {
  constexpr Nanoseconds kMillisecond = 1'000'000;
  return static_cast<Journal::Number>(std::clamp<Nanoseconds>(floorDivide(time, kMillisecond), INT64_MIN, INT64_MAX));
}

}  // namespace weir::engine
