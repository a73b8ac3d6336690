#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/rdf/dictionary.hpp"

namespace weir::engine {

/// Throws the Error for a state that cannot be what was stored.
[[noreturn]] void failAsDamaged();

/// Values as bytes, written or read by the same code, so that the two cannot drift apart.
///
/// A number is zigzag LEB128, a text or a list follows its length, and a term is spelled out where it first occurs.
/// What goes through here is the stored state of a server: changing any transfer() needs a new format version, and an
/// enumeration that goes through here is numbered by hand.
///
/// From format 2 on, an archive starts with its version and is made of records. A record is its tag and then its bytes
/// in parts, each after its length, up to an empty part. It spells its own terms, so it can be read without the others.
class Archive {
 public:
  static constexpr int kVersion = 2;

  using WritePart = std::function<void(std::string_view part)>;
  /// Gives an empty text at the end.
  using ReadPart = std::function<std::string()>;

  /// No term may be freed while an archive is in use. `terms` may be null if there are none.
  static Archive writing(Dictionary* terms, WritePart write = {}) { return {terms, std::move(write), {}, {}, false}; }
  static Archive reading(Dictionary* terms, std::string bytes, ReadPart more = {}) {
    return {terms, {}, std::move(more), std::move(bytes), true};
  }

  bool isReading() const { return isReading_; }
  /// The format, which is kVersion unless transferVersion() has read another.
  int version() const { return version_; }
  /// At the start of a checkpoint or of an entry of the log.
  void transferVersion();
  /// Transfers a record through `body`, which gets an archive for it. Format 1 has only the contents.
  void record(std::string_view tag, const std::function<void(Archive&)>& body);

  /// Of one that reads from bytes that it was given whole.
  bool isAtEnd() const { return at_ == bytes_.size(); }
  /// What has been written, less the parts that have been given out.
  std::string take() { return std::exchange(bytes_, {}); }

  /// Numbers, enumerations, texts, pairs, optionals and lists of those, and whatever has a transfer(Archive&).
  template <class... Values>
  void operator()(Values&... values) {
    (one(values), ...);
  }
  /// Gives `value` when writing, and what was written when reading.
  template <class T>
  T pass(T value) {
    one(value);
    return value;
  }
  void term(Id& id);
  /// As many as `ids` has.
  template <class Ids>
  void terms(Ids& ids) {
    for (Id& id : ids) term(id);
  }
  template <class Items, class Each>
  void list(Items& items, const Each& each) {
    const std::size_t size = pass(items.size());
    for (std::size_t i = 0; i < size; ++i) each(isReading_ ? items.emplace_back() : items[i]);
  }

 private:
  Archive(Dictionary* terms, WritePart write, ReadPart read, std::string bytes, bool isReading)
      : terms_(terms),
        write_(std::move(write)),
        read_(std::move(read)),
        bytes_(std::move(bytes)),
        isReading_(isReading) {}

  void writeRecord(const std::function<void(Archive&)>& body);
  void readRecord(const std::function<void(Archive&)>& body);
  void one(Int128& number);
  void one(std::string& text);
  template <class A, class B>
  void one(std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class T>
  void one(std::optional<T>& value) {
    if (!pass(value.has_value())) return value.reset();
    one(value ? *value : value.emplace());
  }
  template <class T>
  void one(std::vector<T>& items) {
    if (isReading_) items.clear();
    list(items, [&](T& item) { one(item); });
  }
  template <class T>
  void one(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      auto wide = static_cast<Int128>(value);
      one(wide);
      value = static_cast<T>(wide);
    } else {
      value.transfer(*this);
    }
  }
  void refill();

  Dictionary* terms_;
  WritePart write_;
  ReadPart read_;
  std::string bytes_;
  std::size_t at_ = 0;
  bool isReading_;
  int version_ = kVersion;
  boost::unordered_flat_map<Id, std::uint32_t> numbers_;
  std::vector<Id> known_;
};

}  // namespace weir::engine
