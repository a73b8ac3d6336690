#include "engine/io/jsonld/expander.hpp"

#include <fmt/core.h>

#include <cassert>

#include "parser/error.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::jsonld {
namespace {

constexpr std::size_t kFirstBlock = 8192;

[[noreturn]] void failToExpand(std::string_view where, std::string_view name, std::string_view detail) {
  throw json::Fault{where, fmt::format("{}: {}", name, detail)};
}

/// A value object or a mere reference to a node is still within the scope of the enclosing node's types.
bool startsNode(const Context& context, const json::Value& object) {
  for (const json::Value& member : object) {
    const Keyword keyword = context.keywordOf(member.key);
    if (keyword == Keyword::Value || (keyword == Keyword::Id && object.size == 1)) return false;
  }
  return true;
}

void checkReversible(const Chain<Item>& values) {
  for (const Item& value : values) {
    if (!value.isNode())
      failToExpand(value.where, "invalid reverse property value", "a value or a list cannot be a subject");
  }
}

void checkValueObject(const Item& item, bool isJson, bool hasTypeArray) {
  using enum Keyword;
  if (!item.links.isEmpty() || !item.keywords.isWithin({Value, Type, Language, Direction, Index}) ||
      (item.keywords.has(Type) && item.keywords.hasAny({Language, Direction})))
    failToExpand(item.where, "invalid value object", "beside @value there can be only @type or @language, and @index");
  if (isJson || item.value->isNull()) return;
  if (item.keywords.has(Language) && !item.value->isString())
    failToExpand(item.value->source, "invalid language-tagged value", "only a string can have a language");
  if (!item.keywords.has(Type)) return;
  const auto isForbidden = [](char c) { return parser::isForbiddenInIri(static_cast<unsigned char>(c)); };
  if (hasTypeArray || !item.types.first->iri.isIri() || std::ranges::any_of(item.types.first->iri.text, isForbidden))
    failToExpand(item.where, "invalid typed value", "the @type of a value must be one IRI");
}

}  // namespace

Expander::Expander(ContextCache& contexts, ContextCache::User user, Losses& losses)
    : contexts_(contexts),
      user_(std::move(user)),
      losses_(losses),
      firstBlock_(kFirstBlock),
      arena_(firstBlock_.data(), firstBlock_.size()) {}

Item& Expander::makeItem(Keyword keyword, std::string_view where) {
  Item& item = make<Item>();
  item.keywords.add(keyword);
  item.where = where;
  return item;
}

Item& Expander::wrap(Keyword keyword, Chain<Item> members, std::string_view where) {
  Item& item = makeItem(keyword, where);
  item.members = members;
  return item;
}

Link& Expander::addLink(Chain<Link>& links, Expanded iri, std::string_view where) {
  Link& link = make<Link>();
  link.iri = iri;
  link.where = where;
  links.add(link);
  return link;
}

std::string_view Expander::keep(std::string_view text) {
  char* copy = static_cast<char*>(arena_.allocate(text.size() + 1, 1));
  return {copy, text.copy(copy, text.size())};
}

Expanded Expander::expandKey(const Context& context, std::string_view key) {
  Expanded iri = context.expand(key, true, scratch_);
  if (iri.text.data() == scratch_.data()) iri.text = keep(iri.text);
  return iri;
}

Expanded Expander::expandIri(const Context& context, std::string_view text, bool usesVocabulary) {
  Expanded iri = context.expand(text, usesVocabulary, scratch_);
  const parser::BaseIri& base = context.base ? *context.base : user_.base;
  if (Context::needsBase(iri) && base.isAbsolute()) return {keep(base.resolve(iri.text))};
  if (iri.text.data() == scratch_.data()) iri.text = keep(iri.text);
  return iri;
}

const Context& Expander::withScope(const Context& context, const Property& property, std::string_view where) {
  if (property.term == nullptr || !property.term->context) return context;
  return contexts_.scoped(context, *property.term, ContextCache::Scope::Property, where, user_);
}

const Context& Expander::enter(const Context& context, const Property& property, const json::Value& object,
                               bool isFromMap) {
  const bool reverts = context.previous && !isFromMap && startsNode(context, object);
  const Context& scoped = withScope(reverts ? *context.previous : context, property, object.source.substr(0, 1));
  const json::Value* embedded = object.find("@context");
  return embedded == nullptr ? scoped : contexts_.embedded(scoped, *embedded, user_);
}

const Context& Expander::withTypes(const Context& context, const json::Value& object, bool& isJson) {
  scopedTypes_.clear();
  for (const json::Value& member : object) {
    if (context.keywordOf(member.key) != Keyword::Type) continue;
    const auto start = std::ssize(scopedTypes_);
    member.forEach([&](const json::Value& type) {
      if (!type.isString()) return;
      const Term* term = context.find(type.text);
      isJson = term == nullptr ? type.text == "@json" : term->keyword == Keyword::Json;
      if (term != nullptr && term->context) scopedTypes_.push_back(&type);
    });
    std::sort(scopedTypes_.begin() + start, scopedTypes_.end(), [](auto* a, auto* b) { return a->text < b->text; });
  }
  const Context* result = &context;
  for (const json::Value* type : scopedTypes_)
    result = &contexts_.scoped(*result, *context.find(type->text), ContextCache::Scope::Type, type->source, user_);
  return *result;
}

/// Value expansion (5.3).
Expander::Result Expander::expandScalar(const Context& context, const Term* term, const json::Value& value) {
  const Keyword coercion = term == nullptr ? Keyword::Other : term->coercion;
  const bool isReference = value.isString() && (coercion == Keyword::Id || coercion == Keyword::Vocab);
  Item& item = makeItem(isReference ? Keyword::Id : Keyword::Value, value.source);
  if (isReference) {
    item.id = expandIri(context, value.text, coercion == Keyword::Vocab);
    return {Result::Shape::One, {&item, &item}};
  }
  item.value = &value;
  if (term != nullptr && !term->type.empty() && coercion == Keyword::Other) {
    addLink(item.types, {term->type}, value.source);
  } else if (value.isString()) {
    item.language = term != nullptr && term->language ? *term->language : context.language;
  }
  return {Result::Shape::One, {&item, &item}};
}

Chain<Item> Expander::expandArray(const Context& context, const Property& property, const json::Value& array,
                                  bool isFromMap, bool isList) {
  Chain<Item> items;
  array.forEach([&](const json::Value& element) {
    const Result result = isList && element.isArray()
                              ? Result{Result::Shape::Array, expandArray(context, property, element, isFromMap, true)}
                              : expandAny(context, property, element, isFromMap);
    if (isList && array.isArray() && result.shape == Result::Shape::Array) {
      items.add(wrap(Keyword::List, result.items, element.source));
    } else {
      items.addAll(result.items);
    }
  });
  return items;
}

Expander::Result Expander::expandAny(const Context& context, const Property& property, const json::Value& value,
                                     bool isFromMap) {
  if (value.isNull()) return {};
  if (value.isObject()) return expandObject(context, property, value, isFromMap);
  if (value.isArray()) {
    const bool isList = property.term != nullptr && property.term->container.has(Keyword::List);
    return {Result::Shape::Array, expandArray(context, property, value, isFromMap, isList)};
  }
  const Context& scoped = withScope(context, property, value.source);
  return expandScalar(scoped, &scoped == &context ? property.term : scoped.find(property.key), value);
}

void Expander::addTypes(Frame& frame, const json::Value& member) {
  frame.hasTypeArray = member.isArray() || !frame.item.types.isEmpty();
  member.forEach([&](const json::Value& type) {
    if (!type.isString()) failToExpand(type.source, "invalid type value", "@type must be a string or an array of them");
    addLink(frame.item.types, expandIri(*frame.beforeTypes, type.text, true), type.source);
  });
}

void Expander::addReverse(const Context& context, Item& item, const json::Value& member) {
  if (!member.isObject()) failToExpand(member.source, "invalid @reverse value", "expected an object");
  for (const Item& map : expandAny(context, {Property::Role::Reverse}, member).items) {
    for (Link& link : map.links) {
      link.isReverse = !link.isReverse;
      if (link.isReverse) checkReversible(link.values);
    }
    item.links.addAll(map.links);
  }
}

/// Step 13.4.
void Expander::addKeyword(const Context& context, Frame& frame, Keyword keyword, const json::Value& member) {
  Item& item = frame.item;
  if (frame.property.role == Property::Role::Reverse)
    failToExpand(member.keyPlace(), "invalid reverse property map", "@reverse can hold only properties");
  if (keyword == Keyword::Nest) return addNested(context, frame, member);
  // The usual parsers keep the last value of a key that is repeated, so documents that have two ids are in use.
  if (keyword == Keyword::Id && item.keywords.has(keyword) && member.key == frame.idKey) {
    if (losses_.isNew(" repeated id")) {
      losses_.add({member.keyPlace(), "this object has had the same key, whose earlier value is dropped",
                   "give the object one identifier"});
    }
  } else if (item.keywords.has(keyword) && keyword != Keyword::Type && keyword != Keyword::Included) {
    failToExpand(member.keyPlace(), "colliding keywords", "an earlier key of this object stands for the same keyword");
  }
  const auto checkIsString = [&](std::string_view name) {
    if (!member.isString()) failToExpand(member.source, name, "expected a string");
  };
  switch (keyword) {
    case Keyword::Id:
      checkIsString("invalid @id value");
      item.id = expandIri(context, member.text, false);
      item.where = member.source;
      frame.idKey = member.key;
      break;
    case Keyword::Type: addTypes(frame, member); break;
    case Keyword::Graph: item.members.addAll(expandAny(context, {Property::Role::Ordinary}, member).items); break;
    case Keyword::Included:
      item.included.addAll(expandAny(context, {Property::Role::Ordinary}, member).items);
      for (const Item& other : item.included) {
        if (!other.isNode()) failToExpand(other.where, "invalid @included value", "expected a node object");
      }
      break;
    case Keyword::Value:
      if (!frame.isJson && !member.isScalar() && !member.isNull())
        failToExpand(member.source, "invalid value object value", "only with the @type @json can this be a @value");
      item.value = &member;
      break;
    case Keyword::Language:
      checkIsString("invalid language-tagged string");
      item.language = member.text;
      break;
    case Keyword::Direction:
      if (member.text != "ltr" && member.text != "rtl")
        failToExpand(member.source, "invalid base direction", R"(expected "ltr" or "rtl")");
      break;
    case Keyword::Index: checkIsString("invalid @index value"); break;
    case Keyword::List: item.members.addAll(expandArray(context, frame.property, member, false, true)); break;
    case Keyword::Set: item.members.addAll(expandAny(context, frame.property, member).items); break;
    case Keyword::Reverse: addReverse(context, item, member); break;
    default: return dropKey(member);
  }
  item.keywords.add(keyword);
}

/// Step 14.
void Expander::addNested(const Context& context, Frame& frame, const json::Value& member) {
  const Context& scoped =
      withScope(context, {Property::Role::Ordinary, member.key, context.find(member.key)}, member.keyPlace());
  member.forEach([&](const json::Value& nested) {
    bool isValid = nested.isObject();
    for (const json::Value& inner : nested) isValid = isValid && context.keywordOf(inner.key) != Keyword::Value;
    if (!isValid) failToExpand(nested.source, "invalid @nest value", "expected an object of properties");
    addMembers(scoped, frame, nested);
  });
}

Chain<Item> Expander::expandLanguageMap(const Context& context, const json::Value& map) {
  Chain<Item> items;
  for (const json::Value& entry : map) {
    entry.forEach([&](const json::Value& text) {
      if (text.isNull()) return;
      if (!text.isString()) failToExpand(text.source, "invalid language map value", "expected a string");
      Item& item = makeItem(Keyword::Value, text.source);
      item.value = &text;
      if (context.keywordOf(entry.key) != Keyword::None) item.language = entry.key;
      items.add(item);
    });
  }
  return items;
}

/// Steps 13.8.3.7.2 to 13.8.3.7.5: what the key of a map's entry says of an item under it.
void Expander::addIndex(const Context& context, const Term& term, const json::Value& entry, Item& item) {
  if (!term.index.empty()) {
    if (!item.isNode()) failToExpand(item.where, "invalid value object", "a value cannot be indexed by a property");
    auto& key = make<json::Value>();
    key = {.kind = json::Value::Kind::String, .text = entry.key, .source = entry.keyPlace()};
    addLink(item.links, expandKey(context, term.index), key.source).values =
        expandScalar(context, context.find(term.index), key).items;
  } else if (term.container.has(Keyword::Id) && !item.keywords.has(Keyword::Id)) {
    item.keywords.add(Keyword::Id);
    item.id = expandIri(context, entry.key, false);
  } else if (term.container.has(Keyword::Type)) {
    item.keywords.add(Keyword::Type);
    addLink(item.types, expandIri(context, entry.key, true), entry.keyPlace());
  }
}

/// Step 13.8.
Chain<Item> Expander::expandIndexMap(const Context& context, const Property& property, const json::Value& map) {
  const Keywords container = property.term->container;
  const Context& outer =
      context.previous && container.hasAny({Keyword::Id, Keyword::Type}) ? *context.previous : context;
  Chain<Item> items;
  for (const json::Value& entry : map) {
    const Term* type = container.has(Keyword::Type) ? outer.find(entry.key) : nullptr;
    const Context& inner = type != nullptr && type->context
                               ? contexts_.scoped(outer, *type, ContextCache::Scope::TypeMap, entry.keyPlace(), user_)
                               : outer;
    const Property own{property.role, property.key, inner.find(property.key)};
    for (Item* next = expandArray(inner, own, entry, true, false).first; next != nullptr;) {
      Item* item = std::exchange(next, next->next);
      item->next = nullptr;
      if (container.has(Keyword::Graph) && !item->isGraph()) item = &wrap(Keyword::Graph, {item, item}, item->where);
      if (context.keywordOf(entry.key) != Keyword::None) addIndex(context, *property.term, entry, *item);
      items.add(*item);
    }
  }
  return items;
}

/// Steps 13.5 to 13.14.
void Expander::addProperty(const Context& context, Item& item, const Term* term, Expanded iri,
                           const json::Value& member) {
  const Property property{Property::Role::Ordinary, member.key, term};
  const Keywords container = term == nullptr ? Keywords() : term->container;
  Result result{Result::Shape::Array};
  if (term != nullptr && term->coercion == Keyword::Json) {
    Item& literal = makeItem(Keyword::Value, member.source);
    literal.value = &member;
    addLink(literal.types, {"@json", Keyword::Json}, member.source);
    result.items.add(literal);
  } else if (member.isObject() && container.has(Keyword::Language)) {
    result.items = expandLanguageMap(context, member);
  } else if (member.isObject() && container.hasAny({Keyword::Index, Keyword::Id, Keyword::Type})) {
    result.items = expandIndexMap(context, property, member);
  } else {
    result = expandAny(context, property, member);
  }
  if (result.shape == Result::Shape::Null) return;

  Link& link = addLink(item.links, iri, member.keyPlace());
  if (container.has(Keyword::List) && (result.shape != Result::Shape::One || !result.items.first->isList())) {
    link.values.add(wrap(Keyword::List, result.items, member.source));
  } else if (container.has(Keyword::Graph) && !container.hasAny({Keyword::Id, Keyword::Index})) {
    for (Item* next = result.items.first; next != nullptr;) {
      Chain<Item> graph;
      graph.add(*std::exchange(next, next->next));
      link.values.add(wrap(Keyword::Graph, graph, member.source));
    }
  } else {
    link.values = result.items;
  }
  link.isReverse = term != nullptr && term->isReverse;
  if (link.isReverse) checkReversible(link.values);
}

void Expander::dropKey(const json::Value& member) {
  if (member.isNull() || !losses_.isNew(member.key)) return;
  const std::string key = parser::excerpt(member.key);
  if (hasKeywordForm(member.key)) {
    losses_.add({member.keyPlace(), fmt::format("the key \"{}\" is dropped, since it is no keyword of an object", key),
                 "check its spelling and its place"});
  } else {
    losses_.add({member.keyPlace(), fmt::format("the key \"{}\" is dropped, since no context gives it an IRI", key),
                 "define the key or an @vocab in the context, or read plain JSON with --input-json"});
  }
}

/// Step 13.
void Expander::addMembers(const Context& context, Frame& frame, const json::Value& object) {
  for (const json::Value& member : object) {
    const Term* term = context.find(member.key);
    const Expanded iri =
        term == nullptr ? expandKey(context, member.key) : Expanded{term->iri, term->keyword, term->iri.empty()};
    if (iri.keyword == Keyword::Context) continue;
    if (iri.isKeyword()) {
      addKeyword(context, frame, iri.keyword, member);
    } else if (iri.text.find(':') != std::string_view::npos) {
      addProperty(context, frame.item, term, iri, member);
    } else if (term == nullptr) {
      dropKey(member);
    }
  }
}

/// Steps 15 to 18. What floats free gives no triple anyway, so step 19 is left out.
Expander::Result Expander::finish(const Frame& frame) {
  using enum Keyword;
  Item& item = frame.item;
  if (item.isValue()) {
    checkValueObject(item, frame.isJson, frame.hasTypeArray);
    if (item.value->isNull() && !frame.isJson) return {};
  } else if (item.keywords.hasAny({Set, List})) {
    if (!item.links.isEmpty() || !item.keywords.isWithin({item.isList() ? List : Set, Index}))
      failToExpand(item.where, "invalid set or list object", "beside @list or @set there can be only @index");
    if (!item.isList()) return {Result::Shape::Array, item.members};
  } else if (item.keywords == Keywords{Language} && item.links.isEmpty()) {
    return {};
  }
  return {Result::Shape::One, {&item, &item}};
}

Expander::Result Expander::expandObject(const Context& context, const Property& property, const json::Value& object,
                                        bool isFromMap) {
  Frame frame{make<Item>(), property, &enter(context, property, object, isFromMap), false};
  frame.item.where = object.source.substr(0, 1);
  const Context& active = withTypes(*frame.beforeTypes, object, frame.isJson);
  addMembers(active, frame, object);
  return finish(frame);
}

Expander::Position Expander::positionIn(const json::Value& document, const json::Pointer& pointer) {
  const Context* context = &contexts_.initial();
  Property property{Property::Role::Ordinary};
  const json::Value* value = &document;
  for (const std::string& step : pointer) {
    if (value->isObject()) {
      bool isJson = false;
      context = &withTypes(enter(*context, property, *value, false), *value, isJson);
      property = {Property::Role::Ordinary, step, context->find(step)};
    }
    value = json::follow(*value, step);
    assert(value != nullptr);
  }
  return {context, std::string(property.key)};
}

Chain<Item> Expander::expand(const json::Value& value, const Position& position) {
  arena_.release();
  const Term* term = position.key.empty() ? nullptr : position.context->find(position.key);
  return expandArray(*position.context, {Property::Role::Ordinary, position.key, term}, value, false, false);
}

}  // namespace weir::engine::jsonld
