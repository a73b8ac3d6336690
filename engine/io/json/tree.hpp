#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace weir::engine::json {

/// A value in a Tree. Its descendants follow it in memory, and a loop over it visits its members or elements.
struct Value {
  enum class Kind : std::uint8_t { Null, Boolean, Integer, Decimal, Double, String, Array, Object };

  class Iterator {
   public:
    explicit Iterator(const Value* at) : at_(at) {}
    const Value& operator*() const { return *at_; }
    void operator++() { at_ += at_->extent; }
    bool operator==(const Iterator&) const = default;

   private:
    const Value* at_;
  };

  Kind kind = Kind::Null;
  std::uint32_t size = 0;    ///< how many members or elements it has
  std::uint32_t extent = 1;  ///< how many Values it takes up, with its descendants
  std::string_view key;      ///< if it is a member of an object
  std::string_view text;     ///< a string without its escapes, or another scalar as it is written
  std::string_view source;   ///< all of it in the Tree's text
  const char* keySource = nullptr;

  Iterator begin() const { return Iterator(this + 1); }
  Iterator end() const { return Iterator(this + extent); }
  bool isNull() const { return kind == Kind::Null; }
  bool isBoolean() const { return kind == Kind::Boolean; }
  bool isTrue() const { return isBoolean() && text == "true"; }
  bool isNumber() const { return kind >= Kind::Integer && kind <= Kind::Double; }
  bool isString() const { return kind == Kind::String; }
  bool isArray() const { return kind == Kind::Array; }
  bool isObject() const { return kind == Kind::Object; }
  bool isScalar() const { return !isNull() && !isArray() && !isObject(); }
  /// Null if it is no object or has no such member.
  const Value* find(std::string_view name) const;
  /// Where a message about its key points.
  std::string_view keyPlace() const { return keySource == nullptr ? source : std::string_view(keySource, key.size()); }

  /// Visits the elements of an array, or else the value itself.
  template <class Visit>
  void forEach(const Visit& visit) const {
    if (!isArray()) return visit(*this);
    for (const Value& element : *this) visit(element);
  }
};

/// What is wrong at a place in the text of a Tree. The reader that knows the text's file makes a SyntaxError of it.
struct Fault {
  std::string_view where;
  std::string cause;
  std::string hint;
};

/// One JSON text (RFC 8259), parsed by simdjson. Numbers stay as they are written. Python's NaN is read as null, and
/// its Infinity as the double INF.
class Tree {
 public:
  Tree();
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree();

  /// Copies the text, and replaces all Values. Throws Fault.
  void parse(std::string_view text, std::uint64_t maxNesting);
  const Value& root() const { return values_.front(); }
  std::string_view text() const { return {padded_.data() + 1, length_}; }

 private:
  class Builder;

  std::unique_ptr<Builder> builder_;
  std::string padded_;
  std::size_t length_ = 0;
  std::vector<Value> values_;
};

}  // namespace weir::engine::json
