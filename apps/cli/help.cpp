#include "apps/cli/help.hpp"

#include <fmt/core.h>

#include <sstream>

#include "apps/cli/options.hpp"
#include "engine/core/libraries.hpp"

namespace weir::engine {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kForms{{
    {"weir OPTION...", "run rules over inputs"},
    {"weir check OPTION...", "only parse and validate the rules, queries and inputs"},
    {"weir explain OPTION...", "print the network that the rules compile to"},
    {"weir validate OPTION...", "validate the inputs against --shapes, and write the report"},
    {"weir test [--record] DIR...", "run the cases in these folders, and compare or record their results"},
    {"weir serve OPTION...", "take rules, events and queries over HTTP"},
    {"weir publish OPTION...", "send inputs and rules to the workers on a NATS subject or an MQTT topic"},
    {"weir compose OPTION...", "find the event services for a request, and write its plan and its rules"},
    {"weir entailment [NAME]", "list the entailment libraries, or print one"},
    {"weir rules [NAME]", "list the rule libraries, or print one"},
}};
constexpr std::string_view kExample = "weir -r rules.rq --input-events=events.trig";
constexpr std::string_view kAbout =
    "weir runs networks of standing SPARQL rules over streams of RDF events. Loading and input options take effect "
    "from left to right; the others hold for the whole run. A FILE of - is standard input or output.";
constexpr std::string_view kStatus =
    "The exit status is 0 when done, 1 for bad data or rules or a failure at run time, and 2 for a bad command line.";

std::string wrapped(std::string_view text, std::size_t indent) {
  constexpr std::size_t kWidth = 100;
  std::string out;
  std::size_t column = indent;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word; column += word.size()) {
    if (column + 1 + word.size() > kWidth) {
      out.append("\n").append(column = indent, ' ');
    } else if (!out.empty()) {
      out += ' ';
      ++column;
    }
    out += word;
  }
  return out + "\n";
}

std::string entry(std::string_view term, std::string_view meaning) {
  constexpr std::size_t kIndent = 32;
  const std::string gap =
      term.size() + 3 < kIndent ? std::string(kIndent - term.size() - 2, ' ') : "\n" + std::string(kIndent, ' ');
  return fmt::format("  {}{}{}", term, gap, wrapped(meaning, kIndent));
}

std::string synopsisOf(const Option& option) {
  std::string text;
  for (const char letter : option.letters) text += fmt::format("-{}, ", letter);
  return text + "--" + option.name + (option.value.empty() ? "" : "=" + option.value);
}

std::string roff(std::string_view text) {
  std::string out = "\\&";
  for (const char c : text) out += c == '-' ? "\\-" : std::string(1, c);
  return out;
}

/// The words that complete an option's value, if they are not file names.
std::string choicesOf(const Option& option) {
  std::string words = option.value == "BOOL" ? "true|false" : option.value;
  if (option.name == "entailment") {
    words.clear();
    for (const auto& library : entailmentLibraries()) words.append(library.first).append("|");
  }
  if (words.find('|') == std::string::npos && option.name != "compat") return {};
  std::replace(words.begin(), words.end(), '|', ' ');
  return words;
}

}  // namespace

std::string versionText() { return "weir " WEIR_VERSION "\n"; }

std::string helpText() {
  std::string out = fmt::format("{}\nFor example: {}\n\nUsage\n", wrapped(kAbout, 0), kExample);
  for (const auto& [form, meaning] : kForms) out += entry(form, meaning);
  for (const OptionGroup& group : optionGroups()) {
    out += fmt::format("\n{}\n", group.title);
    for (const Option& option : group.options) out += option.help.empty() ? "" : entry(synopsisOf(option), option.help);
  }
  return out + "\n" + wrapped(kStatus, 0);
}

std::string manualPage() {
  std::string out =
      ".TH WEIR 1 \"\" \"weir " WEIR_VERSION "\"\n.SH NAME\nweir \\- a continuous SPARQL rule engine\n.SH SYNOPSIS\n";
  for (const auto& [form, meaning] : kForms) out += fmt::format(".TP\n.B {}\n{}\n", roff(form), roff(meaning));
  out += fmt::format(".SH DESCRIPTION\n{}\n.SH OPTIONS\n", roff(kAbout));
  for (const OptionGroup& group : optionGroups()) {
    out += fmt::format(".SS {}\n", group.title);
    for (const Option& option : group.options) {
      if (!option.help.empty()) out += fmt::format(".TP\n.B {}\n{}\n", roff(synopsisOf(option)), roff(option.help));
    }
  }
  return out + fmt::format(".SH EXIT STATUS\n{}\n.SH EXAMPLE\n{}\n.SH SEE ALSO\nThe manual in share/doc/weir.\n",
                           kStatus, roff(kExample));
}

std::string bashCompletion() {
  std::string names;
  std::string cases;
  for (const OptionGroup& group : optionGroups()) {
    for (const Option& option : group.options) {
      names += " --" + option.name;
      const std::string choices = choicesOf(option);
      const std::string letter = option.letters.empty() ? "" : "|-" + option.letters.substr(0, 1);
      if (!choices.empty()) cases += fmt::format("    --{}{}) words=\"{}\" ;;\n", option.name, letter, choices);
    }
  }
  return fmt::format(R"(_weir() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} words=
  [[ $word == = ]] && word=
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD-2]}}
  ((COMP_CWORD == 1)) && words="check explain test serve publish compose entailment rules"
  case $before in
{}  esac
  [[ $word == -* ]] && words="{}"
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _weir weir
)",
                     cases, names);
}

}  // namespace weir::engine
