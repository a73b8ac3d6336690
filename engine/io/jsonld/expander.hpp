#pragma once

#include <memory_resource>

#include "engine/io/json/pointer.hpp"
#include "engine/io/jsonld/context_cache.hpp"
#include "engine/io/jsonld/item.hpp"
#include "engine/io/jsonld/losses.hpp"

namespace weir::engine::jsonld {

/// The expansion algorithm (5.1), without what only the expanded text needs: @index and @direction are checked, but
/// not kept. A Fault's cause starts with the specification's name for the error.
class Expander {
 public:
  /// Where a value stands in its document.
  struct Position {
    const Context* context;
    std::string key;  ///< of the property whose value it is; empty at the top
  };

  Expander(ContextCache& contexts, ContextCache::User user, Losses& losses);

  /// The position of the elements of the array that `pointer` names. Throws Fault.
  Position positionIn(const json::Value& document, const json::Pointer& pointer);
  /// The items are valid until the next call, and for no longer than `value` and the contexts. Throws Fault.
  Chain<Item> expand(const json::Value& value, const Position& position);

 private:
  /// The active property.
  struct Property {
    enum class Role { Ordinary, Reverse };

    Role role;
    std::string_view key;
    const Term* term = nullptr;
  };
  struct Result {
    enum class Shape { Null, One, Array };

    Shape shape = Shape::Null;
    Chain<Item> items;
  };
  /// An object that is being expanded.
  struct Frame {
    Item& item;
    const Property& property;
    const Context* beforeTypes;  ///< the context without those that its types bring
    bool isJson;                 ///< its @value is a JSON literal
    bool hasTypeArray = false;
    std::string_view idKey;
  };

  template <class T>
  T& make() {
    return *new (arena_.allocate(sizeof(T), alignof(T))) T();
  }
  Item& makeItem(Keyword keyword, std::string_view where);
  Item& wrap(Keyword keyword, Chain<Item> members, std::string_view where);
  Link& addLink(Chain<Link>& links, Expanded iri, std::string_view where);
  std::string_view keep(std::string_view text);
  Expanded expandKey(const Context& context, std::string_view key);
  Expanded expandIri(const Context& context, std::string_view text, bool usesVocabulary);

  const Context& withScope(const Context& context, const Property& property, std::string_view where);
  /// Steps 7 to 9.
  const Context& enter(const Context& context, const Property& property, const json::Value& object, bool isFromMap);
  /// Steps 11 and 12.
  const Context& withTypes(const Context& context, const json::Value& object, bool& isJson);

  Result expandAny(const Context& context, const Property& property, const json::Value& value, bool isFromMap = false);
  Chain<Item> expandArray(const Context& context, const Property& property, const json::Value& array, bool isFromMap,
                          bool isList);
  Result expandScalar(const Context& context, const Term* term, const json::Value& value);
  Result expandObject(const Context& context, const Property& property, const json::Value& object, bool isFromMap);
  void addMembers(const Context& context, Frame& frame, const json::Value& object);
  void addNested(const Context& context, Frame& frame, const json::Value& member);
  void addKeyword(const Context& context, Frame& frame, Keyword keyword, const json::Value& member);
  void addTypes(Frame& frame, const json::Value& member);
  void addReverse(const Context& context, Item& item, const json::Value& member);
  void addProperty(const Context& context, Item& item, const Term* term, Expanded iri, const json::Value& member);
  Chain<Item> expandLanguageMap(const Context& context, const json::Value& map);
  Chain<Item> expandIndexMap(const Context& context, const Property& property, const json::Value& map);
  void addIndex(const Context& context, const Term& term, const json::Value& entry, Item& item);
  Result finish(const Frame& frame);
  void dropKey(const json::Value& member);

  ContextCache& contexts_;
  ContextCache::User user_;
  Losses& losses_;
  std::vector<std::byte> firstBlock_;
  std::pmr::monotonic_buffer_resource arena_;
  std::string scratch_;
  std::vector<const json::Value*> scopedTypes_;
};

}  // namespace weir::engine::jsonld
