#include "tests/support/loopback.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "parser/iri.hpp"
#include "tests/support/harness.hpp"

namespace weir::test {

LoopbackServer::LoopbackServer(std::function<Reply(const Request&)> answer)
    : answer_(std::move(answer)), socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in local{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof local;
  auto* generic = reinterpret_cast<sockaddr*>(&local);
  if (bind(socket_, generic, size) != 0 || listen(socket_, SOMAXCONN) != 0 ||
      getsockname(socket_, generic, &size) != 0) {
    throw std::runtime_error("cannot listen on the loopback address");
  }
  address_ = fmt::format("http://127.0.0.1:{}/", ntohs(local.sin_port));
  thread_ = std::thread([this] {
    for (int connection = 0; (connection = accept(socket_, nullptr, nullptr)) >= 0; close(connection))
      serve(connection);
  });
}

LoopbackServer::~LoopbackServer() {
  shutdown(socket_, SHUT_RDWR);
  thread_.join();
  close(socket_);
}

void LoopbackServer::serve(int connection) {
  std::string text;
  const auto receive = [&] {
    std::array<char, 4096> chunk{};
    const ssize_t count = recv(connection, chunk.data(), chunk.size(), 0);
    text.append(chunk.data(), std::max<ssize_t>(count, 0));
    return count > 0;
  };
  while (!mentions(text, "\r\n\r\n")) {
    if (!receive()) return;
  }
  const std::size_t body = text.find("\r\n\r\n") + 4;
  const std::size_t length = text.find("Content-Length:");
  while (length < body && text.size() < body + std::stoul(text.substr(text.find(':', length) + 1)) && receive())
    continue;
  const std::size_t path = text.find(' ') + 1;
  const std::string form = text.substr(body);
  ++requests_;
  const Reply reply =
      answer_({text.substr(path, text.find(' ', path) - path), parser::percentDecode(form.substr(form.find('=') + 1))});
  const std::string whole = fmt::format("HTTP/1.1 {} -\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}",
                                        reply.status, reply.body.size(), reply.headers, reply.body);
  send(connection, whole.data(), whole.size(), MSG_NOSIGNAL);
}

std::string answerOfWeir(std::vector<std::string> options, const std::string& query, const std::string& suffix) {
  const TemporaryFolder folder;
  const std::string output = folder.path("answer." + suffix);
  const bool isGraph = suffix == "trig" || suffix == "ttl" || suffix == "nq" || suffix == "nt";
  options.insert(options.end(),
                 {"-q", folder.write("query.rq", query), isGraph ? "--construct-output" : "--select-output", output});
  if (!isGraph) options.push_back("--ask-output=" + output);
  Engine engine;
  engine.onMessage([](const std::string&) {});
  engine.run(options);
  return readFile(output);
}

}  // namespace weir::test
