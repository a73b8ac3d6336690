#include "engine/inspect/network_view.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "engine/inspect/plan_text.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {
namespace {

constexpr double kNanosecond = 1e-9;

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string> linesOf(const Rule& rule) {
  if (rule.plan.hold == 0) return {};
  Scratch scratch;
  return {fmt::format("when a row has held for {}",
                      makeDuration({0, rule.plan.hold}, id::kDayTimeDuration, scratch).text())};
}

class Builder {
 public:
  Builder(NetworkView& view, const Dictionary& terms, const Prefixes* prefixes, bool hasRun)
      : view_(view), writer_(terms), hasRun_(hasRun), hasText_(prefixes != nullptr) {
    writer_.usePrefixes(prefixes);
  }

  void addRule(NetworkView::RuleEntry rule, const Feeds& feeds, std::vector<std::string> lines = {}) {
    seen_.clear();
    const std::string figures = counted(rule.firings, rule.isMaintained ? "derivation" : "firing");
    const std::size_t box = add({Diagram::Shape::Rule, rule.name, std::move(lines), hasRun_ ? figures : ""}, {});
    for (const Feed& feed : feeds) arrows_.insert({visit(feed.join(), rule), box});
    rule.boxes.push_back(box);
    for (const std::size_t used : rule.boxes) ++costs_[used].users;
    view_.rules.push_back(std::move(rule));
  }

  void finish() {
    view_.diagram.arrows.assign(arrows_.begin(), arrows_.end());
    for (NetworkView::RuleEntry& rule : view_.rules) {
      for (const std::size_t box : rule.boxes) {
        view_.diagram.boxes[box].isShared = costs_[box].users > 1;
        rule.seconds += costs_[box].seconds / costs_[box].users;
        rule.bytes += costs_[box].bytes / costs_[box].users;
        rule.examined += costs_[box].examined / costs_[box].users;
      }
    }
  }

 private:
  struct Cost {
    double seconds = 0;
    double bytes = 0;
    double examined = 0;
    double users = 0;
  };

  std::size_t add(Diagram::Box box, Cost cost) {
    view_.diagram.boxes.push_back(std::move(box));
    costs_.push_back(cost);
    return costs_.size() - 1;
  }

  std::size_t visit(const Join& join, NetworkView::RuleEntry& rule) {
    if (!boxes_.contains(&join)) {
      const std::string figures = join.isAsleep() ? "asleep" : counted(join.emitted(), "change");
      boxes_[&join] =
          add({Diagram::Shape::Join, fmt::format("join #{}", join.serial),
               hasText_ ? linesOf(join, writer_) : std::vector<std::string>(), hasRun_ ? figures : "", false,
               hasRun_ && join.isAsleep()},
              {static_cast<double>(join.nanoseconds) * kNanosecond, 0, static_cast<double>(join.examined())});
    }
    const std::size_t box = boxes_[&join];
    if (!seen_.insert(box).second) return box;
    for (std::size_t i = 0; i < join.nodes().size(); ++i) {
      if (join.nodes()[i])
        arrows_.insert({visit(*join.nodes()[i], rule), box, join.body().atoms[i].kind == Atom::Kind::Absent});
    }
    rule.boxes.push_back(box);
    return box;
  }

  std::size_t visit(const Node& node, NetworkView::RuleEntry& rule) {
    if (!boxes_.contains(&node)) {
      boxes_[&node] = add({Diagram::Shape::Memory,
                           fmt::format("{} #{}", node.label(), node.serial),
                           {},
                           hasRun_ ? counted(node.size(), "row") : ""},
                          {0, static_cast<double>(node.bytes()), static_cast<double>(node.examined)});
    }
    const std::size_t box = boxes_[&node];
    if (!seen_.insert(box).second) return box;
    if (!node.isConstant) rule.rows += node.size();
    for (const Feed& feed : node.feeds) arrows_.insert({visit(feed.join(), rule), box});
    rule.boxes.push_back(box);
    return box;
  }

  NetworkView& view_;
  TermWriter writer_;
  bool hasRun_;
  bool hasText_;
  std::map<const void*, std::size_t> boxes_;
  std::vector<Cost> costs_;
  std::set<Diagram::Arrow> arrows_;
  std::set<std::size_t> seen_;
};

}  // namespace

NetworkView::NetworkView(const Runtime& runtime, const Prefixes* prefixes, bool hasRun) {
  Builder builder(*this, runtime.database.terms, prefixes, hasRun);
  for (const auto& rule : runtime.rules.rules()) {
    builder.addRule({rule->info.name,
                     rule->info.file,
                     rule->origin,
                     false,
                     {},
                     rule->firings,
                     static_cast<double>(rule->nanoseconds) * kNanosecond},
                    rule->feeds(), linesOf(*rule));
    rules.back().health = rule->health;
  }
  if (const Maintainer* maintainer = runtime.database.existingMaintainer()) {
    for (const auto& rule : maintainer->rules()) {
      builder.addRule({rule->name(), rule->file, rule->origin, true, {}, rule->derivations}, rule->feeds,
                      rule->isAsleep ? std::vector<std::string>{"asleep until something reads what it concludes"}
                                     : std::vector<std::string>{});
      rules.back().health = rule->health;
    }
  }
  builder.finish();
}

std::string NetworkView::text() const {
  std::multimap<std::size_t, std::size_t> inputs;
  for (const Diagram::Arrow& arrow : diagram.arrows) inputs.emplace(arrow.to, arrow.from);
  std::string out;
  std::set<std::size_t> shown;
  const auto write = [&](const auto& self, std::size_t index, const std::string& indent) -> void {
    const Diagram::Box& box = diagram.boxes[index];
    const bool isNew = shown.insert(index).second;
    out += fmt::format("{}{}{}{}\n", indent, box.title, box.isShared ? " (shared)" : "", isNew ? "" : ", as above");
    if (!isNew) return;
    for (const std::string& line : box.lines) out += fmt::format("{}| {}\n", indent, line);
    for (auto [at, end] = inputs.equal_range(index); at != end; ++at) self(self, at->second, indent + "  ");
  };
  for (const RuleEntry& rule : rules) {
    out += rule.isMaintained ? "maintained rule " : "rule ";
    write(write, rule.boxes.back(), "");
    out += '\n';
  }
  return out;
}

std::string NetworkView::statistics() const {
  constexpr double kKibibyte = 1024;
  std::vector<const RuleEntry*> sorted;
  std::size_t width = 4;
  for (const RuleEntry& rule : rules)
    width = std::max(width, parser::countCharacters(sorted.emplace_back(&rule)->name));
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const RuleEntry* a, const RuleEntry* b) { return a->seconds > b->seconds; });
  std::string out = fmt::format("{:<{}} {:>12} {:>10} {:>12} {:>14} {:>12}\n", "rule", width, "firings", "time (ms)",
                                "memory (KiB)", "rows examined", "per firing");
  for (const RuleEntry* rule : sorted) {
    out += fmt::format(
        "{:<{}} {:>12} {:>10.1f} {:>12.0f} {:>14.0f} {:>12}\n", rule->name, width, rule->firings, rule->seconds * 1000,
        rule->bytes / kKibibyte, rule->examined,
        rule->firings == 0 ? "-" : fmt::format("{:.1f}", rule->examined / static_cast<double>(rule->firings)));
  }
  return out;
}

}  // namespace weir::engine
