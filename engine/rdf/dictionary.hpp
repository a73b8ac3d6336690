#pragma once

#include <boost/dynamic_bitset.hpp>
#include <boost/intrusive/list.hpp>

#include <cassert>
#include <string_view>
#include <vector>

#include "engine/base/checked.hpp"
#include "engine/base/probed_table.hpp"
#include "engine/base/recents.hpp"
#include "engine/base/same_text.hpp"
#include "engine/base/scratch.hpp"
#include "engine/base/text_pool.hpp"
#include "engine/rdf/value.hpp"

namespace weir::engine {

/// A bit for each id.
using IdSet = boost::dynamic_bitset<>;

/// The terms that a collection may free: those made since the last one, or any.
enum class Generation { Young, All };

/// How many collections there have been.
using Epoch = std::uint64_t;

/// The terms that something still holds.
class Marks {
 public:
  Generation generation() const { return generation_; }

  void add(Id id) {
    marked_.set(id);
    ++work_;
  }
  template <class Some>
  void addAll(const Some& ids) {
    for (const Id id : ids) marked_.set(id);
    work_ += std::size(ids);
  }
  bool has(Id id) const { return marked_.test(id); }

  /// Runs `mark`, which visits holders that got their latest term in the epoch `changed`. What they have held since
  /// before the last collection is old, so a marking of young terms passes over them.
  template <class Mark>
  void addSettled(Epoch changed, const Mark& mark) {
    const bool isNeeded = generation_ == Generation::All || changed == epoch_;
    if (!isNeeded && !kIsChecked) return;
    const std::size_t workBefore = work_;
    [[maybe_unused]] const std::size_t markedBefore = kIsChecked ? marked_.count() : 0;
    mark();
    assert(!kIsChecked || isNeeded || marked_.count() == markedBefore);
    settledWork_ += work_ - workBefore;
  }
  /// Counts the cache misses of reaching a rule, a join or a node, even if that holds nothing.
  void countVisit() {
    constexpr std::size_t kMarksForAVisit = 80;
    work_ += kMarksForAVisit;
  }
  std::size_t work() const { return work_; }
  /// The part of that which a marking of young terms would take too.
  std::size_t youngWork() const { return work_ - settledWork_; }

  /// For addSettled(), where the young terms of the holders have been marked in another way.
  static constexpr Epoch kLongAgo = UINT64_MAX;

 private:
  friend class Dictionary;
  Marks(IdSet marked, Generation generation, Epoch epoch)
      : marked_(std::move(marked)), generation_(generation), epoch_(epoch) {}

  IdSet marked_;
  Generation generation_;
  Epoch epoch_;
  std::size_t work_ = 0;
  std::size_t settledWork_ = 0;
};

class Dictionary;

/// The base of whatever holds term ids across a safepoint outside the runtime. A root enrols with the dictionary when
/// it is made and leaves when it is destroyed, so no collection can overlook it. Rooted makes one of a plain value.
class Root : public boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  explicit Root(Dictionary& terms);
  Root(const Root&) = delete;
  Root& operator=(const Root&) = delete;
  virtual ~Root() = default;

  virtual void mark(Marks& marks) const = 0;
};

/// Gives each term an id, and decodes its value once. Terms are freed by marking and sweeping, so holding an id
/// costs nothing; the owner sweeps only at points where every id in use can be marked.
class Dictionary {
 public:
  Dictionary();
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary();

  /// The reference lasts until the next term is made; the text as long as the term.
  const Value& operator[](Id id) const {
    assert(isLive(id));
    return values_[id];
  }
  /// Whether the id has been given out, and not freed since.
  bool isLive(Id id) const { return id < id::kFirstFree || (id < end_ && !values_[id].isNone()); }

  /// Whether the id, which may have been freed, stands for this IRI.
  [[gnu::always_inline]] bool isIri(Id id, std::string_view text) const {
    const Value& value = values_[id];
    return value.type == Type::Iri && isSameText(value.text(), text);
  }

  Id iri(std::string_view text) { return intern(text, Value::kIriTag); }
  Id blank(std::string_view label) { return intern(label, Value::kBlankTag); }
  Id string(std::string_view text) { return intern(text, id::kString); }
  /// The tag for strings in this language, which may end in a base direction. Tags that differ only in case are the
  /// same.
  Id language(std::string_view tag);
  /// The unbound id unless the subject is an IRI or a blank node, the predicate an IRI, and the object bound.
  Id triple(const Triple& parts);
  /// `tag` is a datatype, a language() or one of the tags in Value.
  Id intern(std::string_view text, Id tag) { return intern(text, tag, hashText(text)); }
  Id intern(std::string_view text, Id tag, Hash textHash);
  Id intern(const Value& value);
  Id freshBlank();
  static Hash hashText(std::string_view text);
  void prefetch(Hash textHash, Id tag) const { table_.prefetch(hashOf(textHash, tag)); }
  /// The second stage of a prefetch. Returns the id that the term probably has, or the unbound one.
  Id prefetchValue(Hash textHash, Id tag) const {
    const Id id = table_.locate(hashOf(textHash, tag), [](Id) { return true; }).value;
    prefetchLine(&values_[id].data);
    prefetchLine(&values_[id].isWorking);
    return id;
  }
  /// The third.
  void prefetchText(Id id) const {
    prefetchLine(values_[id].data);
    prefetchLine(values_[id].data + values_[id].size);
  }

  std::size_t size() const { return table_.size(); }
  /// No id is this high.
  std::size_t ids() const { return end_; }
  /// What has been made since the last sweep, in terms of a usual length.
  std::size_t growth() const { return growth_; }
  /// The same measure of all that the last sweep left.
  std::size_t survivors() const { return survivors_; }
  Epoch epoch() const { return epoch_; }
  /// Whether it can still tell which terms are young.
  bool knowsYoung() const { return young_.isComplete(); }
  /// The marks of all roots, to which the owner adds its own. For the young generation, all other terms start marked.
  Marks startMarking(Generation generation = Generation::All) const;
  void sweep(Marks& marks);

  /// Where the labels of freshBlank() come from.
  struct Labels {
    char letter = 'r';
    std::uint64_t count = 0;
  } labels;

 private:
  friend class Root;

  static Hash hashOf(Hash textHash, Id tag) { return textHash + tag * 0x9e3779b1U; }
  Id create(std::string_view text, Id tag);
  void release(Id id);
  void markPartsOfTriples(Marks& marks) const;
  void sweepYoung(Marks& marks);
  void sweepAll(Marks& marks);

  PagedArray<Value> values_;
  NumberSet table_;
  TextPool pool_;
  std::vector<Id> free_;
  Recents<NumberSlot> young_;
  IdSet isUsed_;
  IdSet isOld_;
  std::array<Id, 256> smallIntegers_{};  ///< those that have been computed since the last sweep
  Id end_ = id::kString;
  Epoch epoch_ = 0;
  std::size_t growth_ = 0;
  std::size_t survivors_ = 0;
  bool hasTriples_ = false;
  bool hasOwnTags_ = false;  ///< languages, or datatypes that not every dictionary starts with
  Scratch scratch_;
  boost::intrusive::list<Root, boost::intrusive::constant_time_size<false>> roots_;
};

}  // namespace weir::engine
