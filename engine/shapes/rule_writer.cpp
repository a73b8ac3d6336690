#include "engine/shapes/rule_writer.hpp"

#include <fmt/core.h>

#include "engine/rdf/term_writer.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine::shapes {

std::string wholeData(std::string_view iri) { return fmt::format("<{}>", iri); }

std::string fact(std::string_view subject, std::string_view predicate, std::string_view object) {
  return fmt::format("GRAPH <{}> {{ {} {} {} }} ", parser::iri::kOwnGraph, subject, predicate, object);
}

std::string quoted(std::string_view text) {
  std::string literal;
  appendQuoted(text, literal);
  return literal;
}

RuleWriter::RuleWriter(std::string_view file) : file_(parser::percentEncode(file)) {}

std::string RuleWriter::fresh(std::string_view role) {
  return fmt::format("<urn:weir:work:{}:{}:{}>", role, file_, ++predicates_);
}

std::string RuleWriter::freshDemand() {
  return fmt::format("<{}{}:{}>", parser::iri::kDemandPrefix, file_, ++predicates_);
}

std::string RuleWriter::uniqueName(const std::string& name) {
  const std::size_t use = ++uses_[name];
  return use == 1 ? name : fmt::format("{}-{}", name, use);
}

void RuleWriter::add(std::string name, std::string_view head, std::string_view body, std::string_view prologue) {
  names.push_back(std::move(name));
  text += fmt::format("{}INSERT {{ {} }}\nWHERE {{ {} }} ;\n", prologue, head, body);
}

}  // namespace weir::engine::shapes
