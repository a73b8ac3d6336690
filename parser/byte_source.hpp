#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "parser/options.hpp"

namespace weir::parser {

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Waits for at least one byte and for no more than that. Returns 0 at the end.
  virtual std::size_t read(char* into, std::size_t capacity) = 0;
  /// Whether read() would return without waiting for a writer.
  virtual bool ready() { return true; }
};

/// Text in memory, which must outlive the source.
class StringSource final : public ByteSource {
 public:
  explicit StringSource(std::string_view text) : rest_(text) {}

  std::size_t read(char* into, std::size_t capacity) override {
    const std::size_t count = rest_.copy(into, capacity);
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

/// A source whose first bytes can be looked at before they are read.
class PeekableSource final : public ByteSource {
 public:
  explicit PeekableSource(std::unique_ptr<ByteSource> inner) : inner_(std::move(inner)) {}

  /// Reads no further than the first byte that differs.
  bool startsWith(std::string_view prefix);
  /// The byte at `index`, or -1 after the end.
  int at(std::size_t index);
  void drop(std::size_t count) { held_.erase(0, count); }
  std::size_t read(char* into, std::size_t capacity) override;
  bool ready() override { return !held_.empty() || inner_->ready(); }

 private:
  std::unique_ptr<ByteSource> inner_;
  std::string held_;
};

/// Gives UTF-8 without a byte order mark, whether `source` is UTF-8 or UTF-16.
std::unique_ptr<ByteSource> asUtf8(std::unique_ptr<ByteSource> source, std::string name);

/// All of a rule, query or update file as UTF-8.
std::string readRuleText(std::unique_ptr<ByteSource> source, const Options& options);

}  // namespace weir::parser
