#include "engine/io/jsonld/term_definer.hpp"

#include <fmt/core.h>

#include <tuple>

#include "engine/io/jsonld/canonical.hpp"
#include "engine/io/jsonld/context_processor.hpp"
#include "parser/error.hpp"

namespace weir::engine::jsonld {
namespace {

/// Apart from being protected.
bool areSameDefinition(const Term& a, const Term& b) {
  const auto partsOf = [](const Term& term) {
    return std::tie(term.iri, term.type, term.language, term.direction, term.container, term.index, term.nest,
                    term.isReverse, term.isPrefix);
  };
  if (partsOf(a) != partsOf(b)) return false;
  if (!a.context || !b.context) return !a.context && !b.context;
  // A valid context has no number but 1.1, except under a key that is ignored.
  try {
    return canonicalJson(*a.context->value) == canonicalJson(*b.context->value);
  } catch (const json::Fault&) {
    return false;
  }
}

bool isValidContainer(Keywords container, std::size_t size) {
  using enum Keyword;
  if (container.has(List)) return size == 1;
  if (container.has(Graph)) return container.isWithin({Graph, Id, Set}) || container.isWithin({Graph, Index, Set});
  return container.isWithin({Set, Index, Id, Type, Language}) && size <= (container.has(Set) ? 2U : 1U);
}

/// All that a context may say of @type itself.
bool isDefinitionOfType(const json::Value& value) {
  if (!value.isObject() || value.size == 0) return false;
  for (const json::Value& member : value) {
    if (member.key != "@protected" && (member.key != "@container" || member.text != "@set")) return false;
  }
  return true;
}

}  // namespace

void TermDefiner::Draft::fail(const json::Value& at, std::string_view fault, std::string_view detail) const {
  ContextProcessor::fail(entry, &at == entry.value ? at.keyPlace() : at.source, fault,
                         fmt::format("the term \"{}\" {}", parser::excerpt(name), detail));
}

Expanded TermDefiner::expand(std::string_view text) {
  if (!hasKeywordForm(text)) define(text);
  const std::size_t colon = text.find(':', 1);
  if (colon != std::string_view::npos && !text.starts_with("_:") && !text.substr(colon).starts_with("://"))
    define(text.substr(0, colon));
  return active_.expand(text, true, scratch_);
}

void TermDefiner::setType(Draft& draft, const json::Value& type) {
  const Expanded iri = type.isString() ? expand(type.text) : Expanded{.isNull = true};
  const Keywords coercions{Keyword::Id, Keyword::Vocab, Keyword::Json, Keyword::None};
  if (!iri.isIri() && !coercions.has(iri.keyword))
    draft.fail(type, "invalid type mapping", "needs an IRI, @id, @vocab, @json or @none as its @type");
  draft.term.type = iri.text;
  draft.term.coercion = iri.keyword;
}

bool TermDefiner::setReverse(Draft& draft, const json::Value& reverse) {
  if (draft.find("@id") != nullptr || draft.find("@nest") != nullptr)
    draft.fail(reverse, "invalid reverse property", "cannot have @id or @nest beside @reverse");
  if (reverse.isString() && hasKeywordForm(reverse.text)) return false;
  const Expanded iri = reverse.isString() ? expand(reverse.text) : Expanded{.isNull = true};
  if (!iri.isIri() && !iri.isBlank()) draft.fail(reverse, "invalid IRI mapping", "needs an IRI as its @reverse");
  draft.term.iri = iri.text;
  draft.term.isReverse = true;
  return true;
}

bool TermDefiner::setGivenIri(Draft& draft, const json::Value& id) {
  if (id.isNull()) return true;
  if (id.isString() && hasKeywordForm(id.text) && keywordNamed(id.text) == Keyword::Other) return false;
  const Expanded iri = id.isString() ? expand(id.text) : Expanded{.isNull = true};
  if (!iri.isKeyword() && !iri.isIri() && !iri.isBlank())
    draft.fail(id, "invalid IRI mapping", "must stand for an IRI or a keyword");
  if (iri.keyword == Keyword::Context) draft.fail(id, "invalid keyword alias", "cannot stand for @context");
  Term& term = draft.term;
  term.iri = iri.text;
  term.keyword = iri.keyword;
  const std::string_view name = draft.name;
  if (name.find(':', 1) < name.size() - 1 || name.find('/') != std::string_view::npos) {
    isDefined_[name] = true;
    if (expand(name).text != term.iri)
      draft.fail(id, "invalid IRI mapping", "is an IRI, so it cannot stand for another");
  } else if (draft.entry.value->isString() && name.find(':') == std::string_view::npos) {
    term.isPrefix = iri.isBlank() || std::string_view(":/?#[]@").find(term.iri.back()) != std::string_view::npos;
  }
  return true;
}

void TermDefiner::setImpliedIri(Draft& draft) {
  const std::string_view name = draft.name;
  Term& term = draft.term;
  if (const std::size_t colon = name.find(':', 1); colon != std::string_view::npos) {
    const bool isCompact = !name.starts_with("_:") && !name.substr(colon).starts_with("://");
    if (isCompact) define(name.substr(0, colon));
    const Term* prefix = isCompact ? active_.find(name.substr(0, colon)) : nullptr;
    term.iri = prefix == nullptr ? std::string(name) : prefix->iri + std::string(name.substr(colon + 1));
  } else if (name == "@type") {
    term.iri = name;
    term.keyword = Keyword::Type;
  } else if (active_.vocabulary) {
    term.iri = *active_.vocabulary + std::string(name);
  } else {
    draft.fail(*draft.entry.value, "invalid IRI mapping", "needs an @id, since the context has no @vocab");
  }
}

void TermDefiner::setContainer(Draft& draft, const json::Value& container) {
  Term& term = draft.term;
  if (term.isReverse && container.isNull()) return;
  container.forEach([&](const json::Value& word) { term.container.add(keywordNamed(word.text)); });
  if (term.isReverse && !term.container.isWithin({Keyword::Set, Keyword::Index}))
    draft.fail(container, "invalid reverse property", "can have only @set or @index as its @container");
  if (!isValidContainer(term.container, container.isArray() ? container.size : 1))
    draft.fail(container, "invalid container mapping", "cannot have this @container");
  if (!term.container.has(Keyword::Type)) return;
  if (term.type.empty()) {
    term.type = "@id";
    term.coercion = Keyword::Id;
  }
  if (term.coercion != Keyword::Id && term.coercion != Keyword::Vocab)
    draft.fail(container, "invalid type mapping", "is a map of types, so its @type must be @id or @vocab");
}

void TermDefiner::setIndex(Draft& draft, const json::Value& index) {
  if (!draft.term.container.has(Keyword::Index) || !index.isString() || !expand(index.text).isIri())
    draft.fail(index, "invalid term definition",
               "can have an @index only if that is a property and its @container is @index");
  draft.term.index = index.text;
}

void TermDefiner::setContext(Draft& draft, const json::Value& context) {
  const LocalContext& scoped = draft.term.context.emplace(LocalContext{draft.entry.tree, &context, draft.entry.url});
  draft.term.contextDigest = parser::StringHash()(context.source) ^ parser::StringHash()(scoped.url);
  try {
    validate_(scoped);
  } catch (ContextFault& fault) {
    if (!fault.cause.starts_with("invalid scoped context")) fault.cause.insert(0, "invalid scoped context: ");
    throw;
  }
}

void TermDefiner::setOtherEntries(Draft& draft) {
  Term& term = draft.term;
  for (const json::Value& member : *draft.entry.value) {
    const std::string_view text = member.isNull() ? "" : member.text;
    switch (keywordNamed(member.key)) {
      case Keyword::Language:
        if (!member.isNull() && !member.isString())
          draft.fail(member, "invalid language mapping", "needs a language tag or null as its @language");
        if (draft.find("@type") == nullptr) term.language = text;
        break;
      case Keyword::Direction:
        if (!member.isNull() && text != "ltr" && text != "rtl")
          draft.fail(member, "invalid base direction", R"(needs "ltr", "rtl" or null as its @direction)");
        if (draft.find("@type") == nullptr) term.direction = text;
        break;
      case Keyword::Nest:
        if (!member.isString() || (text != "@nest" && keywordNamed(text) != Keyword::Other))
          draft.fail(member, "invalid @nest value", "needs @nest or a term as its @nest");
        term.nest = text;
        break;
      case Keyword::Prefix:
        if (!member.isBoolean()) draft.fail(member, "invalid @prefix value", "needs true or false as its @prefix");
        term.isPrefix = member.isTrue();
        if (draft.name.find_first_of(":/") != std::string_view::npos ||
            (term.isPrefix && term.keyword != Keyword::Other))
          draft.fail(member, "invalid term definition", "cannot be a prefix");
        break;
      case Keyword::Protected:
        if (!member.isBoolean())
          draft.fail(member, "invalid @protected value", "needs true or false as its @protected");
        term.isProtected = member.isTrue();
        break;
      case Keyword::Id:
      case Keyword::Reverse:
      case Keyword::Type:
      case Keyword::Container:
      case Keyword::Index:
      case Keyword::Context: break;
      default:
        draft.fail(member, "invalid term definition", fmt::format("cannot have \"{}\"", parser::excerpt(member.key)));
    }
  }
}

bool TermDefiner::fill(Draft& draft) {
  const json::Value& value = *draft.entry.value;
  if (!value.isNull() && !value.isString() && !value.isObject())
    draft.fail(value, "invalid term definition", "must be defined by a string, an object or null");
  draft.term.isProtected = protection_.isDefault;
  if (const json::Value* type = draft.find("@type")) setType(draft, *type);
  const json::Value* id = value.isObject() ? draft.find("@id") : &value;
  if (const json::Value* reverse = draft.find("@reverse")) {
    if (!setReverse(draft, *reverse)) return false;
  } else if (id == nullptr || (id->isString() && id->text == draft.name)) {
    setImpliedIri(draft);
  } else if (!setGivenIri(draft, *id)) {
    return false;
  }
  if (const json::Value* container = draft.find("@container")) setContainer(draft, *container);
  if (const json::Value* index = draft.find("@index")) setIndex(draft, *index);
  if (const json::Value* context = draft.find("@context")) setContext(draft, *context);
  setOtherEntries(draft);
  return true;
}

void TermDefiner::define(std::string_view name) {
  constexpr std::size_t kLongestChain = 64;
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return;
  name = entry->first;
  Draft draft{name, entry->second};
  const json::Value& value = *draft.entry.value;
  if (const auto [state, isNew] = isDefined_.try_emplace(name, false); !isNew) {
    if (!state->second) draft.fail(value, "cyclic IRI mapping", "is defined by means of itself");
    return;
  }
  if (depth_ == kLongestChain) draft.fail(value, "context overflow", "is defined through too many other terms");
  if (name.empty()) draft.fail(value, "invalid term definition", "is empty");
  const Keyword keyword = keywordNamed(name);
  if (keyword != Keyword::Other && (keyword != Keyword::Type || !isDefinitionOfType(value)))
    draft.fail(value, "keyword redefinition", "is a keyword");

  std::shared_ptr<const Term> previous;
  if (const auto found = active_.terms.find(name); found != active_.terms.end()) {
    previous = found->second;
    active_.terms.erase(found);
  }
  ++depth_;
  const bool isKept = (keyword == Keyword::Type || !hasKeywordForm(name)) && fill(draft);
  --depth_;
  isDefined_[name] = true;
  if (previous && previous->isProtected && !protection_.isOverridden) {
    if (!isKept || !areSameDefinition(*previous, draft.term))
      draft.fail(value, "protected term redefinition", "is protected by an earlier context");
    active_.terms.emplace(name, std::move(previous));
  } else if (isKept) {
    active_.terms.emplace(name, std::make_shared<const Term>(std::move(draft.term)));
  }
}

void TermDefiner::defineAll() {
  for (const auto& [name, entry] : entries_) define(name);
}

}  // namespace weir::engine::jsonld
