#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "engine/rdf/term_writer.hpp"
#include "engine/ruleset/observer.hpp"
#include "parser/sparql/parser.hpp"

namespace weir::engine {

/// Where a rule is written.
struct Origin {
  std::shared_ptr<const parser::SourceText> source;
  parser::Span span;

  std::string_view text() const { return std::string_view(source->text).substr(span.offset, span.length); }
  /// "FILE:LINE:COLUMN: warning: cause".
  std::string warning(std::string_view cause) const { return source->warning(span.offset, cause); }
};

/// A file of rules, a query or an update request, parsed.
struct RuleFile {
  std::shared_ptr<const parser::SourceText> source;
  std::deque<ast::Rule> rules;  ///< each has a name: its own, or `name`, with a number if there are several
  std::string name;
  std::string base;
  std::string firstBase;  ///< before any BASE of its own
  Prefixes prefixes;
  std::vector<std::string> warnings;
  std::shared_ptr<const parser::SourceText> shapes = {};  ///< in Turtle, if the rules have been compiled from those
  std::vector<std::string> skipped = {};                  ///< the names of the rules that have been taken out
  bool instans = false;
  bool isLibrary = false;       ///< loaded with -E
  bool isBuiltIn = false;       ///< weir has written it, so the user gets no warnings about it
  bool ownsWindows = false;     ///< it has seen other events than the rules that have windows like its own
  bool reportsChanges = false;  ///< whatever --changes says
  bool mayUseTime = false;      ///< some rule did as it was parsed, though it may have been taken out since

  /// Throws SyntaxError.
  static RuleFile parse(std::string text, std::string name, const parser::Options& options, parser::Language language);
  /// The name of the rule at this place among `rules`, unless it has an @name.
  std::string defaultNameAt(std::size_t place) const;
  /// For a pass over the rules that has come to this place. The trees of thousands of rules do not fit the cache, so
  /// this starts to load those of the next few, a level deeper for each that is nearer.
  void prefetchAfter(std::size_t place) const;
  bool isUsers() const { return !isLibrary && !isBuiltIn; }
  /// Whether any rule has a window, an event pattern or @for, or reads the clock.
  bool usesTime() const;
};

bool readsClock(const ast::Rule& rule);

}  // namespace weir::engine
