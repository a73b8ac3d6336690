#pragma once

#include "engine/rete/join_batch.hpp"
#include "engine/rete/join_order.hpp"

namespace weir::engine {

/// A join often goes from a changed row through the schema, and then asks whether the row's subject or object has some
/// quad: is this member of a class also in one of those that it is intersected with? For the rows of one class or
/// predicate, the way through the schema is the same. The sieve has the questions at its ends, so that a row costs a
/// look at the primary index for each, and only the few that may be answered with yes go on through the join.
struct Sieve {
  /// A quad to look for, with the terms of the row that the sieve was made for.
  struct Question {
    Quad quad;
    Position subject, object;  ///< where another row has its terms for these places; kGraph for no row's
  };
  /// A question, asked of a row.
  struct Lookup {
    RowId row;
    std::uint32_t question;
    Hash hash;
  };

  /// What a row must have in common with the one that the sieve was made for.
  QuadKey common;
  /// The slots of the row's subject and object, or of its subject twice if the object is in common.
  std::array<Slot, 2> own{};
  std::size_t room = 0;  ///< for further rows of the schema
  FlatBuffer<Question> questions;
  Suspensions ways;  ///< for each question, how the join got to it
  FlatBuffer<Lookup> lookups;

  bool isOwn(Slot slot) const { return slot == own[0] || slot == own[1]; }
  Position placeOf(Slot slot) const {
    if (slot == own[0]) return kSubject;
    return slot == own[1] ? kObject : kGraph;
  }
};

}  // namespace weir::engine
