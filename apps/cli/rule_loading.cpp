#include "apps/cli/rule_loading.hpp"

#include <filesystem>

#include "engine/core/libraries.hpp"
#include "engine/io/decompression.hpp"
#include "engine/shapes/compiler.hpp"

namespace weir::engine {
namespace {

bool isHelper(const ast::Rule& rule) {
  return rule.inserts && std::all_of(rule.inserts->begin(), rule.inserts->end(), [](const ast::GraphTemplate& graph) {
           return std::all_of(graph.triples.begin(), graph.triples.end(), [](const ast::Triple& triple) {
             return triple.predicate.text.starts_with("urn:weir:work:");
           });
         });
}

std::optional<std::string_view> builtIn(const Action& action) {
  std::error_code ignored;
  if (action.kind == Action::Kind::Rules ? std::filesystem::is_regular_file(action.value, ignored)
                                         : action.kind != Action::Kind::Library) {
    return {};
  }
  for (const EmbeddedFiles& libraries :
       {entailmentLibraries(), action.kind == Action::Kind::Rules ? ruleLibraries() : EmbeddedFiles{}}) {
    if (libraries.contains(action.value)) return libraries.at(action.value);
  }
  return {};
}

}  // namespace

RuleFile parseRules(const Action& action, Engine& engine) {
  const std::string& location = action.value;
  const std::string name = displayName(location);
  std::string base = fileIriOf(location);
  std::unique_ptr<parser::ByteSource> source;
  const std::optional<std::string_view> text = builtIn(action);
  if (text) {
    source = std::make_unique<parser::StringSource>(*text);
  } else if (isRemote(location)) {
    HttpReply reply = fetch({location, "*/*"}, engine.options().remote, [&engine] { engine.poll(); });
    if (reply.warning) engine.say(*reply.warning);
    base = reply.address;
    source = std::move(reply.body);
  } else {
    source = openFile(location);
  }
  const parser::Options options = engine.fileOptions(name, base, action.options);
  parser::Language language = parser::Language::Rules;
  if (action.kind == Action::Kind::Query) language = parser::Language::Query;
  if (action.kind == Action::Kind::Update) language = parser::Language::Update;
  RuleFile file = RuleFile::parse(parser::readRuleText(decompressed(std::move(source), options.name), options),
                                  location == "-" ? "stdin" : stemOf(name), options, language);
  file.isLibrary = action.kind == Action::Kind::Library;
  file.isBuiltIn = text.has_value();
  return file;
}

RuleFile compileShapes(const Action& action, const std::optional<std::string>& now, Engine& engine) {
  shapes::ShapesGraph graph(action.value == "-" ? "stdin" : stemOf(displayName(action.value)));
  engine.readShapes(action.value, action.options, graph);
  for (const Action& further : action.further) engine.readShapes(further.value, further.options, graph);
  return shapes::compile(graph, now);
}

void chooseRules(RuleFile& file, const ActionOptions& options, std::set<std::string>& names) {
  if (options.skippedRules.empty() && options.onlyRules.empty()) return;
  std::erase_if(file.rules, [&](const ast::Rule& rule) {
    const auto isIn = [&](const std::vector<std::string>& list) {
      return std::count(list.begin(), list.end(), rule.annotations.name) > 0;
    };
    names.insert(rule.annotations.name);
    const bool isSkipped =
        isIn(options.skippedRules) || (!options.onlyRules.empty() && !isIn(options.onlyRules) && !isHelper(rule));
    if (isSkipped) file.skipped.push_back(rule.annotations.name);
    return isSkipped;
  });
}

}  // namespace weir::engine
