#include "engine/io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "engine/io/file_source.hpp"
#include "parser/error.hpp"

namespace weir::engine {

OutputFile::OutputFile(std::string path, Options options) : path_(std::move(path)), options_(options) {
  open(options.appends ? O_APPEND : O_TRUNC);
  struct stat status {};
  hadContent_ = options.appends && fstat(descriptor_, &status) == 0 && status.st_size > 0;
  if (!options.staysOpen) close();
}

OutputFile::~OutputFile() {
  if (written_.valid()) written_.wait();
  if (descriptor_ >= 0 && path_ != "-") ::close(descriptor_);
}

void OutputFile::fail() {
  hasFailed_ = true;
  const std::string name = path_ == "-" ? "<stdout>" : path_;
  throw parser::Error({name}, fmt::format("{}: cannot write it: {}", name, systemError()));
}

void OutputFile::open(int flags) {
  constexpr mode_t kAnyone = 0666;
  descriptor_ = path_ == "-" ? STDOUT_FILENO : ::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, kAnyone);
  if (descriptor_ < 0) fail();
}

void OutputFile::write(std::string& bytes) {
  if (descriptor_ < 0 && !bytes.empty() && !hasFailed_) open(O_APPEND);
  for (std::size_t done = 0; done < bytes.size() && !hasFailed_;) {
    const ssize_t count = ::write(descriptor_, bytes.data() + done, bytes.size() - done);
    pollfd wanted{descriptor_, POLLOUT, 0};
    if (count >= 0) {
      done += static_cast<std::size_t>(count);
    } else if (errno == EAGAIN) {
      poll(&wanted, 1, -1);
    } else if (errno != EINTR) {
      fail();
    }
  }
  bytes.clear();
  if (!options_.staysOpen && descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void OutputFile::spill() {
  if (!options_.isThreaded) return flush();
  if (written_.valid()) written_.get();
  writing_.swap(text);
  written_ = std::async(std::launch::async, [this] { write(writing_); });
}

void OutputFile::flush() {
  if (written_.valid()) written_.get();
  write(text);
}

void OutputFile::close() {
  flush();
  if (descriptor_ >= 0 && path_ != "-" && ::close(std::exchange(descriptor_, -1)) != 0 && !hasFailed_) fail();
}

void writeFile(const std::string& path, std::string text) {
  OutputFile file(path, {});
  file.text = std::move(text);
  file.close();
}

}  // namespace weir::engine
