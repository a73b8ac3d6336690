#include "engine/inspect/partition_lint.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "parser/sparql/scope.hpp"

namespace weir::engine {
namespace {

bool readsEventsOutsideWindows(const ast::Rule& rule) {
  bool reads = false;
  ast::forEachPattern(rule.query, [&](const ast::Pattern& pattern) {
    reads = reads || pattern.events || (pattern.kind == ast::Pattern::Kind::Graph && pattern.term.isVariable());
  });
  return reads;
}

/// The parts of a rule that each match within one event, and the terms that each has for the key.
class EventParts {
 public:
  EventParts(const ast::Rule& rule, const std::string& property) : property_(property) {
    const auto& windows = rule.dataset.windows;
    const bool isMerged =
        std::any_of(windows.begin(), windows.end(), [](const auto& window) { return window.name.isNone(); });
    read(rule.query, isMerged ? "window" : "", !rule.annotations.hold.isNone());
    for (const ast::Window& window : windows) {
      const bool isByPartition = window.key.text == property;
      countsEvents_ = countsEvents_ || (window.counts() && !isByPartition);
      if (window.isSession() && !isByPartition) gatherings_.emplace_back();
      // Each report has the events of one partition only.
      if (isByPartition && windows.size() == 1 && !readsEventsOutsideWindows(rule)) keys_.clear();
    }
  }

  /// What the rule does across partitions, or nothing.
  std::string fault() const {
    std::map<std::string, std::set<std::string>> keys;
    for (const auto& [part, key] : keys_) keys[rootOf(part)].insert(key);
    if (keys.empty()) return {};
    if (countsEvents_) return "counts events, which each worker does for its own";
    std::set<std::string> common = keys.begin()->second;
    std::erase_if(common, [&](const std::string& key) {
      return key.empty() ||
             !std::all_of(keys.begin(), keys.end(), [&](const auto& entry) { return entry.second.contains(key); });
    });
    if (keys.size() > 1 && common.empty()) return "may join events of different partitions";
    const auto isKept = [&](const std::set<std::string>& groups) {
      return std::any_of(common.begin(), common.end(),
                         [&](const std::string& key) { return key[0] != '?' || groups.contains(key); });
    };
    return std::all_of(gatherings_.begin(), gatherings_.end(), isKept) ? ""
                                                                       : "may gather events of different partitions";
  }

 private:
  static std::string nameOf(const ast::Term& term) {
    return (term.isVariable() || term.isBlank() ? "?" : "=") + term.text;
  }

  std::string rootOf(std::string part) const {
    for (auto link = links_.find(part); link != links_.end(); link = links_.find(part)) part = link->second;
    return part;
  }

  void read(const ast::Select& query, const std::string& place, bool isHeld = false) {
    const std::size_t before = keys_.size();
    read(query.where, place);
    if (keys_.size() == before) return;
    std::set<std::string> groups;
    for (const ast::Binding& key : query.grouped ? query.groupBy : query.projection)
      groups.insert(nameOf(key.variable));
    if (query.grouped || ((query.distinct || isHeld) && !query.all)) gatherings_.push_back(groups);
    if (query.limit) gatherings_.emplace_back();
  }

  /// A window merges its events, so there only the triples that hang together are taken to be of one.
  void read(const ast::Triple& triple, const std::string& place) {
    const bool isKey = triple.predicate.text == property_ && !triple.predicate.isVariable();
    if (place.empty() && !isKey) return;
    const bool isMerged = place.empty() || place.starts_with("window");
    const std::string part = isMerged ? place + nameOf(triple.subject) : place;
    keys_.emplace_back(part, isKey ? nameOf(triple.object) : "");
    triple.object.forEachLeaf([&](const ast::Term& leaf) {
      const std::string object = place + nameOf(leaf);
      if (isMerged && !isKey && object != rootOf(part) && !links_.contains(object)) links_[object] = part;
    });
  }

  void read(const ast::EventExpression& events) {
    if (events.body) read(*events.body, "event" + std::to_string(++events_));
    for (const ast::EventExpression& operand : events.operands) read(operand);
    if (events.times < 2 && !events.most) return;
    std::set<std::string>& same = gatherings_.emplace_back();
    for (const ast::Term& variable : events.same) same.insert(nameOf(variable));
  }

  void read(const ast::Expression& expression, const std::string& place) {
    if (expression.pattern) read(*expression.pattern, place);
    for (const ast::Expression& argument : expression.arguments) read(argument, place);
  }

  void read(const ast::Pattern& pattern, std::string place) {
    if (pattern.kind == ast::Pattern::Kind::Service ||
        (pattern.kind == ast::Pattern::Kind::Graph && pattern.term.text == "urn:weir:clock"))
      return;
    if (pattern.kind == ast::Pattern::Kind::Graph) place = "graph" + nameOf(pattern.term);
    if (pattern.kind == ast::Pattern::Kind::Window) place = "window" + nameOf(pattern.term);
    for (const ast::Triple& triple : pattern.triples) read(triple, place);
    for (const ast::Pattern& part : pattern.parts) read(part, place);
    if (pattern.expression) read(*pattern.expression, place);
    if (pattern.query) read(*pattern.query, place);
    if (!pattern.events) return;
    read(pattern.events->expression);
    countsEvents_ =
        countsEvents_ || (ast::EventPattern::counts(pattern.events->scope) && pattern.events->size.text != "1");
  }

  const std::string& property_;
  std::vector<std::pair<std::string, std::string>> keys_;  ///< a part, and a term for its key or nothing
  std::map<std::string, std::string> links_;
  std::vector<std::set<std::string>> gatherings_;  ///< for each aggregate and the like, what keeps its rows apart
  int events_ = 0;
  bool countsEvents_ = false;
};

}  // namespace

std::vector<std::string> lintForPartitions(const RuleFile& file, const std::string& property) {
  std::vector<std::string> warnings;
  for (const ast::Rule& rule : file.rules) {
    const std::string fault = property.empty() || file.isLibrary ? "" : EventParts(rule, property).fault();
    if (fault.empty()) continue;
    warnings.push_back(
        fmt::format("{}: warning: rule \"{}\" {}; give its events one variable for <{}>, and group by that",
                    file.source->where(rule.span.offset), rule.annotations.name, fault, parser::excerpt(property)));
  }
  return warnings;
}

}  // namespace weir::engine
