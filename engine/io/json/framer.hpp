#pragma once

#include <memory>
#include <string>

#include "parser/byte_source.hpp"
#include "parser/error.hpp"

namespace weir::engine::json {

/// Finds where a JSON value ends by its brackets and quotes alone, so that values can be parsed one at a time. It holds
/// the text from a mark on, from which all offsets count, and never waits for a byte beyond the one that it needs.
class Framer {
 public:
  static constexpr int kEnd = -1;

  /// How far a search may go.
  struct Reach {
    std::uint64_t bytes;
    bool waits = true;  ///< for a pipe
  };
  struct Frame {
    enum class Outcome { Whole, OutOfReach, Truncated, OpenString, StrayBracket };

    Outcome outcome;
    std::size_t end;  ///< after a whole value, or else where the trouble is
  };

  Framer(std::unique_ptr<parser::ByteSource> source, const std::string& name);

  int at(std::size_t offset) {
    while (offset >= held().size()) {
      if (!readMore()) return kEnd;
    }
    return static_cast<unsigned char>(buffer_[mark_ + offset]);
  }
  /// Valid until more is read.
  std::string_view held() const { return {buffer_.data() + mark_, filled_ - mark_}; }
  void drop(std::size_t count);
  /// Of the mark.
  const parser::Place& place();

  /// The value that starts at `offset`. With `closers`, innermost last, `offset` is just after a value inside those
  /// containers, and the frame ends with the outermost.
  Frame frame(std::size_t offset, Reach reach, std::string_view closers = {});
  /// The brackets that were still to come when the last frame ended, innermost last.
  const std::string& closers() const { return closers_; }

 private:
  bool readMore();
  /// Whether the byte at `offset` is held, after reading as far as `reach` lets it.
  bool reaches(std::size_t offset, Reach reach);
  Frame cutShort(std::size_t offset, Reach reach) const;
  Frame frameString(std::size_t offset, Reach reach);
  Frame frameWord(std::size_t offset, Reach reach);

  std::unique_ptr<parser::ByteSource> source_;
  std::string buffer_;
  std::size_t placed_ = 0;  ///< where in the buffer `place_` is; never after the mark
  std::size_t mark_ = 0;
  std::size_t filled_ = 0;
  parser::Place place_;
  std::string closers_;
  bool hasEnded_ = false;
};

}  // namespace weir::engine::json
