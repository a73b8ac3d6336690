#include "engine/io/service_client.hpp"

#include <fmt/core.h>

#include "engine/plan/planner.hpp"
#include "engine/rdf/comparison.hpp"
#include "engine/rdf/triple_terms.hpp"

namespace weir::engine {

/// A blank node cannot be sent. It is left open, and no answer will have it.
std::string ServiceClient::queryFor(const operation::Service& call, std::span<const Id> values) const {
  if (values.empty()) return fmt::format("{}\nSELECT * WHERE {}", call.prologue, call.pattern);
  const TermWriter writer(terms_);
  std::string names;
  std::string row;
  for (std::size_t i = 0; i < values.size(); ++i) {
    names += " ?" + call.sent[i];
    row += ' ';
    hasBlankNode(values[i], terms_) ? void(row += "UNDEF") : writer.nTriples(values[i], row);
  }
  // Some endpoints undo \u escapes before they parse, so a "u" must not follow an escaped backslash.
  for (std::size_t at = row.find('\\'); at != std::string::npos; at = row.find('\\', at + 2)) {
    const std::string_view rest = std::string_view(row).substr(at);
    if (rest.starts_with("\\\\u") || rest.starts_with("\\\\U"))
      row.replace(at + 2, 1, rest[2] == 'u' ? "\\u0075" : "\\u0055");
  }
  return fmt::format("{}\nSELECT * WHERE {{ VALUES ({} ) {{ ({} ) }}\n{}\n}}", call.prologue, names, row, call.pattern);
}

/// A rule may call an endpoint for every event, so a warning is not repeated within a minute.
void ServiceClient::warn(const std::string& warning) {
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(warned_, [&](const auto& entry) { return now - entry.second > std::chrono::minutes(1); });
  if (warned_.emplace(warning, now).second) onWarning_(warning);
}

ResultSet ServiceClient::resultsOf(const std::string& endpoint, const std::string& query) {
  constexpr std::size_t kOverhead = 256;
  constexpr std::size_t kChunk = 65536;
  const auto now = std::chrono::steady_clock::now();
  const auto sizeOf = [](const Reply& reply) { return reply.request.size() + reply.text.size() + kOverhead; };
  const auto evict = [&] {
    while (!replies_.empty() && (cached_ > options.cacheSize || now - replies_.front().time >= options.cacheAge)) {
      cached_ -= sizeOf(replies_.front());
      byRequest_.erase(replies_.front().request);
      replies_.pop_front();
    }
  };
  evict();
  Reply reply{endpoint + " " + query, {}, now};
  if (const auto found = byRequest_.find(reply.request); found != byRequest_.end())
    return readResults(found->second->text);

  const HttpReply answer = fetch({endpoint, "application/sparql-results+json, application/sparql-results+xml;q=0.9",
                                  "query=" + parser::percentEncode(query)},
                                 access_, onWait_);
  std::string chunk(kChunk, '\0');
  while (const std::size_t count = answer.body->read(chunk.data(), chunk.size())) {
    if (reply.text.append(chunk, 0, count).size() <= options.replySize) continue;
    throw Error(fmt::format("the reply of <{}> is larger than {} bytes (--max-service-size)", answer.address,
                            options.replySize));
  }
  ResultSet results;
  try {
    results = readResults(reply.text);
  } catch (const Error& error) {
    throw Error(
        fmt::format("<{}>: {}; it starts with \"{}\"", answer.address, error.what(), parser::excerpt(reply.text)));
  }
  if (answer.warning) {
    warn(*answer.warning);
    return results;
  }
  cached_ += sizeOf(reply);
  const Reply& kept = replies_.emplace_back(std::move(reply));
  byRequest_[kept.request] = &kept;
  evict();
  return results;
}

std::vector<Tuple> ServiceClient::call(const operation::Service& call, std::span<const Id> request) {
  if (terms_[request[0]].type != Type::Iri) throw Error("the endpoint of SERVICE is not bound to an IRI");
  const ResultSet results = resultsOf(std::string(terms_[request[0]].text()), queryFor(call, request.subspan(1)));
  std::map<std::string, Id> blanks;
  std::vector<Tuple> rows;
  for (const ResultSet::Solution& solution : results.solutions) {
    const auto valueOf = [&](const std::string& name) -> Id {
      const auto found = solution.find(name);
      if (found == solution.end()) return id::kUnbound;
      return internResult(found->second, terms_, [&](const std::string& label) {
        Id& blank = blanks[label];
        return blank = blank != id::kUnbound ? blank : terms_.freshBlank();
      });
    };
    bool agrees = true;
    for (std::size_t i = 0; i < call.sent.size(); ++i) {
      // An endpoint may give a literal back in its own canonical form.
      const Id value = valueOf(call.sent[i]);
      agrees = agrees && (value == id::kUnbound || value == request[i + 1] ||
                          equalValues(terms_[value], terms_[request[i + 1]], terms_) == Truth::True);
    }
    if (agrees)
      std::transform(call.received.begin(), call.received.end(), std::back_inserter(rows.emplace_back()), valueOf);
  }
  return rows;
}

}  // namespace weir::engine
