#pragma once

#include <limits>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "engine/base/chain_index.hpp"
#include "engine/rdf/comparison.hpp"

namespace weir::engine {

/// Rows by the value of one term, within groups that agree on some others. It serves the filters that hashing ids
/// cannot. A search may give rows too many, never too few, so the filter is still applied.
class SortedIndex {
 public:
  enum class Kind : std::uint8_t {
    Order,     ///< for "<" and ">"
    Equality,  ///< for "="
    Prefix,    ///< for STRSTARTS, holding the prefixes
  };
  struct Interval {
    Type scale = Type::None;
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
  };

  explicit SortedIndex(Kind kind) : kind_(kind) {}

  Kind kind() const { return kind_; }
  /// Nothing if no search of this kind finds the value, or can be made for it.
  static std::optional<SortKey> keyOf(Kind kind, const Value& value);
  /// An xsd:float compares after rounding to single precision, so intervals must be wider if there is one.
  bool hasFloats() const { return floats_ > 0; }

  void insert(Hash group, const Value& value, RowId row);
  void erase(Hash group, const Value& value, RowId row);

  template <class Visit>
  void search(Hash group, const Interval& interval, const Visit& visit) const {
    const Entry last{group, interval.scale, interval.high, ~RowId{0}};
    for (auto at = entries_.lower_bound({group, interval.scale, interval.low, 0}); at != entries_.end() && *at < last;
         ++at) {
      visit(std::get<3>(*at));
    }
  }
  template <class Visit>
  void searchPrefixesOf(Hash group, std::string_view text, const Visit& visit) const {
    for (auto at = lengths_.begin(); at != lengths_.end() && at->first <= text.size(); ++at) {
      const double position = positionOf(text.substr(0, at->first));
      search(group, {Type::String, position, position}, visit);
    }
  }

 private:
  using Entry = std::tuple<Hash, Type, double, RowId>;
  /// Different for texts of different lengths.
  static double positionOf(std::string_view text);

  Kind kind_;
  std::set<Entry> entries_;
  std::map<std::size_t, std::size_t> lengths_;  ///< how many prefixes have each length
  std::size_t floats_ = 0;
};

}  // namespace weir::engine
