#include "engine/io/json/framer.hpp"

#include <cassert>
#include <cstring>

#include "parser/unicode.hpp"

namespace weir::engine::json {

Framer::Framer(std::unique_ptr<parser::ByteSource> source, const std::string& name)
    : source_(parser::asUtf8(std::move(source), name)), place_{name, 1, 1} {}

void Framer::drop(std::size_t count) {
  assert(count <= held().size());
  mark_ += count;
}

const parser::Place& Framer::place() {
  place_.skip({buffer_.data() + placed_, mark_ - placed_});
  placed_ = mark_;
  return place_;
}

bool Framer::readMore() {
  constexpr std::size_t kLeastRoom = 2048;
  constexpr std::size_t kUsualSize = std::size_t{64} << 10U;
  if (hasEnded_) return false;
  if (buffer_.size() - filled_ < kLeastRoom) {
    place();
    std::memmove(buffer_.data(), buffer_.data() + mark_, filled_ - mark_);
    filled_ -= mark_;
    mark_ = placed_ = 0;
    // The buffer starts small, since an input may be one short message.
    if (buffer_.size() < kUsualSize || filled_ > buffer_.size() / 2)
      buffer_.resize(std::max(2 * buffer_.size(), 2 * kLeastRoom));
  }
  const std::size_t count = source_->read(buffer_.data() + filled_, buffer_.size() - filled_);
  filled_ += count;
  hasEnded_ = count == 0;
  return !hasEnded_;
}

bool Framer::reaches(std::size_t offset, Reach reach) {
  while (offset >= held().size()) {
    if (offset > reach.bytes || !(reach.waits || source_->ready()) || !readMore()) return false;
  }
  return true;
}

Framer::Frame Framer::cutShort(std::size_t offset, Reach reach) const {
  const bool isTruncated = hasEnded_ && offset <= reach.bytes;
  return {isTruncated ? Frame::Outcome::Truncated : Frame::Outcome::OutOfReach, std::min(offset, held().size())};
}

Framer::Frame Framer::frameString(std::size_t offset, Reach reach) {
  std::size_t next = offset + 1;
  bool isEscaped = false;
  while (reaches(next, reach)) {
    for (const std::string_view text = held(); next < text.size(); ++next) {
      const char c = text[next];
      if (c == '"' && !isEscaped) return {Frame::Outcome::Whole, next + 1};
      if (c == '\n') return {Frame::Outcome::OpenString, offset};
      isEscaped = c == '\\' && !isEscaped;
    }
  }
  const Frame cut = cutShort(next, reach);
  return cut.outcome == Frame::Outcome::Truncated ? Frame{Frame::Outcome::OpenString, offset} : cut;
}

Framer::Frame Framer::frameWord(std::size_t offset, Reach reach) {
  const auto endsWord = [](char c) { return parser::isSpace(c) || std::string_view(",[]{}").find(c) < 5; };
  if (!reaches(offset, reach)) return cutShort(offset, reach);
  std::size_t next = offset + 1;
  while (reaches(next, reach) && !endsWord(held()[next])) ++next;
  return {next > reach.bytes ? Frame::Outcome::OutOfReach : Frame::Outcome::Whole, next};
}

Framer::Frame Framer::frame(std::size_t offset, Reach reach, std::string_view closers) {
  closers_ = closers;
  const int first = closers.empty() ? at(offset) : '[';
  if (first != '[' && first != '{' && first != '"') return frameWord(offset, reach);
  // A bracket where no value can start shows early that the value before it was cut off.
  bool expectsValue = closers.empty();
  while (offset < held().size() || reaches(offset, reach)) {
    const char c = buffer_[mark_ + offset];
    if (c == '"') {
      const Frame string = frameString(offset, reach);
      if (string.outcome != Frame::Outcome::Whole) return string;
      offset = string.end - 1;
      expectsValue = false;
    } else if (c == '{' || c == '[') {
      if (!expectsValue) return {Frame::Outcome::StrayBracket, offset};
      closers_ += c == '{' ? '}' : ']';
      expectsValue = c == '[';
    } else if (c == '}' || c == ']') {
      if (c != closers_.back()) return {Frame::Outcome::StrayBracket, offset};
      closers_.pop_back();
      expectsValue = false;
    } else if (!parser::isSpace(c)) {
      expectsValue = c == ':' || (c == ',' && closers_.back() == ']');
    }
    ++offset;
    if (closers_.empty()) return {offset > reach.bytes ? Frame::Outcome::OutOfReach : Frame::Outcome::Whole, offset};
  }
  return cutShort(offset, reach);
}

}  // namespace weir::engine::json
