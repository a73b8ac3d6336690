#include "engine/inspect/why_not.hpp"

#include <fmt/core.h>

#include "engine/plan/translator.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

using Kind = ast::Pattern::Kind;
constexpr Count kMostCounted = 1'000'000;

class SolutionCounter final : public RowConsumer {
 public:
  void accept(unsigned /*port*/, const Id* /*row*/, Count count, Rank /*rank*/) override {
    total += count;
    isSatisfied = total >= kMostCounted;
  }

  Count total = 0;
};

/// A WHERE clause cut short after some of its patterns and filters.
class Beginning {
 public:
  Beginning(const ast::Pattern& where, std::size_t steps, const parser::SourceText& source)
      : left_(steps), source_(source) {
    pattern = cut(where);
  }

  /// Whether the clause has as many steps as were asked for.
  bool isComplete() const { return left_ == 0; }

  ast::Pattern pattern;
  std::string last;  ///< the text of the last step
  std::uint64_t offset = 0;

 private:
  std::string textOf(parser::Span span) const {
    std::string text;
    for (const char c : parser::maskCredentials(source_.text.substr(span.offset, span.length))) {
      if (!parser::isSpace(c) || !text.ends_with(' ')) text += parser::isSpace(c) ? ' ' : c;
    }
    return text;
  }
  std::string textOf(const ast::Term& term) const {
    return term.isNone() ? "(path)" : (term.isBlank() ? "[]" : textOf(term.span));
  }
  bool take(std::string text, std::uint64_t at) {
    if (left_ == 0) return false;
    --left_;
    last = std::move(text);
    offset = at;
    return true;
  }

  void add(const ast::Pattern& part, ast::Pattern& group) {
    ast::Pattern kept = part;
    if (part.kind == Kind::Triples) {
      std::erase_if(kept.triples, [&](const ast::Triple& triple) {
        const bool isReifying = triple.object.isTriple() && triple.predicate.span.offset == triple.object.span.offset;
        return !take(isReifying ? textOf(triple.object)
                                : fmt::format("{} {} {}", textOf(triple.subject), textOf(triple.predicate),
                                              textOf(triple.object)),
                     triple.object.span.offset);
      });
    } else if (part.kind == Kind::Group) {
      kept = cut(part);
    } else if (part.kind == Kind::Graph || part.kind == Kind::Window) {
      kept.parts[0] = cut(part.parts[0]);
    } else {
      take(textOf(part.span), part.span.offset);
    }
    group.parts.push_back(std::move(kept));
  }
  ast::Pattern cut(const ast::Pattern& group) {
    ast::Pattern kept;
    for (const bool isFilter : {false, true}) {
      for (const ast::Pattern& part : group.parts) {
        if (left_ > 0 && (part.kind == Kind::Filter) == isFilter) add(part, kept);
      }
    }
    return kept;
  }

  std::size_t left_;
  const parser::SourceText& source_;
};

Count countSolutions(const ast::Rule& rule, const RuleFile& file, Runtime& runtime) {
  Database& database = runtime.database;
  const WindowSet::Windows windows = runtime.timeline.windows.windowsOf(rule, file);
  Surroundings around = runtime.rules.surroundings(rule, file);
  for (const auto& window : windows) around.windows.push_back(window->graph());
  const bool maintained = isMaintained(rule, file);
  Network network(database.store, database.evaluator, database.network.host(),
                  maintained ? Network::Purpose::Inspection : Network::Purpose::OneQuery);
  SolutionCounter counter;
  network.connect(maintained ? planMaintained(rule, around, file.isLibrary) : planRule(rule, around).source, counter,
                  rule.annotations.name);
  network.throwIfFailed();
  return counter.total;
}

std::string counted(Count count) {
  return count >= kMostCounted ? fmt::format("{}+", kMostCounted) : std::to_string(count);
}

/// The events themselves are gone, so only the state of the pattern can tell.
std::string ofEventPattern(const ast::Rule& syntax, const Runtime& runtime) {
  std::size_t partial = 0;
  std::string_view advice =
      "each EVENT sees only its own event, and a variable of two events must have one value in both";
  for (const auto& [serial, node] : runtime.database.network.nodes()) {
    const auto* pattern = dynamic_cast<const PatternNode*>(node);
    if (node->owner != syntax.annotations.name || pattern == nullptr) continue;
    partial += node->size();
    if (pattern->matcher().hasTimeouts() && node->size() > 0) {
      advice = "a timeout needs the clock to pass it (--advance-to)";
    } else if (pattern->matcher().pattern().isTrend && node->size() > 0) {
      advice = "a run is reported when it ends, which without a WINDOW takes a further event";
    }
  }
  if (!runtime.timeline.clock()) advice = "no unit has had a time (--time-property), so there were no events";
  return fmt::format("its event pattern holds {} partial matches; {}\n", partial, advice);
}

}  // namespace

std::string whyNot(const ast::Rule& rule, const RuleFile& file, Runtime& runtime) {
  std::string out = fmt::format("rule \"{}\" ({})\n", rule.annotations.name, file.source->where(rule.span.offset));
  if (countEventPatterns(rule.query) > 0) return out + ofEventPattern(rule, runtime);
  out += fmt::format("{:>9}  after\n", "matches");
  ast::Rule partial = rule;
  partial.query = {};
  for (std::size_t steps = 1;; ++steps) {
    Beginning beginning(rule.query.where, steps, *file.source);
    if (!beginning.isComplete()) break;
    partial.query.where = std::move(beginning.pattern);
    const Count count = countSolutions(partial, file, runtime);
    out += fmt::format("{:>9}  {}\n", counted(count), beginning.last);
    if (count == 0)
      return out + fmt::format("the matches run out at {}: {}\n", file.source->where(beginning.offset), beginning.last);
  }
  const Count count = countSolutions(rule, file, runtime);
  if (count == 0) return out + "the matches run out after the WHERE clause, at HAVING, VALUES, LIMIT or OFFSET\n";
  if (const ast::Term& hold = rule.annotations.hold; !hold.isNone()) {
    return out +
           fmt::format(
               "the rule has {} solutions now; a row fires once, when all its values have stayed the same for {}\n",
               counted(count), hold.text);
  }
  return out + fmt::format("the rule has {} solutions now; one that stays does not fire again\n", counted(count));
}

}  // namespace weir::engine
