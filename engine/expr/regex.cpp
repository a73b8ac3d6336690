#include "engine/expr/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <limits>

#include "engine/expr/regex_syntax.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

PCRE2_SPTR bytesOf(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

bool isValidReplacement(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (text[at] == '$' && !parser::isDigit(next)) return false;
    if (text[at] != '\\') continue;
    if (next != '\\' && next != '$') return false;
    ++at;
  }
  return true;
}

}  // namespace

struct Regex::Program {
  template <class T>
  using Owner = std::unique_ptr<T, void (*)(T*)>;

  Owner<pcre2_code> code{nullptr, pcre2_code_free};
  Owner<pcre2_match_data> match{nullptr, pcre2_match_data_free};
  Owner<pcre2_match_context> context{pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

Regex::Regex() : program_(std::make_unique<Program>()) {}
Regex::~Regex() = default;

std::unique_ptr<Regex> Regex::compile(std::string_view pattern, std::string_view flags, std::uint64_t steps) {
  if (flags.find_first_not_of("smixq") != std::string_view::npos) return nullptr;
  const auto has = [&](char flag) { return flags.find(flag) != std::string_view::npos; };
  auto regex = std::make_unique<Regex>();
  regex->isLiteral_ = has('q');
  const std::optional<std::string> translated =
      has('q') ? std::string(pattern) : toPcre(pattern, {has('s'), has('m'), has('x')});
  if (!translated) return nullptr;
  const std::uint32_t options =
      PCRE2_UTF | (has('q') ? PCRE2_LITERAL : PCRE2_MATCH_UNSET_BACKREF) | (has('i') ? PCRE2_CASELESS : 0U);
  int error = 0;
  PCRE2_SIZE offset = 0;
  Program& program = *regex->program_;
  program.code.reset(pcre2_compile(bytesOf(*translated), translated->size(), options, &error, &offset, nullptr));
  if (!program.code) return nullptr;
  pcre2_jit_compile(program.code.get(), PCRE2_JIT_COMPLETE);
  program.match.reset(pcre2_match_data_create_from_pattern(program.code.get(), nullptr));
  if (!program.match || !program.context) throw std::bad_alloc();
  pcre2_set_match_limit(program.context.get(), static_cast<std::uint32_t>(std::min<std::uint64_t>(steps, UINT32_MAX)));
  return regex;
}

Regex::Outcome Regex::search(std::string_view text, std::size_t from) const {
  const auto run = [&](std::uint32_t options) {
    return pcre2_match(program_->code.get(), bytesOf(text), text.size(), from, options | PCRE2_NO_UTF_CHECK,
                       program_->match.get(), program_->context.get());
  };
  int result = run(0);
  if (result == PCRE2_ERROR_JIT_STACKLIMIT) result = run(PCRE2_NO_JIT);
  if (result >= 0) return Outcome::Match;
  return result == PCRE2_ERROR_NOMATCH ? Outcome::NoMatch : Outcome::TooManySteps;
}

void Regex::expand(std::string_view text, std::string_view replacement, std::size_t longest, std::string& out) const {
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(program_->match.get());
  const std::size_t groups = pcre2_get_ovector_count(program_->match.get());
  for (std::size_t at = 0; at < replacement.size() && out.size() <= longest;) {
    const char c = replacement[at++];
    if (isLiteral_ || c != '$') {
      out += c == '\\' && !isLiteral_ ? replacement[at++] : c;
      continue;
    }
    std::size_t group = replacement[at++] - '0';
    while (at < replacement.size() && parser::isDigit(replacement[at]) && group * 10 + replacement[at] - '0' < groups) {
      group = group * 10 + replacement[at++] - '0';
    }
    if (group < groups && bounds[2 * group] != PCRE2_UNSET) {
      out += text.substr(bounds[2 * group], bounds[2 * group + 1] - bounds[2 * group]);
    }
  }
}

Regex::Outcome Regex::replace(std::string_view text, std::string_view replacement, std::size_t longest,
                              std::string& out) const {
  if ((!isLiteral_ && !isValidReplacement(replacement)) || search("") != Outcome::NoMatch) return Outcome::NoMatch;
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(program_->match.get());
  std::size_t done = 0;
  while (out.size() <= longest) {
    const Outcome outcome = search(text, done);
    if (outcome == Outcome::TooManySteps) return outcome;
    if (outcome == Outcome::NoMatch || bounds[1] == done) break;
    out += text.substr(done, bounds[0] - done);
    expand(text, replacement, longest, out);
    done = bounds[1];
  }
  out += text.substr(done);
  return Outcome::Match;
}

const Regex* RegexCache::get(std::string_view pattern, std::string_view flags) {
  constexpr std::size_t kMostKept = 2048;
  if (flags.find('/') != std::string_view::npos) return nullptr;
  key_.assign(flags).append("/").append(pattern);
  if (const auto found = compiled_.find(key_); found != compiled_.end()) return found->second.get();
  if (compiled_.size() == kMostKept) compiled_.clear();
  return compiled_.emplace(key_, Regex::compile(pattern, flags, steps_)).first->second.get();
}

}  // namespace weir::engine
