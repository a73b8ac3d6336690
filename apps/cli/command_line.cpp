#include "apps/cli/command_line.hpp"

#include <fmt/core.h>

#include <sstream>

#include <array>
#include "apps/cli/help.hpp"
#include "apps/cli/options.hpp"
#include "apps/cli/validation.hpp"
#include "engine/core/libraries.hpp"
#include "parser/spelling.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

constexpr std::string_view kOwnTests = "that runs INSTANS's own tests; scripts/test runs weir's";
constexpr auto kRefusedFromInstans = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"system", "weir runs no other programs, so run that one from your shell"},
     {"pause", "weir keeps standard input for data, so stop the process from your shell or debugger"},
     {"run-sparql-conformance-tests", kOwnTests},
     {"run-suite-collection-name", kOwnTests}});

struct Item {
  const Option* option;
  std::string value;
  std::string place;  ///< "FILE:LINE: " in a file of options
};

template <class Test>
const Option* findOption(const Test& test) {
  for (const OptionGroup& group : optionGroups()) {
    const auto found = std::find_if(group.options.begin(), group.options.end(), test);
    if (found != group.options.end()) return &*found;
  }
  return nullptr;
}

const Option& optionNamed(std::string_view name, const std::string& place) {
  const Option* option = findOption([&](const Option& candidate) {
    return candidate.name == name || (name.size() == 1 && candidate.letters.find(name[0]) != std::string::npos);
  });
  if (option != nullptr) return *option;
  const Option* meant = findOption([&](const Option& candidate) { return parser::isCloseTo(name, candidate.name); });
  std::string advice = meant != nullptr ? fmt::format("did you mean --{}?", meant->name) : "weir --help lists them";
  for (const auto& [refused, reason] : kRefusedFromInstans) {
    if (name == refused) advice = reason;
  }
  throw UsageError(fmt::format("{}there is no option {}{}; {}", place, name.size() == 1 ? "-" : "--",
                               parser::excerpt(name), advice));
}

class OptionCollector {
 public:
  explicit OptionCollector(const ActionOptions& options) { where_.directory = options.directory; }

  void addArguments(std::span<const std::string> arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& word = arguments[i];
      if (word.size() < 2 || word[0] != '-') {
        throw UsageError(fmt::format("\"{}\" is no option; rules go after -r, and data after -i or --input-events",
                                     parser::excerpt(word)));
      }
      const bool isLong = word[1] == '-';
      const std::size_t end = isLong ? word.find('=') : 2;
      const Option& option = optionNamed(isLong ? word.substr(2, end - 2) : word.substr(1, 1), {});
      std::optional<std::string> value;
      if (end < word.size()) value = word.substr(word[end] == '=' ? end + 1 : end);
      const bool hasNext = i + 1 < arguments.size() && (arguments[i + 1].size() < 2 || arguments[i + 1][0] != '-');
      if (!value && !option.value.empty() && hasNext) value = arguments[++i];
      add(option, value, {});
    }
  }

  std::vector<Item> items;

 private:
  void add(const Option& option, std::optional<std::string> value, const std::string& place) {
    if (!value && option.value == "BOOL") value = "true";
    const bool lacksValue = !value || (value->empty() && option.value != "A,B");
    if (option.value.empty() ? value.has_value() : lacksValue) {
      throw UsageError(fmt::format("{}--{} takes {}", place, option.name,
                                   option.value.empty() ? "no value" : "a value: " + option.value));
    }
    if (option.name == "directory") where_.directory = pathOfFileIri(*value).value_or(*value);
    option.apply ? items.push_back({&option, value.value_or(""), place}) : addFile(where_.locate(*value));
  }

  void addFile(const std::string& path) {
    constexpr int kDeepest = 16;
    if (++depth_ > kDeepest) throw UsageError(fmt::format("{}: files of options include each other", path));
    std::istringstream lines;
    try {
      std::string text = parser::readRuleText(openFile(path), {displayName(path)});
      if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
      lines.str(text);
    } catch (const Error& error) {
      throw UsageError(error.what());
    }
    std::size_t number = 0;
    for (std::string line; std::getline(lines, line);) {
      const std::string place = fmt::format("{}:{}: ", displayName(path), ++number);
      std::string_view text = parser::trimmed(line);
      if (text.empty() || text[0] == '#') continue;
      text.remove_prefix(std::min(text.find_first_not_of('-'), text.size()));
      const std::size_t end = std::min(text.find_first_of("= \t"), text.size());
      std::string_view value = parser::trimmed(text.substr(end));
      if (value.starts_with('=')) value = parser::trimmed(value.substr(1));
      add(optionNamed(text.substr(0, end), place), end < text.size() ? std::optional<std::string>(value) : std::nullopt,
          place);
    }
    --depth_;
  }

  ActionOptions where_;
  int depth_ = 0;
};

void takeTestArguments(std::span<const std::string> arguments, Script& script) {
  script.command = Script::Subcommand::Test;
  for (const std::string& word : arguments) {
    if (word == "--record") {
      script.tests.records = true;
    } else if (word.starts_with('-')) {
      throw UsageError("weir test takes only --record and folders; a case's own options go in its file args");
    } else {
      script.tests.paths.push_back(word);
    }
  }
  if (script.tests.paths.empty()) script.tests.paths.emplace_back(".");
}

/// Handles a first word that is not an option, and returns how many arguments that has taken.
std::size_t takeCommand(std::span<const std::string> arguments, Script& script) {
  const std::string first = arguments.empty() ? "" : arguments[0];
  using enum Script::Subcommand;
  const std::map<std::string, Script::Subcommand> commands{{"check", Check},     {"explain", Explain},
                                                           {"serve", Serve},     {"publish", Publish},
                                                           {"compose", Compose}, {"validate", Validate}};
  if (commands.contains(first)) {
    script.command = commands.at(first);
    return 1;
  }
  if (first == "test") {
    if (std::ranges::find(arguments, "--help") != arguments.end()) return 1;
    takeTestArguments(arguments.subspan(1), script);
    return arguments.size();
  }
  if (first != "entailment" && first != "rules" && first != "help") return 0;
  const std::string topic = arguments.size() > 1 ? arguments[1] : "";
  if (arguments.size() > 2) throw UsageError(fmt::format("weir {} takes at most one name", first));
  script.command = Script::Subcommand::Print;
  if (first != "help" && topic != "--help") {
    const EmbeddedFiles libraries = first == "rules" ? ruleLibraries() : entailmentLibraries();
    script.text = topic.empty() ? listLibraries(libraries) : std::string(libraryNamed(libraries, topic));
  } else if (topic == "man" || topic == "bash") {
    script.text = topic == "man" ? manualPage() : bashCompletion();
  } else {
    script.text = helpText();
  }
  return arguments.size();
}

/// Options about streams that come after the last input are for all inputs.
void bringForward(std::vector<Item>& items, Script& script) {
  const auto isInput = [](const Item& item) { return item.option->scope == Option::Scope::Data; };
  const auto tail = std::find_if(items.rbegin(), items.rend(), isInput).base();
  if (tail == items.begin()) return;
  // For a server, what comes last is for the events that are posted to it.
  const auto end = script.command == Script::Subcommand::Serve ? tail : items.end();
  for (auto at = end; at != tail && at[-1].option->scope != Option::Scope::Turn; --at) {
    if (at[-1].option->scope != Option::Scope::Later || at[-1].option->name == "directory") continue;
    script.warnings.push_back(
        fmt::format("warning: --{} has no effect, because it holds only for what comes after it", at[-1].option->name));
  }
  const auto moved = std::stable_partition(
      tail, items.end(), [](const Item& item) { return item.option->scope == Option::Scope::Stream; });
  std::rotate(items.begin(), tail, moved);
}

}  // namespace

Script parseCommandLine(std::span<const std::string> arguments, Script start) {
  Script script = std::move(start);
  OptionCollector collector(script.current);
  collector.addArguments(arguments.subspan(takeCommand(arguments, script)));
  bringForward(collector.items, script);
  for (const auto& [option, value, place] : collector.items) {
    try {
      option->apply(script, value);
    } catch (const Error& error) {
      throw UsageError(fmt::format("{}--{}: {}", place, option->name, error.what()));
    }
  }
  const auto readsStandardInput = [](const Action& action) {
    return action.kind <= Action::Kind::Input && action.value == "-";
  };
  if (std::count_if(script.actions.begin(), script.actions.end(), readsStandardInput) > 1) {
    throw UsageError("standard input can be read only once");
  }
  settleValidation(script);
  settleDistribution(script);
  checkComposition(script);
  return script;
}

}  // namespace weir::engine
