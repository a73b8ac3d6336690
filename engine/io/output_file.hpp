#pragma once

#include <future>
#include <string>

namespace weir::engine {

/// A buffered file, or standard output for "-". A write that fails throws Error, once.
class OutputFile {
 public:
  struct Options {
    bool appends = false;
    bool staysOpen = true;    ///< if not, it is opened for each write, so that there can be thousands
    bool isThreaded = false;  ///< a full buffer is written while the next one fills
  };

  /// No file: all that is written stays in `text`.
  OutputFile() = default;
  OutputFile(std::string path, Options options);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Append whole records to this, and then call wrote().
  std::string text;
  void wrote() {
    if (text.size() >= kBufferSize && !path_.empty()) spill();
  }
  void flush();
  void close();
  /// Whether it is being appended to, and had something before.
  bool hadContent() const { return hadContent_; }

 private:
  static constexpr std::size_t kBufferSize = std::size_t{1} << 16U;

  void open(int flags);
  void spill();
  void write(std::string& bytes);
  [[noreturn]] void fail();

  std::string path_;
  Options options_;
  int descriptor_ = -1;
  bool hadContent_ = false;
  bool hasFailed_ = false;
  std::string writing_;
  std::future<void> written_;
};

/// Throws Error.
void writeFile(const std::string& path, std::string text);

}  // namespace weir::engine
