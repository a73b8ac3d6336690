#include "engine/rdf/dictionary.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <string>

#include "engine/base/checked.hpp"
#include "engine/rdf/literal.hpp"
#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

constexpr std::string_view kWorkingPrefix = "urn:weir:work:";

std::size_t weightOf(std::size_t length) { return 1 + length / TextPool::kLongest; }

}  // namespace

Dictionary::Dictionary() : values_(id::kFirstFree) {
  for (const char* name : {"string",
                           "boolean",
                           "decimal",
                           "float",
                           "double",
                           "dateTime",
                           "dateTimeStamp",
                           "date",
                           "time",
                           "duration",
                           "dayTimeDuration",
                           "yearMonthDuration",
                           "integer",
                           "long",
                           "int",
                           "short",
                           "byte",
                           "nonNegativeInteger",
                           "positiveInteger",
                           "nonPositiveInteger",
                           "negativeInteger",
                           "unsignedLong",
                           "unsignedInt",
                           "unsignedShort",
                           "unsignedByte"}) {
    iri(std::string(parser::iri::kXsd) + name);
  }
  iri(std::string(parser::iri::kRdf) + "langString");
  iri(parser::iri::kType);
  iri("urn:weir:clock");
  iri("urn:weir:now");
  intern("false", id::kBoolean);
  intern("true", id::kBoolean);
  for (const char* name : {"gYear", "gYearMonth", "gMonth", "gMonthDay", "gDay"}) {
    iri(std::string(parser::iri::kXsd) + name);
  }
  iri(parser::iri::kDirLangString);
  iri(parser::iri::kViolations);
  iri("urn:weir:work:event");
  iri("urn:weir:work:facts");
  // No literal can have a blank node as its datatype, and no input this label.
  blank("triple term");
}

Dictionary::~Dictionary() {
  for (Id id = id::kFirstFree; id < end_; ++id) {
    if (values_[id].size > TextPool::kLongest) delete[] values_[id].data;
  }
}

Hash Dictionary::hashText(std::string_view text) { return static_cast<Hash>(XXH3_64bits(text.data(), text.size())); }

Id Dictionary::intern(std::string_view text, Id tag, Hash textHash) {
  const Hash hash = hashOf(textHash, tag);
  NumberSlot& slot =
      table_.locate(hash, [&](Id id) { return values_[id].tag == tag && isSameText(values_[id].text(), text); });
  if (slot.value != 0) return slot.value;
  const Id id = create(text, tag);
  table_.fill(slot, {hash, id});
  young_.add({hash, id}, end_);
  return id;
}

Id Dictionary::create(std::string_view text, Id tag) {
  constexpr Id kMostIds = Id{1} << 31U;
  if (free_.empty()) {
    if (end_ == kMostIds) throw Error("there are more than 2^31 terms in use");
    values_.cover(std::size_t{end_} + 1);
    free_.push_back(end_++);
    isUsed_.resize(end_);
  }
  char* copy = text.size() > TextPool::kLongest ? new char[text.size()] : pool_.allocate(text.size());
  // What follows reads the original, since a read of the copy would have to wait for it.
  text.copy(copy, text.size());
  const Id id = free_.back();
  free_.pop_back();
  if (constexpr std::size_t kAhead = 4; free_.size() >= kAhead)
    prefetchLine(&values_[free_[free_.size() - kAhead]].type);
  isUsed_.set(id);
  hasOwnTags_ = hasOwnTags_ || tag >= id::kFirstFree;
  growth_ += weightOf(text.size());

  Value& value = values_[id];
  if (tag == Value::kIriTag) {
    value = Value::iri(text);
    value.isWorking = text.starts_with(kWorkingPrefix);
  } else if (tag == Value::kBlankTag) {
    value = Value::blank(text);
  } else if (tag == id::kTripleTag) {
    value = Value::of(Type::Triple, text, tag);
    const Value& object = values_[value.parts()[kObject]];
    value.fraction = object.isTriple() ? object.fraction + 1 : 1;
    hasTriples_ = true;
  } else {
    value = values_[tag].type == Type::String ? Value::of(Type::LangString, text, tag) : decodeLiteral(text, tag);
  }
  value.data = copy;
  value.id = id;
  return id;
}

Id Dictionary::intern(const Value& value) {
  if (value.id != id::kUnbound || value.isNone()) return value.id;
  const bool isSmall = value.data == nullptr && value.tag == id::kInteger &&
                       static_cast<std::uint64_t>(value.whole) < smallIntegers_.size();
  if (isSmall && smallIntegers_[value.whole] != id::kUnbound) return smallIntegers_[value.whole];
  const std::int64_t number = value.whole;
  scratch_.reset();
  const Id id = intern(lexicalForm(value, scratch_), value.tag);
  if (isSmall) smallIntegers_[number] = id;
  return id;
}

Id Dictionary::triple(const Triple& parts) {
  if (!values_[parts[kSubject]].isResource() || values_[parts[kPredicate]].type != Type::Iri ||
      values_[parts[kObject]].isNone())
    return id::kUnbound;
  return intern({reinterpret_cast<const char*>(parts.data()), sizeof parts}, id::kTripleTag);
}

Id Dictionary::language(std::string_view tag) {
  // The case that BCP 47 recommends: en, en-GB, sr-Latn, but all lower after a singleton as in en-x-gb.
  std::string normal = parser::lowerCase(tag);
  for (std::size_t start = normal.find('-'); start != std::string::npos && start > 1;) {
    const std::size_t end = normal.find('-', ++start);
    const std::size_t length = std::min(end, normal.size()) - start;
    if (length <= 1) break;
    if (length == 2 || length == 4) normal[start] = parser::toUpper(normal[start]);
    if (length == 2) normal[start + 1] = parser::toUpper(normal[start + 1]);
    start = end;
  }
  return string(normal);
}

Id Dictionary::freshBlank() { return blank(labels.letter + std::to_string(++labels.count)); }

void Dictionary::release(Id id) {
  Value& value = values_[id];
  isUsed_.reset(id);
  survivors_ -= weightOf(value.size);
  if (value.size > TextPool::kLongest) {
    delete[] value.data;
  } else {
    pool_.release(const_cast<char*>(value.data), value.size);
  }
  value = {};
}

Root::Root(Dictionary& terms) { terms.roots_.push_back(*this); }

Marks Dictionary::startMarking(Generation generation) const {
  Marks marks(generation == Generation::Young ? isOld_ : IdSet(), generation, epoch_);
  marks.marked_.resize(end_);
  for (const Root& root : roots_) root.mark(marks);
  return marks;
}

void Dictionary::markPartsOfTriples(Marks& marks) const {
  for (Id id = id::kFirstFree; id < end_; ++id) {
    for (Id inner = id; marks.has(inner) && values_[inner].isTriple(); inner = values_[inner].parts()[kObject])
      marks.addAll(values_[inner].parts());
  }
}

void Dictionary::sweep(Marks& marks) {
  for (Id id = 0; id < id::kFirstFree; ++id) marks.add(id);
  survivors_ += std::exchange(growth_, 0);
  marks.generation() == Generation::Young ? sweepYoung(marks) : sweepAll(marks);
  young_.restart();
  ++epoch_;
  smallIntegers_ = {};
  isOld_ = marks.marked_;
}

/// Youngest first, since a term is younger than its tag and its parts.
void Dictionary::sweepYoung(Marks& marks) {
  const std::span<const NumberSlot> young = young_.items();
  for (auto at = young.rbegin(); at != young.rend(); ++at) {
    if (constexpr std::ptrdiff_t kAhead = 16; young.rend() - at > kAhead) table_.prefetch(at[kAhead].hash);
    const auto [hash, id] = *at;
    if (marks.has(id)) {
      marks.add(values_[id].tag);
      if (values_[id].isTriple()) marks.addAll(values_[id].parts());
    } else {
      table_.erase(hash, id);
      release(id);
      if (!kIsChecked) free_.push_back(id);
    }
  }
}

void Dictionary::sweepAll(Marks& marks) {
  if (hasTriples_) markPartsOfTriples(marks);
  for (Id id = id::kFirstFree; (hasOwnTags_ || kIsChecked) && id < end_; ++id) {
    assert(!marks.has(id) || isLive(id));
    if (marks.has(id)) marks.add(values_[id].tag);
  }
  table_.retain([&](Id id) { return marks.has(id); });
  const IdSet going = isUsed_ - marks.marked_;
  const std::size_t wereFree = free_.size();
  for (std::size_t id = going.find_first(); id != IdSet::npos; id = going.find_next(id))
    free_.push_back(static_cast<Id>(id));
  constexpr std::size_t kAhead = 16;
  for (std::size_t i = wereFree; i < free_.size(); ++i) {
    if (i + kAhead < free_.size()) prefetchLine(&values_[free_[i + kAhead]]);
    release(free_[i]);
  }
  if (kIsChecked) free_.resize(wereFree);
  std::reverse(free_.begin() + static_cast<std::ptrdiff_t>(wereFree), free_.end());
}

}  // namespace weir::engine
