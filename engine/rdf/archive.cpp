#include "engine/rdf/archive.hpp"

namespace weir::engine {
namespace {

__extension__ using Unsigned128 = unsigned __int128;

constexpr std::size_t kPartSize = std::size_t{1} << 20U;
/// Below this are the two ids that are no terms, which are also the tags of IRIs and blank nodes.
constexpr std::uint32_t kSpelled = 2;

}  // namespace

void failAsDamaged() { throw Error("the stored state is damaged"); }

/// The version is written as a negative number, whose first byte is odd. Format 1 starts with one that is not negative.
void Archive::transferVersion() {
  if (isReading_) refill();
  version_ = isReading_ && bytes_[at_] % 2 == 0 ? 1 : -pass(-kVersion);
  if (version_ < 1 || version_ > kVersion) failAsDamaged();
}

void Archive::record(std::string_view tag, const std::function<void(Archive&)>& body) {
  if (version_ == 1) return body(*this);
  if (pass(std::string(tag)) != tag) failAsDamaged();
  isReading_ ? readRecord(body) : writeRecord(body);
}

void Archive::writeRecord(const std::function<void(Archive&)>& body) {
  Archive inner = writing(terms_, [this](std::string_view part) { pass(std::string(part)); });
  body(inner);
  if (!inner.bytes_.empty()) pass(inner.take());
  pass(std::string());
}

void Archive::readRecord(const std::function<void(Archive&)>& body) {
  Archive inner = reading(terms_, {}, [this] { return pass(std::string()); });
  inner.version_ = version_;
  body(inner);
  if (inner.at_ != inner.bytes_.size() || !pass(std::string()).empty()) failAsDamaged();
}

void Archive::refill() {
  if (at_ < bytes_.size()) return;
  bytes_ = read_ ? read_() : "";
  at_ = 0;
  if (bytes_.empty()) failAsDamaged();
}

void Archive::one(Int128& number) {
  if (!isReading_) {
    if (write_ && bytes_.size() >= kPartSize) write_(take());
    Unsigned128 bits = static_cast<Unsigned128>(number) << 1U ^ static_cast<Unsigned128>(number >> 127U);
    for (; bits >= 0x80; bits >>= 7U) bytes_ += static_cast<char>(bits | 0x80U);
    bytes_ += static_cast<char>(bits);
    return;
  }
  Unsigned128 bits = 0;
  for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
    if (shift >= 128) failAsDamaged();
    refill();
    byte = static_cast<unsigned char>(bytes_[at_++]);
    bits |= static_cast<Unsigned128>(byte & 0x7fU) << shift;
  }
  number = static_cast<Int128>(bits >> 1U) ^ -static_cast<Int128>(bits & 1U);
}

void Archive::one(std::string& text) {
  const std::size_t size = pass(text.size());
  if (!isReading_) return void(bytes_ += text);
  for (text.clear(); text.size() < size;) {
    refill();
    const std::size_t count = std::min(size - text.size(), bytes_.size() - at_);
    text.append(bytes_, std::exchange(at_, at_ + count), count);
  }
}

void Archive::term(Id& id) {
  std::uint32_t code = 0;
  if (!isReading_) {
    const auto found = numbers_.find(id);
    code = found != numbers_.end() ? found->second : std::min(id, kSpelled);
  }
  one(code);
  if (code != kSpelled) {
    if (isReading_ && code > kSpelled + known_.size()) failAsDamaged();
    if (isReading_) id = code < kSpelled ? code : known_[code - kSpelled - 1];
    return;
  }
  Id tag = isReading_ ? 0 : (*terms_)[id].tag;
  term(tag);
  if (tag == id::kTripleTag) {
    Triple parts = isReading_ ? Triple() : (*terms_)[id].parts();
    terms(parts);
    if (isReading_) id = terms_->triple(parts);
    if (id == id::kUnbound) failAsDamaged();
  } else {
    const std::string text = pass(std::string(isReading_ ? "" : (*terms_)[id].text()));
    if (isReading_) id = terms_->intern(text, tag);
  }
  if (isReading_) {
    known_.push_back(id);
  } else {
    numbers_.emplace(id, static_cast<std::uint32_t>(numbers_.size()) + kSpelled + 1);
  }
}

}  // namespace weir::engine
