#include <thread>

#include "engine/io/http_client.hpp"
#include "parser/error.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/loopback.hpp"

namespace weir::test {
namespace {

using Request = LoopbackServer::Request;
using Reply = LoopbackServer::Reply;

std::string callTo(const std::string& address, const std::string& silent = "") {
  return "SELECT ?x { SERVICE " + silent + " <" + address + "> { ?x ?p ?o } }";
}

}  // namespace

TEST_CASE("SERVICE sends bound variables as terms, and keeps replies") {
  const std::string awkward = R"("a\" ) } } # \\u0022 \n")";
  const std::string twice = ":e :says " + awkward + " . :f :says " + awkward + " .";
  const TemporaryFolder folder;
  const std::string data = folder.write("data.ttl", kPrologue + ":right :name " + awkward + " . :wrong :name 'a' .");
  for (const std::string format : {"srj", "srx"}) {
    const LoopbackServer server([&](const Request& request) {
      return Reply{answerOfWeir({"-i", data}, request.query, format)};
    });
    Harness harness({"--allow-remote=" + server.address(), "--rdf-operations=event", "--changes"});
    harness.rules("SELECT ?who { ?e :says ?name SERVICE <" + server.address() + "sparql> { ?who :name ?name } }");
    CHECK(harness.push(twice) == Lines{":right", "gone :right", ":right", "gone :right"});
    CHECK(server.requests() == 1);
    CHECK(harness.push(":e :says [] .").empty());
  }
}

TEST_CASE("nothing is reached unless it is allowed, not even by a redirect") {
  const LoopbackServer target([](const Request& request) { return Reply{answerOfWeir({}, request.query, "srj")}; });
  const LoopbackServer front([&](const Request&) { return Reply{"", "Location: " + target.address() + "\r\n", 307}; });
  CHECK_MENTIONS(errorOf([&] { Harness().query(callTo(target.address())); }), "--allow-remote");
  CHECK_MENTIONS(errorOf([&] { Harness().update("LOAD <" + target.address() + "a.ttl>"); }), "--allow-remote");
  CHECK_MENTIONS(errorOf([&] { Harness({"-i", target.address() + "a.ttl"}); }), "--allow-remote");
  CHECK_MENTIONS(errorOf([&] { Harness({"--allow-remote=" + front.address()}).query(callTo(front.address())); }),
                 "--allow-remote");
  CHECK(Harness().query(callTo(target.address(), "SILENT")) == Lines{"-"});
  CHECK(target.requests() == 0);
  CHECK(Harness({"--allow-remote=" + front.address(), "--allow-remote=" + target.address()})
            .query(callTo(front.address()))
            .empty());
  CHECK(target.requests() == 1);
}

TEST_CASE("a prefix ends at a boundary of the host and the port") {
  engine::RemoteAccess access;
  access.allow("http://a.example");
  access.allow("http://b.example:80");
  access.allow("http://c.example/open/");
  for (const char* address : {"http://a.example/x", "http://A.example:8080/", "http://c.example/open/x?../"})
    CHECK_NOTHROW(access.check(address));
  for (const char* address : {"http://a.example.net/", "http://a.example@d.example/", "http://a.example:1@d.example/",
                              "http://b.example:8080/", "http://c.example/open/../shut",
                              "http://c.example/open/%2e%2e/shut", "https://a.example/", "file:///a.example"}) {
    CHECK_THROWS_AS_MESSAGE(access.check(address), parser::Error, std::string(address));
  }
}

TEST_CASE("a reply that is slow, large or wrong is an error, unless the call is SILENT") {
  const LoopbackServer server([](const Request& request) {
    if (request.path == "/slow") std::this_thread::sleep_for(std::chrono::milliseconds(700));
    return Reply{request.path == "/large" ? std::string(5000, ' ') : "<html/>", "",
                 request.path == "/broken" ? 500 : 200};
  });
  for (const auto& [path, cause] : {std::pair("large", "--max-service-size"),
                                    {"page", "not a SPARQL result"},
                                    {"broken", "status 500"},
                                    {"slow", "--remote-timeout"}}) {
    Harness harness({"--allow-remote=" + server.address(), "--max-service-size=1K",
                     path == std::string("slow") ? "--remote-timeout=100ms" : "--remote-timeout=1m"});
    const std::string address = server.address() + path;
    const std::string expected = cause;
    CHECK_MENTIONS(errorOf([&] { harness.query(callTo(address)); }), expected);
    CHECK(harness.query(callTo(address, "SILENT")) == Lines{"-"});
  }
}

TEST_CASE("inputs and LOAD can come over HTTP") {
  const LoopbackServer server([](const Request&) {
    return Reply{"<a> <http://example.org/p> 1 .", "Content-Type: text/turtle\r\n"};
  });
  Harness harness({"--allow-remote=" + server.address(), "-i", server.address() + "data"});
  harness.update("LOAD <" + server.address() + "data> INTO GRAPH :g");
  CHECK(harness.query("SELECT ?s { ?s :p 1 GRAPH :g { ?s :p 1 } }") == Lines{"<" + server.address() + "a>"});
}

}  // namespace weir::test
