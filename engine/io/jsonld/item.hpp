#pragma once

#include "engine/io/jsonld/context.hpp"

namespace weir::engine::jsonld {

/// A list whose members are in an arena, and are linked by their `next`. A member is in one chain at a time.
template <class Member>
struct Chain {
  class Iterator {
   public:
    explicit Iterator(Member* at) : at_(at) {}
    Member& operator*() const { return *at_; }
    void operator++() { at_ = at_->next; }
    bool operator==(const Iterator&) const = default;

   private:
    Member* at_;
  };

  Iterator begin() const { return Iterator(first); }
  Iterator end() const { return Iterator(nullptr); }
  bool isEmpty() const { return first == nullptr; }
  void add(Member& member) {
    member.next = nullptr;
    addAll({&member, &member});
  }
  void addAll(Chain others) {
    if (others.isEmpty()) return;
    (isEmpty() ? first : last->next) = others.first;
    last = others.last;
  }

  Member* first = nullptr;
  Member* last = nullptr;
};

struct Item;

/// A property of an Item with its values, or one of its types.
struct Link {
  Expanded iri;
  std::string_view where;
  Chain<Item> values;
  bool isReverse = false;
  Link* next = nullptr;
};

/// An object of the expanded form (5.1): a node, a value, a list, or until it is unwrapped a set.
struct Item {
  bool isValue() const { return keywords.has(Keyword::Value); }
  bool isList() const { return keywords.has(Keyword::List); }
  bool isNode() const { return !isValue() && !isList(); }
  bool isGraph() const {
    return keywords.has(Keyword::Graph) && links.isEmpty() &&
           keywords.isWithin({Keyword::Graph, Keyword::Id, Keyword::Index});
  }

  Keywords keywords;  ///< the ones that it has
  std::string_view where;
  Expanded id;
  const json::Value* value = nullptr;
  std::string_view language;
  Chain<Link> types;
  Chain<Link> links;
  Chain<Item> members;  ///< of its @graph, @list or @set
  Chain<Item> included;
  Item* next = nullptr;
};

}  // namespace weir::engine::jsonld
