#include <fmt/core.h>

#include <filesystem>

#include "apps/cli/options.hpp"
#include "apps/common/option_values.hpp"
#include "engine/core/libraries.hpp"
#include "engine/time/stamps.hpp"
#include "parser/iri.hpp"

namespace weir::engine {
namespace {

using enum Option::Scope;
using Text = const std::string&;
using Kind = Action::Kind;

void addInput(Script& script, Text path, std::optional<GraphFormat> format, ActionOptions options) {
  if (!format && !isRemote(path) && !hasConnector(path)) format = inputFormatNamed(suffixOf(path));
  if (!format && (isPipe(path) || isPipe(options.locate(path)))) format = GraphFormat::TriG;
  if (hasConnector(path)) parseAddress(path);
  if (!format && !isRemote(path) && !hasConnector(path)) {
    throw Error(
        fmt::format("the format of \"{}\" is not known from its suffix; give it with --input-trig, --input-ttl, "
                    "--input-nq, --input-nt, --input-rdf, --input-csv, --input-tsv, --input-jsonl, --input-json, "
                    "--input-jsonld or --input-rdfp",
                    path));
  }
  script.actions.push_back({Kind::Input, options.locate(path), std::move(options), format});
}

Option inputAs(const std::string& format, std::string help = {}) {
  return {"input-" + format, "", "FILE", Data, std::move(help), [format](Script& script, Text path) {
            addInput(script, path, inputFormatNamed(format), script.current);
          }};
}

Option inputBy(const std::string& name, UnitKind unit, std::string help) {
  return {"input-" + name, "", "FILE", Data, std::move(help), [unit](Script& script, Text path) {
            script.current.unit = unit;
            script.current.isUnitChosen = true;
            addInput(script, path, {}, script.current);
          }};
}

Option::Apply inputWith(UnitKind unit, std::string_view policy) {
  return [=](Script& script, Text path) {
    ActionOptions options = script.current;
    options.unit = unit;
    options.policy = Policy::parse(policy);
    options.isUnitChosen = true;
    // In INSTANS, the unit and the policy of --input-events hold for later inputs too.
    if (script.settings.instans && unit == UnitKind::Block) script.current = options;
    options.isBackground = unit == UnitKind::Document;
    addInput(script, path, {}, std::move(options));
  };
}

void addLibrary(Script& script, Text name) {
  const bool isBuiltIn = entailmentLibraries().contains(name);
  std::error_code ignored;
  const bool isFile = name == "-" || name.find_first_of("./") != std::string::npos ||
                      std::filesystem::exists(script.current.locate(name), ignored);
  if (!isBuiltIn && !isFile) libraryNamed(entailmentLibraries(), name);
  script.actions.push_back({Kind::Library, isBuiltIn ? name : script.current.locate(name), script.current});
}

void addRules(Script& script, Text name) {
  std::error_code ignored;
  const bool isBuiltIn = (ruleLibraries().contains(name) || entailmentLibraries().contains(name)) &&
                         !std::filesystem::is_regular_file(script.current.locate(name), ignored);
  script.actions.push_back({Kind::Rules, isBuiltIn ? name : script.current.locate(name), script.current});
}

/// All files make one shapes graph, which is loaded in the place of the first.
void addShapes(Script& script, Text path) {
  const auto first = std::ranges::find(script.actions, Kind::Shapes, &Action::kind);
  (first == script.actions.end() ? script.actions : first->further)
      .push_back({Kind::Shapes, script.current.locate(path), script.current});
}

void setBase(Script& script, Text text) {
  const std::string base = value::iri(text);
  script.current.base =
      parser::hasScheme(base) ? base : parser::BaseIri(fileIriOf(script.current.locate("x"))).resolve(base);
}

void setCompatibility(Script& script, Text name) {
  value::choice(name, {"instans"});
  if (!script.actions.empty()) throw Error("it must come before any file");
  script.settings.instans = true;
}

void setTtl(Script& script, Text text) {
  const std::size_t split = text.rfind('=');
  const std::string type = split == std::string::npos ? "" : value::iri(text.substr(0, split));
  std::erase_if(script.current.ttls, [&](const auto& entry) { return entry.first == type; });
  script.current.ttls.emplace_back(type, value::duration(text.substr(split + 1)));
}

Option timed(Option option) {
  option.apply = [apply = std::move(option.apply)](Script& script, Text text) {
    script.settings.usesTime = true;
    apply(script, text);
  };
  return option;
}

}  // namespace

std::string ActionOptions::locate(const std::string& path) const {
  const bool standsAlone = directory.empty() || path == "-" || isRemote(path) || hasConnector(path);
  return standsAlone ? path : (std::filesystem::path(directory) / path).string();
}

Option::Apply actionOnFile(Kind kind) {
  return [kind](Script& script, Text path) {
    script.actions.push_back({kind, script.current.locate(path), script.current});
  };
}

OptionGroup loadingOptions() {
  return {"Rules and queries",
          {
              {"rules", "r", "FILE", Turn, "load standing rules, from a file or a library that `weir rules` lists",
               addRules},
              {"entailment", "E", "NAME", Turn, "load an entailment library, or a file, with every rule maintained",
               addLibrary},
              {"shapes", "", "FILE", Turn,
               "keep the results of these SHACL shapes in weir:violations, and run their rules; repeatable", addShapes},
              {"on-violation", "", "report|reject", Run,
               "with reject, a unit that would bring a violation is malformed (default report)",
               [](Script& script, Text action) {
                 script.settings.rejectsViolations = value::choice(action, {"report", "reject"}) == 1;
               }},
              {"skip-rules", "", "A,B", Later, "leave out the rules with these names",
               [](Script& script, Text names) { script.current.skippedRules = value::list(names); }},
              {"only-rules", "", "A,B", Later, "load only the rules with these names; an empty list ends this",
               [](Script& script, Text names) { script.current.onlyRules = value::list(names); }},
              {"fail-on-inconsistency", "", "", Run, "end with status 1 at the first inconsistency",
               [](Script& script, Text) { script.settings.failsOnInconsistency = true; }},
              {"query", "q", "FILE", Turn, "answer a standard query, once, on the store as it is now",
               actionOnFile(Kind::Query)},
              {"update", "u", "FILE", Turn, "apply a standard update request once, then execute",
               actionOnFile(Kind::Update)},
              {"base", "b", "IRI", Later, "the base of later files (default: each file's own IRI)", setBase},
              {"directory", "d", "DIR", Later, "where later files are",
               [](Script& script, Text path) { script.current.directory = pathOfFileIri(path).value_or(path); }},
              {"file", "f", "FILE", Run, "take options from a file, one to a line, without the dashes", {}},
              {"compat", "", "instans", Run, "read rules and data as INSTANS does; before any file", setCompatibility},
              {"allow-remote", "", "PREFIX", Run,
               "let SERVICE, LOAD, inputs and requests reach addresses that start so; repeatable",
               [](Script& script, Text prefix) {
                 if (!hasSink(prefix))
                   throw Error("the prefix must start with http://, https://, mqtt://, mqtts://, nats:// or tls://");
                 script.settings.remote.allow(prefix);
               }},
              {"threads", "", "N", Run,
               "with 2 or more, read and write beside matching, and share the matching of large steps (default 1)",
               [](Script& script, Text count) { script.settings.threads = value::number(count); }},
          }};
}

OptionGroup inputOptions() {
  return {"Input",
          {
              {"input", "it", "FILE", Data,
               "read .trig .ttl .n3 .nq .nt .rdf .owl .jsonld .csv .tsv .json .jsonl .rdfp, also as .gz .xz .zst; - is "
               "TriG",
               [](Script& script, Text path) { addInput(script, path, {}, script.current); }},
              inputAs("trig",
                      "read this format; so do --input-ttl, -turtle, -nq, -n-quads, -nt, -n-triples, -rdf, -csv, -tsv, "
                      "-json, -jsonl, -jsonld and -rdfp"),
              inputAs("ttl"),
              inputAs("turtle"),
              inputAs("nq"),
              inputAs("n-quads"),
              inputAs("nt"),
              inputAs("n-triples"),
              inputAs("rdf"),
              inputAs("csv"),
              inputAs("tsv"),
              inputAs("json"),
              inputAs("jsonl"),
              inputAs("jsonld"),
              inputAs("rdfp"),
              {"input-events", "", "FILE", Data, "read this file by blocks, each added, executed and removed",
               inputWith(UnitKind::Block, "event")},
              {"input-elements", "", "FILE", Data, "the same, by named graphs with the statements about their names",
               inputWith(UnitKind::Element, "event")},
              {"input-messages", "", "FILE", Data, "the same, by RDF messages", inputWith(UnitKind::Message, "event")},
              {"background", "", "FILE", Data, "read this file whole, as knowledge without a time",
               inputWith(UnitKind::Document, "add:execute")},
              inputBy("single", UnitKind::Single, "set the unit to a quad, then read"),
              inputBy("blocks", UnitKind::Block, "set the unit to a block, then read"),
              inputBy("document", UnitKind::Document, "set the unit to the document, then read"),
              {"rdf-input-unit", "", "single|block|document|element|message", Later,
               "the unit of later inputs (default block)",
               [](Script& script, Text unit) {
                 script.current.unit =
                     static_cast<UnitKind>(value::choice(unit, {"single", "block", "document", "element", "message"}));
                 script.current.isUnitChosen = true;
               }},
              {"rdf-operations", "", "A:B", Later, "the policy for each unit (default add:execute)",
               [](Script& script, Text list) { script.current.policy = Policy::parse(list); }},
              {"allow-rule-instance-removal", "", "BOOL", Stream,
               "withdraw a queued instance whose solution is gone (default true)",
               [](Script& script, Text flag) { script.current.withdraws = value::boolean(flag); }},
              {"graph", "g", "IRI", Later, "where later inputs' default graph goes; `default` resets it",
               [](Script& script, Text name) {
                 script.current.graph = name == "default" || name == "DEFAULT" ? "" : value::iri(name);
               }},
              {"blank-scope", "", "input|unit", Stream, "how far a blank node's label holds (default input)",
               [](Script& script, Text scope) {
                 script.current.scopesBlanksToUnit = value::choice(scope, {"input", "unit"}) == 1;
               }},
              {"on-error", "", "stop|skip", Stream, "what to do after a malformed unit (default stop)",
               [](Script& script, Text action) {
                 script.current.skipsErrors = value::choice(action, {"stop", "skip"}) == 1;
               }},
              {"noexecute", "", "", Later, "later inputs wait for -e or the end, and then take turns, a unit each",
               [](Script& script, Text) { script.current.defersInputs = true; }},
              {"merge", "", "", Later, "the same, but they are merged in the order of their times",
               [](Script& script, Text) { script.current.defersInputs = script.current.mergesInputs = true; }},
              {"execute", "e", "", Turn, "read the inputs that wait, and fire what is queued",
               [](Script& script, Text) {
                 script.actions.push_back({Kind::Execute, {}, script.current});
               }},
          }};
}

OptionGroup timeOptions() {
  return {
      "Time",
      {
          {"time-property", "", "IRI", Stream, "the property that gives a unit's time; repeatable",
           [](Script& script, Text name) { script.current.timeProperties.push_back(value::iri(name)); }},
          {"time-unit", "", "s|ms|us|ns", Stream, "what a time that is a number counts (default s)",
           [](Script& script, Text unit) {
             script.current.timeUnit = kTimeUnits.at(value::choice(unit, {"s", "ms", "us", "ns"})).length;
           }},
          {"channel", "", "IRI", Later, "put the events of later inputs on this channel too; `none` resets it",
           [](Script& script, Text name) {
             script.current.channel = name == "none" ? std::nullopt : std::optional(value::iri(name));
           }},
          timed({"ttl", "", "[CLASS=]DURATION", Stream, "remove a unit this long after its time; repeatable", setTtl}),
          timed({"latest-by", "", "IRI", Stream,
                 "a unit takes the place of the last one with the same value of this property; repeatable",
                 [](Script& script, Text name) { script.current.latestBy.push_back(value::iri(name)); }}),
          timed({"lateness", "", "DURATION", Stream, "hold units back this long, and release them in order of time",
                 [](Script& script, Text length) { script.current.lateness = value::duration(length); }}),
          timed({"late-output", "", "FILE", Run, "copy late units to this file",
                 [](Script& script, Text path) { script.outputs.late = script.current.locate(path); }}),
          timed({"max-jump", "", "DURATION", Stream, "take a unit further ahead than this for malformed",
                 [](Script& script, Text length) { script.current.maxJump = value::duration(length); }}),
          timed({"hold-jump", "", "DURATION", Stream,
                 "take a unit further ahead than this as late, unless the stream follows",
                 [](Script& script, Text length) { script.current.holdJump = value::duration(length); }}),
          timed({"replay", "", "FACTOR", Stream, "take a recorded stream at this multiple of its own speed",
                 [](Script& script, Text factor) { script.current.replay = value::factor(factor); }}),
          timed({"advance-to", "", "TIME", Turn, "move the clock forward",
                 [](Script& script, Text time) {
                   script.actions.push_back(
                       {Kind::Advance, time, script.current, {}, value::instant(time, script.current.timeUnit)});
                 }}),
          timed({"clock", "", "event|wall", Run, "what moves the clock (default event)",
                 [](Script& script, Text kind) {
                   script.settings.followsWall = value::choice(kind, {"event", "wall"}) == 1;
                 }}),
      }};
}

}  // namespace weir::engine
