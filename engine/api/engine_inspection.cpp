// The public engine's proofs and pictures.
#include <fmt/core.h>

#include "engine/api/state.hpp"
#include "engine/api/terms.hpp"
#include "engine/inspect/network_page.hpp"
#include "parser/vocabulary.hpp"

namespace weir {
namespace {

std::string pageOf(const engine::NetworkView& view, const engine::Engine& core) {
  std::deque<engine::RuleFile> files;
  std::vector<const engine::RuleFile*> standing;
  for (const engine::LoadedFile& loaded : core.files()) {
    engine::RuleFile& file = files.emplace_back(loaded.parse());
    // The page finds a rule of the view by the address of its source.
    file.source = loaded.source;
    standing.push_back(&file);
  }
  return engine::networkPage(view, standing, core.prefixes(), "weir");
}

}  // namespace

std::string Engine::why(const Quad& quad) {
  std::string proof;
  state_->call([&] {
    engine::Engine& core = state_->core;
    engine::Prefixes prefixes = core.prefixes();
    prefixes.emplace_back("rdf", parser::iri::kRdf);
    engine::TermWriter writer(core.terms());
    writer.usePrefixes(&prefixes);
    proof = core.proofOf(engine::fromPublic(quad, core.terms()), writer);
    core.safepoint();
  });
  return proof;
}

std::string Engine::whyNot(const std::string& rule) {
  std::string answer;
  state_->callCancellably([&] {
    engine::Engine& core = state_->core;
    for (const engine::LoadedFile& loaded : core.files()) {
      if (std::ranges::none_of(loaded.rules, [&](const auto& entry) { return entry.second == rule; })) continue;
      const engine::RuleFile file = loaded.parse();
      for (const ast::Rule& syntax : file.rules) {
        if (syntax.annotations.name != rule) continue;
        state_->cancellation.whileUnchanged([&] { answer += core.whyNot(syntax, file); });
      }
    }
    if (answer.empty()) throw engine::UsageError(fmt::format("no rule is named \"{}\"", parser::excerpt(rule)));
  });
  return answer;
}

std::string Engine::network(NetworkFormat format) {
  std::string shown;
  state_->call([&] {
    const engine::Engine& core = state_->core;
    const engine::NetworkView view(core.runtime(), core.prefixes(), core.runtime().counters.units > 0);
    switch (format) {
      case NetworkFormat::Text: shown = view.text(); break;
      case NetworkFormat::Dot: shown = view.diagram.dot("rete"); break;
      case NetworkFormat::Svg: shown = view.diagram.svg("rete"); break;
      case NetworkFormat::Html: shown = pageOf(view, core); break;
    }
  });
  return shown;
}

}  // namespace weir
