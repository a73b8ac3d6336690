#pragma once

#include "engine/io/http_client.hpp"
#include "engine/io/http_pool.hpp"

namespace weir::engine {

/// One request and its reply, whose body it gives as bytes. The RemoteAccess must outlast it.
class HttpTransfer final : public parser::ByteSource {
 public:
  /// The request's address has been checked, and has no credentials.
  HttpTransfer(HttpRequest request, const std::optional<Credentials>& credentials, const RemoteAccess& access,
               HttpPool::Clock::time_point deadline, OnWait onWait);
  HttpTransfer(const HttpTransfer&) = delete;
  HttpTransfer& operator=(const HttpTransfer&) = delete;
  ~HttpTransfer() override;

  std::string name() const { return request_.name(); }
  /// Waits for the reply's headers, and gives its status. Throws Error.
  long awaitStatus();
  /// These are empty, or zero, if the reply has none.
  std::string header(const char* name) const;
  std::string redirectTarget() const;
  std::chrono::seconds retryAfter() const;
  /// Up to `most` bytes of the body, as far as they come within a moment and without a failure.
  std::string startOfBody(std::size_t most);

  bool ready() override { return taken_ < received_.size() || isDone_; }
  std::size_t read(char* into, std::size_t capacity) override;

 private:
  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy_.get(), option, value);
  }
  static std::size_t onHeader(char* line, std::size_t one, std::size_t size, void* self);
  static std::size_t onData(char* data, std::size_t one, std::size_t size, void* self);
  void addHeader(const std::string& line);
  long status() const;
  /// Lets libcurl work until the condition holds, the transfer ends, or the time is up.
  void advanceUntil(const std::function<bool()>& condition, HttpPool::Clock::time_point end);
  [[noreturn]] void fail() const;

  HttpRequest request_;
  HttpPool& pool_;
  HttpPool::Clock::time_point deadline_;
  OnWait onWait_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  HttpPool::Multi multi_;
  std::unique_ptr<CURL, void (*)(CURL*)> easy_;
  std::string received_;
  std::size_t taken_ = 0;  ///< of received_
  CURLcode result_ = CURLE_OK;
  bool hasHeaders_ = false;
  bool isDone_ = false;
};

}  // namespace weir::engine
