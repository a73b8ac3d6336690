#include "engine/ruleset/rule_file.hpp"

#include <fmt/core.h>

#include "engine/base/prefetch.hpp"
#include "engine/plan/translator.hpp"

namespace weir::engine {
namespace {

bool isTimed(const ast::Rule& rule) {
  return !rule.dataset.windows.empty() || countEventPatterns(rule.query) > 0 || readsClock(rule) ||
         !rule.annotations.hold.isNone();
}

void prefetchLevel(const ast::Pattern& pattern, std::size_t depth) {
  if (depth > 0) {
    for (const ast::Pattern& part : pattern.parts) prefetchLevel(part, depth - 1);
    if (depth == 1 && pattern.expression) prefetchItems(pattern.expression->arguments);
    return;
  }
  prefetchItems(pattern.parts);
  prefetchItems(pattern.triples);
  if (pattern.expression) prefetchBytes(pattern.expression.get(), sizeof(ast::Expression));
}

}  // namespace

RuleInfo RuleInfo::of(const ast::Rule& rule) {
  RuleInfo info{rule.annotations.name,
                {},
                {},
                rule.form == ast::Rule::Form::Select,
                rule.form == ast::Rule::Form::Ask,
                rule.form == ast::Rule::Form::Describe || rule.constructs};
  if (rule.form == ast::Rule::Form::Describe) {
    info.variables = {"subject", "predicate", "object"};
  } else if (!info.asks) {
    ast::Variables projected;
    ast::addProjected(rule.query, projected);
    info.variables.assign(projected.names().begin(), projected.names().end());
  }
  return info;
}

RuleFile RuleFile::parse(std::string text, std::string name, const parser::Options& options,
                         parser::Language language) {
  RuleFile file{
      std::make_shared<parser::SourceText>(parser::SourceText{options.name, std::move(text)}), {}, std::move(name)};
  parser::RuleParser parser(*file.source, options, language);
  while (parser.next(file.rules.emplace_back())) file.mayUseTime = file.mayUseTime || isTimed(file.rules.back());
  file.rules.pop_back();
  for (std::size_t place = 0; place < file.rules.size(); ++place) {
    if (std::string& own = file.rules[place].annotations.name; own.empty()) own = file.defaultNameAt(place);
  }
  file.base = parser.base();
  file.firstBase = options.base;
  file.prefixes = parser.prefixes();
  file.warnings = parser.warnings();
  file.instans = options.instans;
  return file;
}

std::string RuleFile::defaultNameAt(std::size_t place) const {
  return rules.size() == 1 ? name : fmt::format("{}-{}", name, place + 1);
}

void RuleFile::prefetchAfter(std::size_t place) const {
  constexpr std::size_t kLevels = 4;
  if (place + kLevels + 1 >= rules.size()) return;
  prefetchBytes(&rules[place + kLevels + 1], sizeof(ast::Rule));
  prefetchItems(rules[place + kLevels].query.projection);
  for (std::size_t depth = 0; depth < kLevels; ++depth)
    prefetchLevel(rules[place + kLevels - depth].query.where, depth);
}

bool readsClock(const ast::Rule& rule) {
  const auto isClock = [](const ast::Term& term) { return term.text == std::string_view("urn:weir:clock"); };
  bool reads = isClock(rule.with) || std::any_of(rule.dataset.defaults.begin(), rule.dataset.defaults.end(), isClock);
  ast::forEachPattern(rule.query, [&](const ast::Pattern& pattern) { reads = reads || isClock(pattern.term); });
  return reads;
}

bool RuleFile::usesTime() const { return mayUseTime && std::ranges::any_of(rules, isTimed); }

}  // namespace weir::engine
