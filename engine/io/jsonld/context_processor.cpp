#include "engine/io/jsonld/context_processor.hpp"

#include <fmt/core.h>

#include "engine/io/jsonld/term_definer.hpp"
#include "parser/error.hpp"

namespace weir::engine::jsonld {

void ContextProcessor::fail(const LocalContext& local, std::string_view where, std::string_view name,
                            std::string_view detail) {
  ContextFault fault{fmt::format("{}: {}", name, detail), {}, local.tree.get(), where};
  if (!local.url.empty()) {
    parser::Place place{displayName(local.url), 1, 1};
    place.skip({local.tree->text().data(), where.data()});
    fault.hint = fmt::format("the mistake is at {}", place.text());
  }
  throw fault;
}

const parser::BaseIri& ContextProcessor::documentBase() {
  hasUsedDocumentBase_ = true;
  return documentBase_;
}

std::string ContextProcessor::urlOf(const LocalContext& reference) {
  const std::string_view text = reference.value->text;
  if (parser::hasScheme(text)) return std::string(text);
  return reference.url.empty() ? documentBase().resolve(text) : parser::BaseIri(reference.url).resolve(text);
}

LocalContext ContextProcessor::load(const std::string& url, const LocalContext& reference) {
  ContextAccess access = access_;
  access.readsFiles = access.readsFiles && (reference.url.empty() || reference.url.starts_with("file:"));
  std::shared_ptr<const RemoteContext> remote;
  try {
    remote = access.library->load(url, access);
  } catch (const parser::Error& error) {
    throw ContextFault{fmt::format("loading remote context failed: <{}>", displayName(url)), error.what(),
                       reference.tree.get(), reference.value->source};
  }
  if (std::ranges::count(remotes_, remote) == 0) remotes_.push_back(remote);
  return {remote->tree, remote->value, remote->base};
}

void ContextProcessor::processRemote(Context& active, const LocalContext& reference, Mode mode) {
  constexpr std::size_t kDeepest = 32;
  const std::string url = urlOf(reference);
  if (mode.isValidating && std::ranges::count(including_, url) > 0) return;
  if (including_.size() == kDeepest)
    fail(reference, reference.value->source, "context overflow", "this context includes itself, or too many others");
  const LocalContext remote = load(url, reference);
  including_.push_back(url);
  process(active, remote, mode);
  including_.pop_back();
}

LocalContext ContextProcessor::imported(const LocalContext& reference) {
  const std::string_view where = reference.value->source;
  if (!reference.value->isString()) fail(reference, where, "invalid @import value", "expected the URL of a context");
  LocalContext other = load(urlOf(reference), reference);
  if (!other.value->isObject())
    fail(reference, where, "invalid remote context", "an imported context must be one object");
  if (other.value->find("@import") != nullptr)
    fail(reference, where, "invalid context entry", "an imported context cannot have an @import of its own");
  return other;
}

void ContextProcessor::setBase(Context& active, const LocalContext& entry) {
  const json::Value& value = *entry.value;
  if (value.isNull() || (value.isString() && parser::hasScheme(value.text))) {
    active.base.emplace(value.isNull() ? "" : std::string(value.text));
    return;
  }
  const parser::BaseIri& old = active.base ? *active.base : documentBase();
  if (!value.isString() || !old.isAbsolute())
    fail(entry, value.source, "invalid base IRI", "@base must be null, an IRI, or relative to an earlier base");
  active.base = parser::BaseIri(old.resolve(value.text));
}

void ContextProcessor::setVocabulary(Context& active, const LocalContext& entry) {
  const json::Value& value = *entry.value;
  if (value.isNull()) return active.vocabulary.reset();
  std::string scratch;
  const Expanded iri = active.expand(value.text, true, scratch);
  if (!value.isString() || iri.isNull || iri.isKeyword())
    fail(entry, value.source, "invalid vocab mapping", "@vocab must be an IRI or null");
  std::string vocabulary(iri.text);
  if (Context::needsBase(iri)) vocabulary = (active.base ? *active.base : documentBase()).resolve(vocabulary);
  active.vocabulary = std::move(vocabulary);
}

void ContextProcessor::processDefinition(Context& active, const LocalContext& definition, Mode mode) {
  TermDefiner::Entries entries;
  const auto addEntries = [&](const LocalContext& from) {
    for (const json::Value& member : *from.value) entries[member.key] = {from.tree, &member, from.url};
  };
  if (const json::Value* reference = definition.value->find("@import"))
    addEntries(imported({definition.tree, reference, definition.url}));
  addEntries(definition);

  const auto take = [&](std::string_view keyword, const auto& use) {
    if (const auto entry = entries.extract(keyword)) use(entry.mapped(), *entry.mapped().value);
  };
  bool isProtected = false;
  entries.erase("@import");
  take("@version", [](const LocalContext& entry, const json::Value& value) {
    if (!value.isNumber() || value.text != "1.1") fail(entry, value.source, "invalid @version value", "expected 1.1");
  });
  take("@base", [&](const LocalContext& entry, const json::Value&) {
    if (including_.empty()) setBase(active, entry);
  });
  take("@vocab", [&](const LocalContext& entry, const json::Value&) { setVocabulary(active, entry); });
  take("@language", [&](const LocalContext& entry, const json::Value& value) {
    if (!value.isString() && !value.isNull())
      fail(entry, value.source, "invalid default language", "expected a language tag or null");
    active.language = value.isNull() ? "" : value.text;
  });
  take("@direction", [](const LocalContext& entry, const json::Value& value) {
    if (!value.isNull() && value.text != "ltr" && value.text != "rtl")
      fail(entry, value.source, "invalid base direction", R"(expected "ltr", "rtl" or null)");
  });
  take("@propagate", [](const LocalContext& entry, const json::Value& value) {
    if (!value.isBoolean()) fail(entry, value.source, "invalid @propagate value", "expected true or false");
  });
  take("@protected", [&](const LocalContext& entry, const json::Value& value) {
    if (!value.isBoolean()) fail(entry, value.source, "invalid @protected value", "expected true or false");
    isProtected = value.isTrue();
  });

  const auto validate = [&](const LocalContext& scoped) {
    constexpr std::size_t kMostCopies = 5'000'000;
    copiedTerms_ += active.terms.size();
    if (copiedTerms_ > kMostCopies)
      fail(scoped, scoped.value->keyPlace(), "context overflow",
           "there are too many scoped contexts among so many terms");
    Context trial = active;
    process(trial, scoped, {true, true, true});
  };
  TermDefiner(active, entries, {isProtected, mode.overridesProtected}, validate).defineAll();
}

void ContextProcessor::process(Context& active, const LocalContext& local, Mode mode) {
  if (const json::Value* propagates = local.value->find("@propagate")) mode.propagates = propagates->isTrue();
  if (!mode.propagates && !active.previous) {
    auto previous = std::make_shared<Context>(active);
    previous->number = ++numbers_;
    active.previous = std::move(previous);
  }
  local.value->forEach([&](const json::Value& value) {
    const LocalContext part{local.tree, &value, local.url};
    if (value.isString()) return processRemote(active, part, mode);
    if (value.isObject()) return processDefinition(active, part, mode);
    if (!value.isNull()) fail(part, value.source, "invalid local context", "expected an object, a URL or null");
    const auto isProtected = [](const auto& entry) { return entry.second->isProtected; };
    if (!mode.overridesProtected && std::any_of(active.terms.begin(), active.terms.end(), isProtected))
      fail(part, value.source, "invalid context nullification", "null cannot remove protected terms");
    active = Context{.previous = mode.propagates ? nullptr : active.previous};
  });
}

}  // namespace weir::engine::jsonld
