#include "engine/io/rdfxml_writer.hpp"

#include <fmt/core.h>

#include "engine/io/row_writer.hpp"
#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

std::string asMarkup(std::string_view text) {
  std::string out;
  appendMarkupEscaped(text, out);
  return out;
}

std::string referenceTo(const Value& node, std::string_view attribute) {
  return fmt::format("rdf:{}=\"{}\"", node.type == Type::Blank ? "nodeID" : attribute, asMarkup(node.text()));
}

std::size_t localNameStart(std::string_view iri) {
  std::size_t start = iri.size();
  for (std::size_t at = iri.size(); at-- > 1;) {
    if (parser::isContinuation(iri[at])) continue;
    const char32_t code = parser::decodeUtf8(iri.substr(at)).code;
    if (!parser::isNameCharacter(code) && code != '.') break;
    if (parser::isNameStart(code) || code == '_') start = at;
  }
  if (start == iri.size()) throw Error(fmt::format("RDF/XML cannot have the property <{}>", parser::excerpt(iri)));
  return start;
}

}  // namespace

std::string rdfXmlText(std::span<const Quad> quads, const Dictionary& terms) {
  std::string out =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<rdf:RDF xmlns:rdf=\"{}\">\n", parser::iri::kRdf);
  for (const Quad& quad : quads) {
    const std::string_view property = terms[quad[kPredicate]].text();
    const std::size_t split = localNameStart(property);
    const Value& object = terms[quad[kObject]];
    std::string attribute = object.isResource() ? " " + referenceTo(object, "resource") : "";
    if (object.isLiteral() && object.type != Type::String) {
      attribute = fmt::format(" {}=\"{}\"", object.type == Type::LangString ? "xml:lang" : "rdf:datatype",
                              asMarkup(terms[object.tag].text()));
    }
    out +=
        fmt::format("<rdf:Description {0}><p:{1} xmlns:p=\"{2}\"{3}>{4}</p:{1}></rdf:Description>\n",
                    referenceTo(terms[quad[kSubject]], "about"), property.substr(split),
                    asMarkup(property.substr(0, split)), attribute, object.isLiteral() ? asMarkup(object.text()) : "");
  }
  return out + "</rdf:RDF>\n";
}

}  // namespace weir::engine
