#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

namespace weir::test {

/// An HTTP server on 127.0.0.1 that answers one request at a time.
class LoopbackServer {
 public:
  struct Request {
    std::string path;
    std::string query;  ///< the field of that name in a form
  };
  struct Reply {
    std::string body;
    std::string headers = {};
    int status = 200;
  };

  explicit LoopbackServer(std::function<Reply(const Request&)> answer);
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer();

  /// With a "/" at the end.
  const std::string& address() const { return address_; }
  int requests() const { return requests_; }

 private:
  void serve(int connection);

  std::function<Reply(const Request&)> answer_;
  int socket_;
  std::string address_;
  std::atomic<int> requests_ = 0;
  std::thread thread_;
};

/// What weir answers to a query after these options, in the format that `suffix` stands for.
std::string answerOfWeir(std::vector<std::string> options, const std::string& query, const std::string& suffix);

}  // namespace weir::test
