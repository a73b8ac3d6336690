#include <algorithm>
#include "apps/cli/help.hpp"
#include "apps/cli/options.hpp"
#include "apps/common/option_values.hpp"

#include <fmt/format.h>

namespace weir::engine {
namespace {

using enum Option::Scope;
using Text = const std::string&;
using Kind = Action::Kind;

/// `format` is the one that the option names, if any.
std::string outputPath(const Script& script, Text path, Text format = {}) {
  if (hasSink(path)) {
    outputAddress(path);
    // Released command lines may have either of these with NATS.
    if (path.starts_with("nats")) return path;
    if (path.find("{rule}") != std::string::npos) throw Error("{rule} is for files; each message names its rule");
    if (!format.empty() && format != "trig")
      throw Error("a broker or a webhook gets a format of its own; use the option without -" + format);
    return path;
  }
  if (hasCompressionSuffix(path)) throw Error("output is not compressed; write to - and pipe it into gzip, xz or zstd");
  return script.current.locate(path);
}

/// `variant` is a format, "append" or nothing.
Option rowOutput(const std::string& kind, const std::string& variant, std::string help = {}) {
  return {kind + "-output" + (variant.empty() ? "" : "-" + variant),
          "",
          "FILE",
          Run,
          std::move(help),
          [=](Script& script, Text path) {
            // g++ 12 fills in only part of a braced list that is assigned to a conditional expression.
            auto& target = kind == "ask" ? script.outputs.ask : script.outputs.select;
            target = {outputPath(script, path, variant), rowFormatNamed(variant), variant == "append"};
          }};
}

std::string graphPath(const Script& script, Text path) {
  const std::optional<GraphFormat> format = hasSink(path) ? std::nullopt : inputFormatNamed(suffixOf(path));
  if (format == GraphFormat::RdfXml) throw Error("RDF/XML is only read; write .trig, .ttl, .nq, .nt or .jsonld");
  if (format == GraphFormat::Patch)
    throw Error("only --patch-output writes RDF Patch; write .trig, .ttl, .nq, .nt or .jsonld");
  return outputPath(script, path);
}

Option graphOutput(const std::string& variant, std::string help = {}) {
  return {"construct-output" + (variant.empty() ? "" : "-" + variant),
          "",
          "FILE",
          Run,
          std::move(help),
          [=](Script& script, Text path) {
            const std::optional<GraphFormat> format = graphFormatNamed(variant);
            script.outputs.construct = {format ? outputPath(script, path, variant) : graphPath(script, path), format,
                                        variant == "append"};
          }};
}

Option::Apply setPath(std::string Script::*member) {
  return [member](Script& script, Text path) { script.*member = script.current.locate(path); };
}

Option::Apply printing(std::string (*text)()) {
  return [text](Script& script, Text) {
    script.command = Script::Subcommand::Print;
    script.text = text();
  };
}

void traceSituations(Script& script, Text list) {
  std::string situations = list;
  std::replace(situations.begin(), situations.end(), ':', ',');
  for (const std::string& situation : value::list(situations)) {
    const bool isOfQuads = value::choice(situation, {"triples", "token", "parser", "parse-operations", "phases"}) < 2;
    script.reports.add(isOfQuads ? "rete-add" : "rdf-operations");
  }
}

void choosePass(Script& script, Text name) {
  const std::vector<std::string_view> names = passNames();
  if (name != "all" && std::count(names.begin(), names.end(), name) == 0)
    throw Error(
        fmt::format("there is no pass \"{}\"; there are: {}, and all", parser::excerpt(name), fmt::join(names, ", ")));
  if (script.command != Script::Subcommand::Explain) throw Error("this is for weir explain");
  script.explainedPass = name;
}

Option::Apply asking(Kind kind) {
  return [kind](Script& script, Text question) { script.actions.push_back({kind, question, script.current}); };
}

}  // namespace

OptionGroup outputOptions() {
  return {
      "Output",
      {
          rowOutput("select", "",
                    "where rows go (default -); the format follows the suffix, and {rule} gives a file for each rule"),
          rowOutput("select", "csv",
                    "the same, as CSV; --select-output-srx writes XML, --select-output-ttl a result set in Turtle, and "
                    "--select-output-append appends"),
          rowOutput("select", "srx"),
          rowOutput("select", "ttl"),
          rowOutput("select", "append"),
          rowOutput("ask", "", "where the answers of ASK go; --ask-output-srx writes XML, and --ask-output-ttl Turtle"),
          rowOutput("ask", "srx"),
          rowOutput("ask", "ttl"),
          graphOutput("", "where CONSTRUCT and DESCRIBE go"),
          graphOutput("trig",
                      "the same, in this format; so do --construct-output-ttl, -turtle, -nq, -n-quads, -nt, "
                      "-n-triples and -jsonld; -append appends"),
          graphOutput("ttl"),
          graphOutput("turtle"),
          graphOutput("nq"),
          graphOutput("n-quads"),
          graphOutput("nt"),
          graphOutput("n-triples"),
          graphOutput("jsonld"),
          graphOutput("append"),
          {"patch-output", "", "FILE", Run, "write each change of the store as a transaction of RDF Patch",
           [](Script& script, Text path) { script.outputs.patch = outputPath(script, path); }},
          {"select-format", "", "csv|tsv|json|jsonl|xml|table|excel|ttl", Run, "where no suffix tells (default csv)",
           [](Script& script, Text name) {
             script.outputs.selectFormat = static_cast<RowFormat>(
                 value::choice(name, {"csv", "tsv", "json", "jsonl", "xml", "table", "excel", "ttl"}));
           }},
          {"construct-format", "", "trig|ttl|nq|nt|jsonld", Run, "where no suffix tells (default trig)",
           [](Script& script, Text name) {
             using enum GraphFormat;
             constexpr std::array kFormats{TriG, Turtle, NQuads, NTriples, JsonLd};
             script.outputs.constructFormat = kFormats.at(value::choice(name, {"trig", "ttl", "nq", "nt", "jsonld"}));
           }},
          {"changes", "", "", Run, "SELECT rules also report the rows that stop holding",
           [](Script& script, Text) { script.settings.reportsChanges = true; }},
          {"result-time", "", "", Run, "give each row and answer of a rule the clock at its firing",
           [](Script& script, Text) { script.settings.reportsTimes = script.settings.usesTime = true; }},
          {"dump", "", "FILE", Turn, "write the store as it is now",
           [](Script& script, Text path) {
             script.actions.push_back({Kind::Dump, graphPath(script, path), script.current});
           }},
          {"prefix-encoding", "", "BOOL", Run, "shorten IRIs with the prefixes of the rules and inputs (default false)",
           [](Script& script, Text flag) { script.outputs.usesPrefixes = value::boolean(flag); }},
          {"print-prefix-encodings", "", "BOOL", Run, "declare those prefixes in TriG and Turtle (default true)",
           [](Script& script, Text flag) { script.outputs.declaresPrefixes = value::boolean(flag); }},
      }};
}

OptionGroup inspectionOptions() {
  return {"Looking inside",
          {
              {"why", "", "'S P O [G]'", Turn,
               "print a proof of a derived quad, or of each that fits if some terms are ?variables", asking(Kind::Why)},
              {"why-not", "", "RULE", Turn, "print where a rule's matches run out", asking(Kind::WhyNot)},
              {"rete-html", "", "FILE", Run, "write a page with the channels and the network, at the end",
               setPath(&Script::pagePath)},
              {"format", "", "text|dot|table", Run,
               "how `weir explain` prints the plan (default text); table is for `weir validate`",
               [](Script& script, Text name) {
                 const std::size_t format = value::choice(name, {"text", "dot", "table"});
                 script.explainsInDot = format == 1;
                 script.reportsInTable = format == 2;
               }},
              {"pass", "", "NAME|all", Run,
               "have `weir explain` print the plan as it is after this pass of the planner", choosePass},
              {"stats", "", "", Run, "print firings, time, memory and rows examined by rule, at the end",
               [](Script& script, Text) { script.showsStatistics = true; }},
              {"report", "", "KINDS", Run,
               "trace select, construct, modify, rete-add, rete-remove, queue, rdf-operations, execute or all; memoryN "
               "and memoriesN give sizes every N units",
               [](Script& script, Text kinds) { script.reports.add(kinds); }},
              {"verbose", "", "SITUATIONS", Run,
               "as in INSTANS: triples and token trace the quads that are read; parser, parse-operations and phases "
               "the operations",
               traceSituations},
              {"report-sizes-file", "", "FILE", Run, "write the sizes as CSV", setPath(&Script::sizesPath)},
              {"time", "", "FILE", Run, "write when each file was done", setPath(&Script::timePath)},
              {"progress", "", "BOOL", Run, "show a progress line on a terminal (default true)",
               [](Script& script, Text flag) { script.showsProgress = value::boolean(flag); }},
              {"warn-on-errors", "", "BOOL", Run, "warn when an expression has no value (default false)",
               [](Script& script, Text flag) { script.settings.warnsOfErrors = value::boolean(flag); }},
              {"name", "n", "NAME", Run, "the title of the page and of --time",
               [](Script& script, Text name) { script.name = name; }},
              {"help", "h", "", Run, "print this", printing(helpText)},
              {"version", "v", "", Run, "print the version", printing(versionText)},
          }};
}

OptionGroup limitOptions() {
  constexpr std::uint64_t kDeepest = 10000;
  static constexpr std::uint64_t kLongestTerm = std::uint64_t{1} << 30U;
  return {"Limits",
          {
              {"max-firings", "", "N", Run, "for one unit (default 10 million, and 100 for each quad held)",
               [](Script& script, Text count) { script.settings.maxFirings = value::number(count, 0); }},
              {"max-unit-size", "", "SIZE", Run, "of a block (default 256M)",
               [](Script& script, Text size) { script.settings.limits.unitSize = value::size(size); }},
              {"max-term-size", "", "SIZE", Run, "of a term, read or computed (default 16M, at most 1G)",
               [](Script& script, Text size) {
                 script.settings.limits.termSize = std::min(value::size(size), kLongestTerm);
               }},
              {"max-nesting", "", "N", Run, "in data and rules (default 256)",
               [](Script& script, Text depth) { script.settings.limits.nesting = value::number(depth, 1, kDeepest); }},
              {"max-rule-file-size", "", "SIZE", Run, "of a rule, query or update file (default 64M)",
               [](Script& script, Text size) { script.settings.limits.ruleFileSize = value::size(size); }},
              {"max-regex-steps", "", "N", Run, "for one match (default 10 million)",
               [](Script& script, Text count) { script.settings.regexSteps = value::number(count); }},
              {"max-partial-matches", "", "N", Run, "of one event pattern (default 1 million)",
               [](Script& script, Text count) { script.settings.maxPartialMatches = value::number(count); }},
              {"max-memory", "", "SIZE", Run, "of the process (default: nine tenths of the machine's)",
               [](Script& script, Text size) { script.maxMemory = value::size(size); }},
              {"max-service-size", "", "SIZE", Run, "of a reply to SERVICE (default 64M)",
               [](Script& script, Text size) { script.settings.service.replySize = value::size(size); }},
              {"remote-timeout", "", "DURATION", Run,
               "for a reply to SERVICE or LOAD, or the start of an input (default 30s)",
               [](Script& script, Text length) { script.settings.remote.timeout = value::milliseconds(length); }},
              {"service-cache-size", "", "SIZE", Run, "of the replies that are kept (default 16M)",
               [](Script& script, Text size) { script.settings.service.cacheSize = value::size(size); }},
              {"service-cache-age", "", "DURATION", Run, "how long a reply is kept (default 1m)",
               [](Script& script, Text length) { script.settings.service.cacheAge = value::milliseconds(length); }},
          }};
}

const std::vector<OptionGroup>& optionGroups() {
  static const std::vector<OptionGroup> kGroups{
      loadingOptions(), inputOptions(),   rowOptions(),       timeOptions(),    outputOptions(), inspectionOptions(),
      serverOptions(),  clusterOptions(), connectorOptions(), composeOptions(), limitOptions()};
  return kGroups;
}

}  // namespace weir::engine
