#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "parser/iri.hpp"
#include "parser/sparql/grammar.hpp"
#include "parser/unicode.hpp"

// Windows and stream operators, as RSP-QL, C-SPARQL and CQELS spell them.
namespace weir::parser {
namespace {

using ast::Window;

/// The words that may follow the number of a duration, and the suffix that each stands for.
constexpr auto kTimeUnits = std::to_array<std::pair<std::string_view, std::string_view>>({{"MS", "ms"},
                                                                                          {"MSEC", "ms"},
                                                                                          {"S", "s"},
                                                                                          {"SEC", "s"},
                                                                                          {"SECOND", "s"},
                                                                                          {"SECONDS", "s"},
                                                                                          {"M", "m"},
                                                                                          {"MIN", "m"},
                                                                                          {"MINUTE", "m"},
                                                                                          {"MINUTES", "m"},
                                                                                          {"H", "h"},
                                                                                          {"HOUR", "h"},
                                                                                          {"HOURS", "h"},
                                                                                          {"D", "d"},
                                                                                          {"DAY", "d"},
                                                                                          {"DAYS", "d"}});

std::string_view suffixOfUnit(std::string_view word) {
  const auto* found = std::find_if(kTimeUnits.begin(), kTimeUnits.end(),
                                   [&](const auto& unit) { return equalsIgnoringCase(unit.first, word); });
  return found == kTimeUnits.end() ? "" : found->second;
}

bool areAlike(const Window& a, const Window& b) {
  return a.channel.text == b.channel.text && a.measure == b.measure && a.extent == b.extent &&
         a.range.text == b.range.text && a.lag.text == b.lag.text && a.step.text == b.step.text &&
         a.key.text == b.key.text;
}

}  // namespace

void Grammar::needRules(Span span, std::string_view what) const {
  if (language_ != Language::Rules) {
    in_.fail(span, fmt::format("{} is not standard SPARQL, and works only in a standing rule", what),
             "load the file with -r");
  }
}

void Grammar::registerClause(ast::Rule& rule) {
  if (!in_.is("REGISTER")) return;
  needRules(in_.token().span, "REGISTER");
  in_.next();
  if (in_.is("QUERY") || in_.is("STREAM")) {
    in_.nextLabel();
  } else if (!streamOperator()) {
    in_.expected("RSTREAM, ISTREAM or DSTREAM");
  }
  std::string name(in_.written());
  if (at(Token::Kind::Word)) {
    in_.next();
  } else {
    name = iri().text;
    name = std::string(localNameOf(name));
  }
  if (rule.annotations.name.empty()) rule.annotations.name = name;
  if (in_.accept("COMPUTED")) {
    if (!in_.is("EVERY")) in_.expected("EVERY");
    streamClauses_.period = windowSize();
  }
  if (in_.is("UNDER")) in_.expected("AS", "an entailment regime holds for all rules: choose it with -E");
  in_.expect("AS");
  in_.prologue();
}

bool Grammar::streamOperator() {
  using Stream = ast::Rule::Stream;
  constexpr std::array<std::pair<std::string_view, Stream>, 3> kOperators{
      {{"RSTREAM", Stream::All}, {"ISTREAM", Stream::Inserted}, {"DSTREAM", Stream::Deleted}}};
  for (const auto& [word, stream] : kOperators) {
    if (!in_.is(word)) continue;
    needRules(in_.token().span, word);
    if (streamClauses_.stream.value_or(stream) != stream)
      in_.fail(in_.token().span, "REGISTER has named another stream operator", "leave out one of the two");
    streamClauses_.stream = stream;
    in_.nextLabel();
    return true;
  }
  return false;
}

void Grammar::datasetClauses(std::string_view keyword, ast::Dataset& dataset) {
  while (in_.accept(keyword)) {
    const bool isNamed = in_.accept("NAMED");
    if (isNamed && in_.is("WINDOW")) {
      dataset.windows.push_back(namedWindow());
    } else if (in_.is("STREAM")) {
      needRules(in_.token().span, "a window");
      in_.next();
      Window& window = dataset.windows.emplace_back();
      window.access = isNamed ? Window::Access::Graph : Window::Access::Merged;
      window.channel = iri();
      if (isNamed) window.name = window.channel;
      windowSpecification(window);
    } else {
      if (language_ == Language::Rules) in_.accept("GRAPH");
      (isNamed ? dataset.named : dataset.defaults).push_back(iri());
    }
  }
}

void Grammar::subqueryWindows() {
  while (language_ == Language::Rules && in_.accept("FROM")) {
    if (!in_.accept("NAMED") || !in_.is("WINDOW"))
      in_.expected("NAMED WINDOW", "a subquery may declare windows, but only the outermost query chooses graphs");
    streamClauses_.windows.push_back(namedWindow());
  }
}

/// `WINDOW :w ON :s [...]`, or `WINDOW ON STREAM :s [...] AS :w`.
Window Grammar::namedWindow() {
  needRules(in_.token().span, "a window");
  in_.nextLabel();
  Window window;
  if (!in_.is("ON")) window.name = iri();
  in_.expect("ON");
  in_.accept("STREAM");
  window.channel = iri();
  windowSpecification(window);
  if (window.name.isNone()) {
    if (!in_.is("AS")) in_.expected("AS and the window's name");
    in_.nextLabel();
    window.name = iri();
  }
  return window;
}

/// Passes the token, and reads the count or duration after it.
ast::Term Grammar::windowSize() {
  const std::uint64_t start = in_.bareWord().offset;
  std::string text(in_.slice(in_.since(start)));
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  if (digits == 0) {
    std::transform(text.begin(), text.end(), text.begin(), toUpper);
  } else if (digits == text.size() && at(Token::Kind::Word) && !suffixOfUnit(in_.token().text).empty()) {
    text += suffixOfUnit(in_.take());
  } else if (const std::string_view suffix = suffixOfUnit(text.substr(digits)); !suffix.empty()) {
    text.replace(digits, std::string::npos, suffix);
  }
  return {ast::Term::Kind::String, std::move(text), in_.since(start)};
}

/// `FROM NOW-PT2H TO NOW-PT1H`.
void Grammar::pastWindow(Window& window) {
  in_.expect("FROM");
  if (!in_.is("NOW") || !in_.acceptAfter('-')) in_.expected("NOW, a minus sign and a duration");
  window.range = windowSize();
  in_.expect("TO");
  if (!in_.is("NOW")) in_.expected("NOW");
  if (in_.acceptAfter('-')) {
    window.lag = windowSize();
  } else {
    in_.next();
  }
}

void Grammar::windowKey(Window& window) {
  if (!in_.is("BY")) return;
  const Span by = in_.token().span;
  if (!window.isSession() && window.measure != Window::Measure::Events)
    in_.fail(by, "BY goes with ELEMENTS and SESSION", "a window of time is the same for each key, so use GROUP BY");
  if (!window.isSession() && window.access != Window::Access::Named)
    in_.fail(by, "a window that counts by key needs a name",
             "write: FROM NAMED WINDOW :w ON :in- [ELEMENTS 10 BY :key]");
  in_.next();
  if (!at(Token::Kind::Iri)) in_.expected("the property whose value is an event's key");
  window.key = iri();
}

void Grammar::checkWindowsInParts(const ast::Rule& rule) const {
  const std::vector<Window>& windows = rule.dataset.windows;
  const auto parted = std::ranges::find_if(windows, &Window::reportsInParts);
  if (parted == windows.end()) return;
  for (const Window& other : windows) {
    if (&other != &*parted && (other.reportsInParts() || other.isContinuous)) {
      in_.fail(other.channel.span, "beside a session or a window by key, a rule can only have windows with a step",
               "let one rule insert its results as events for another");
    }
  }
  if (!parted->isSession() && rule.form == ast::Rule::Form::Describe)
    in_.fail(parted->key.span, "DESCRIBE cannot have a window by key", "use CONSTRUCT");
  if (parted->isSession() && rule.stream == ast::Rule::Stream::Deleted)
    in_.fail(parted->range.span, "a session is reported once, so it has no DSTREAM");
  if (parted->isSession() && !rule.annotations.hold.isNone())
    in_.fail(rule.annotations.hold.span, "@for cannot time a rule with a session, which is reported once");
}

void Grammar::windowSpecification(Window& window) {
  in_.expect("[");
  if (in_.is("NOW") || in_.is("ALL")) {
    window.extent = in_.take() == "NOW" ? Window::Extent::Now : Window::Extent::All;
    window.isContinuous = true;
    return in_.expect("]");
  }
  if (in_.is("SESSION")) {
    window.extent = Window::Extent::Session;
    window.range = windowSize();
    windowKey(window);
    return in_.expect("]");
  }
  if (in_.is("FROM")) {
    pastWindow(window);
  } else {
    if (in_.is("ELEMENTS")) window.measure = Window::Measure::Events;
    if (in_.is("TRIPLES")) window.measure = Window::Measure::Triples;
    if (!window.counts() && !in_.is("RANGE")) in_.expected("RANGE, ELEMENTS, TRIPLES, SESSION, FROM, NOW or ALL");
    if (in_.is("RANGE") && in_.acceptWordAfter("TRIPLES")) window.measure = Window::Measure::Triples;
    window.range = windowSize();
  }
  if (in_.is("STEP") || in_.is("SLIDE")) window.step = windowSize();
  const bool tumbles = in_.accept("TUMBLING");
  window.isContinuous =
      window.access == Window::Access::Inline && window.step.isNone() && window.lag.isNone() && !tumbles;
  windowKey(window);
  in_.expect("]");
}

void Grammar::window(ast::Pattern& element) {
  needRules(element.span, "WINDOW");
  in_.nextLabel();
  if (in_.accept("{")) return eventWindow(element);
  element.kind = ast::Pattern::Kind::Window;
  element.term = varOrIri();
  element.parts.push_back(groupGraphPattern());
}

/// CQELS's `STREAM :s [...] {...}` declares a window, and reads it.
void Grammar::stream(ast::Pattern& element) {
  needRules(element.span, "STREAM");
  in_.next();
  if (at(Token::Kind::Variable)) {
    in_.fail(in_.token().span, "a window needs a constant channel",
             "name what the graph names of all those streams start with");
  }
  Window window;
  window.access = Window::Access::Inline;
  window.channel = iri();
  window.name = {ast::Term::Kind::Iri, fmt::format("urn:weir:stream:{}", streamClauses_.windows.size() + 1),
                 window.channel.span};
  windowSpecification(window);
  element.kind = ast::Pattern::Kind::Window;
  element.term = window.name;
  streamClauses_.windows.push_back(std::move(window));
  element.parts.push_back(groupGraphPattern());
}

void Grammar::finishStreamQuery(ast::Rule& rule) const {
  std::vector<Window>& windows = rule.dataset.windows;
  for (const Window& inner : streamClauses_.windows) {
    const auto namesake = std::find_if(windows.begin(), windows.end(),
                                       [&](const Window& other) { return other.name.text == inner.name.text; });
    if (namesake == windows.end()) {
      windows.push_back(inner);
    } else if (!areAlike(*namesake, inner)) {
      in_.fail(inner.name.span, "another window of this rule has this name", "give each window a name of its own");
    }
  }
  if (windows.empty() && streamClauses_.bareExpression) {
    in_.fail(*streamClauses_.bareExpression, "SPARQL puts brackets around an expression and its variable",
             "as in: (COUNT(?x) AS ?n)");
  }
  for (Window& window : windows) {
    if (!streamClauses_.period.isNone() && !window.counts() && !window.isContinuous && !window.isSession())
      window.step = streamClauses_.period;
  }
  const bool isCqels = rule.dataset.has(Window::Access::Inline);
  rule.stream = streamClauses_.stream.value_or(isCqels ? ast::Rule::Stream::Inserted : ast::Rule::Stream::All);
  checkWindowsInParts(rule);
  // Each session is reported once, so all its rows are new.
  if (std::ranges::any_of(windows, &Window::isSession)) rule.stream = ast::Rule::Stream::All;
}

}  // namespace weir::parser
