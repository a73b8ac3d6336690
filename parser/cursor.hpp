#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "parser/byte_source.hpp"
#include "parser/error.hpp"
#include "parser/unicode.hpp"

namespace weir::parser {

/// A position in a stream of text that reads ahead only when asked to look ahead.
/// Invariant: the buffered text is followed by a NUL and padding, so a scan for a class of bytes needs no bounds.
class Cursor {
 public:
  static constexpr int kEnd = -1;

  Cursor(ByteSource& source, std::string name);

  int peek(std::size_t ahead = 0) {
    return at_ + ahead < end_ || fill(ahead + 1) ? static_cast<unsigned char>(at_[ahead]) : kEnd;
  }
  /// The character `ahead` bytes on, with length 0 at the end. Fails on malformed UTF-8.
  Decoded peekCharacter(std::size_t ahead = 0);
  /// Passes bytes that have been peeked at.
  void advance(std::size_t count = 1) { at_ += count; }
  /// Goes back over bytes that have not been released.
  void retreat(std::size_t count) { at_ -= count; }
  bool accept(char c) {
    if (peek() != c) return false;
    ++at_;
    return true;
  }
  /// Whether peek() would answer without waiting.
  bool ready(std::size_t ahead = 0) { return ahead < buffered() || ended_ || source_.ready(); }

  const char* here() const { return at_; }
  std::size_t buffered() const { return static_cast<std::size_t>(end_ - at_); }
  std::uint64_t offset() const { return start_ + static_cast<std::uint64_t>(at_ - buffer_.data()); }
  /// Lets go of the text before this point, but for a little context to show in messages.
  void release() { kept_ = offset(); }
  std::uint64_t released() const { return kept_; }
  /// Goes back to the start of the line, unless that is no longer held or is not after `floor`.
  bool rewindLine(std::uint64_t floor);

  /// The place of the cursor. Successive calls cost as much as the text between them.
  Place place();
  [[noreturn]] void fail(Span span, std::string_view cause, std::string_view hint = {}) const;
  [[noreturn]] void failHere(std::string_view cause, std::string_view hint = {}) const {
    fail({offset()}, cause, hint);
  }

 private:
  bool fill(std::size_t wanted);
  void dropReleasedText();

  ByteSource& source_;
  std::vector<char> buffer_;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  std::uint64_t start_ = 0;  ///< the offset of the buffer in the stream
  Place startPlace_;
  std::uint64_t kept_ = 0;
  std::uint64_t counted_ = 0;  ///< the offset of countedPlace_
  Place countedPlace_;
  bool ended_ = false;
};

}  // namespace weir::parser
