#include "engine/io/http_transfer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/error.hpp"
#include "parser/unicode.hpp"

namespace weir::engine {

HttpTransfer::HttpTransfer(HttpRequest request, const std::optional<Credentials>& credentials,
                           const RemoteAccess& access, HttpPool::Clock::time_point deadline, OnWait onWait)
    : request_(std::move(request)),
      pool_(access.pool()),
      deadline_(deadline),
      onWait_(std::move(onWait)),
      multi_(pool_.borrow()),
      easy_(curl_easy_init(), curl_easy_cleanup) {
  if (!easy_) throw std::bad_alloc();
  addHeader("Accept: " + request_.accept);
  for (const std::string& line : request_.headers) addHeader(line);
  if (credentials && credentials->kind == Credentials::Kind::Token) {
    addHeader("Authorization: Bearer " + credentials->secret);
  } else if (credentials) {
    set(CURLOPT_USERNAME, credentials->user.c_str());
    set(CURLOPT_PASSWORD, credentials->secret.c_str());
  }
  set(CURLOPT_URL, request_.address.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_USERAGENT, "weir");
  set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  set(CURLOPT_HEADERFUNCTION, onHeader);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, onData);
  set(CURLOPT_WRITEDATA, this);
  if (!access.authoritiesFile.empty()) set(CURLOPT_CAINFO, access.authoritiesFile.c_str());
  if (!access.certificateFile.empty()) set(CURLOPT_SSLCERT, access.certificateFile.c_str());
  if (request_.form) set(CURLOPT_POSTFIELDS, request_.form->c_str());
  if (curl_multi_add_handle(multi_.get(), easy_.get()) != CURLM_OK) throw std::bad_alloc();
}

HttpTransfer::~HttpTransfer() {
  curl_multi_remove_handle(multi_.get(), easy_.get());
  easy_.reset();
  pool_.giveBack(std::move(multi_));
}

void HttpTransfer::addHeader(const std::string& line) {
  curl_slist* list = curl_slist_append(headers_.get(), line.c_str());
  if (list == nullptr) throw std::bad_alloc();
  if (!headers_) headers_.reset(list);
}

std::size_t HttpTransfer::onHeader(char* line, std::size_t /*one*/, std::size_t size, void* self) {
  constexpr long kFirstFinalStatus = 200;
  auto& transfer = *static_cast<HttpTransfer*>(self);
  if (parser::trimmed({line, size}).empty() && transfer.status() >= kFirstFinalStatus) transfer.hasHeaders_ = true;
  return size;
}

std::size_t HttpTransfer::onData(char* data, std::size_t /*one*/, std::size_t size, void* self) {
  // libcurl unpacks all that one read of the socket has brought before it returns.
  constexpr std::size_t kMostAtOnce = std::size_t{256} << 20U;
  std::string& received = static_cast<HttpTransfer*>(self)->received_;
  if (received.size() > kMostAtOnce) return 0;
  try {
    received.append(data, size);
    return size;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

long HttpTransfer::status() const {
  long code = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &code);
  return code;
}

long HttpTransfer::awaitStatus() {
  advanceUntil([this] { return hasHeaders_; }, deadline_);
  if (!hasHeaders_ && (!isDone_ || result_ != CURLE_OK)) fail();
  return status();
}

std::string HttpTransfer::header(const char* name) const {
  curl_header* found = nullptr;
  return curl_easy_header(easy_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

std::string HttpTransfer::redirectTarget() const { return status() / 100 == 3 ? header("Location") : ""; }

std::chrono::seconds HttpTransfer::retryAfter() const {
  curl_off_t seconds = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_RETRY_AFTER, &seconds);
  return std::chrono::seconds(std::max<curl_off_t>(seconds, 0));
}

std::string HttpTransfer::startOfBody(std::size_t most) {
  constexpr std::chrono::seconds kMoment{2};
  advanceUntil([&] { return received_.size() > most; }, std::min(deadline_, HttpPool::Clock::now() + kMoment));
  return received_.substr(0, most);
}

std::size_t HttpTransfer::read(char* into, std::size_t capacity) {
  if (taken_ == received_.size()) {
    received_.clear();
    taken_ = 0;
    advanceUntil([this] { return !received_.empty(); },
                 request_.isStream ? HttpPool::Clock::time_point::max() : deadline_);
    if (received_.empty() && (!isDone_ || result_ != CURLE_OK)) fail();
  }
  const std::size_t count = received_.copy(into, capacity, taken_);
  taken_ += count;
  return count;
}

void HttpTransfer::advanceUntil(const std::function<bool()>& condition, HttpPool::Clock::time_point end) {
  while (!isDone_ && !condition() && HttpPool::Clock::now() <= end) {
    int running = 0;
    curl_multi_perform(multi_.get(), &running);
    if (const CURLMsg* message = curl_multi_info_read(multi_.get(), &running)) {
      isDone_ = true;
      result_ = message->data.result;
    }
    if (isDone_ || condition()) return;
    if (onWait_) onWait_();
    curl_multi_poll(multi_.get(), nullptr, 0, kMillisecondsBetweenWaits, nullptr);
  }
}

void HttpTransfer::fail() const {
  if (!isDone_) throw parser::Error(fmt::format("{} did not answer in time (--remote-timeout)", name()));
  std::string cause = curl_easy_strerror(result_);
  if (result_ == CURLE_WRITE_ERROR) cause = "too much of it unpacks at once";
  if (result_ == CURLE_PEER_FAILED_VERIFICATION) cause += "; if an authority of your own has signed it, give --ca-file";
  throw parser::Error(
      fmt::format("{} could not be {}: {}", name(), request_.shown.empty() ? "read" : "reached", cause));
}

}  // namespace weir::engine
