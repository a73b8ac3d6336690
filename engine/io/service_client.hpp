#pragma once

#include <list>
#include <span>
#include <unordered_map>

#include "engine/io/http_client.hpp"
#include "engine/plan/plan.hpp"
#include "engine/rdf/term_writer.hpp"

namespace weir::engine {

/// SERVICE (https://www.w3.org/TR/sparql11-federated-query/). Replies are kept for a while, within a bound.
class ServiceClient {
 public:
  struct Options {
    std::uint64_t replySize = 64 * parser::kMebibyte;  ///< --max-service-size
    std::uint64_t cacheSize = 16 * parser::kMebibyte;  ///< --service-cache-size
    std::chrono::milliseconds cacheAge{60'000};        ///< --service-cache-age
  };

  ServiceClient(Dictionary& terms, const RemoteAccess& access, OnWait onWait)
      : terms_(terms), access_(access), onWait_(std::move(onWait)) {}

  /// `request` is the endpoint and the values of `call.sent`. Throws Error.
  std::vector<Tuple> call(const operation::Service& call, std::span<const Id> request);

  Options options;

 private:
  struct Reply {
    std::string request;
    std::string text;
    std::chrono::steady_clock::time_point time;
  };

  std::string queryFor(const operation::Service& call, std::span<const Id> values) const;
  std::string replyTo(const std::string& endpoint, const std::string& query);

  Dictionary& terms_;
  const RemoteAccess& access_;
  OnWait onWait_;
  std::list<Reply> replies_;  ///< oldest first
  std::unordered_map<std::string_view, const Reply*> byRequest_;
  std::uint64_t cached_ = 0;
};

}  // namespace weir::engine
