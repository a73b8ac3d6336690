#include "engine/io/rdfxml_writer.hpp"

#include <expat.h>
#include <fmt/core.h>

#include <memory>

#include "engine/io/rdfxml_names.hpp"
#include "engine/io/row_writer.hpp"
#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine {
namespace {

std::string asMarkup(std::string_view text) {
  const auto isControl = [](unsigned char c) { return c < ' ' && !parser::isSpace(c); };
  if (std::ranges::any_of(text, isControl) || text.find("\xef\xbf\xbe") != std::string_view::npos ||
      text.find("\xef\xbf\xbf") != std::string_view::npos) {
    throw Error(fmt::format("XML cannot have a character of \"{}\"; ask for Turtle", parser::excerpt(text)));
  }
  std::string out;
  appendMarkupEscaped(text, out);
  return out;
}

std::string referenceTo(const Value& node, std::string_view attribute) {
  return fmt::format("rdf:{}=\"{}\"", node.type == Type::Blank ? "nodeID" : attribute, asMarkup(node.text()));
}

/// Expat, like most XML parsers, allows fewer letters in a name than the latest edition of XML does.
bool isReadableName(std::string_view name) {
  if (parser::countCharacters(name) == name.size()) return true;
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> xml(XML_ParserCreate("UTF-8"), XML_ParserFree);
  if (!xml) throw std::bad_alloc();
  const std::string element = fmt::format("<{}/>", name);
  return XML_Parse(xml.get(), element.data(), static_cast<int>(element.size()), 1) == XML_STATUS_OK;
}

bool canBeProperty(const rdfxml::Name& name) {
  if (name.isRdf()) return !rdfxml::isSyntaxTerm(name.local) && name.local != "li" && name.local != "Description";
  return !name.local.empty() && name.space != "http://www.w3.org/2000/xmlns/" && isReadableName(name.local);
}

std::size_t localNameStart(std::string_view iri) {
  std::size_t start = iri.size();
  for (std::size_t at = iri.size(); at-- > 1;) {
    if (parser::isContinuation(iri[at])) continue;
    const char32_t code = parser::decodeUtf8(iri.substr(at)).code;
    if (!parser::isNameCharacter(code) && code != '.') break;
    if (parser::isNameStart(code) || code == '_') start = at;
  }
  if (!canBeProperty({iri.substr(0, start), iri.substr(start)})) {
    throw Error(fmt::format("RDF/XML cannot have the property <{}>; ask for Turtle", parser::excerpt(iri)));
  }
  return start;
}

std::string descriptionOf(const Triple& triple, const Dictionary& terms) {
  const std::string_view property = terms[triple[kPredicate]].text();
  const std::size_t split = localNameStart(property);
  const Value& object = terms[triple[kObject]];
  std::string attributes;
  std::string content = object.isLiteral() ? asMarkup(object.text()) : "";
  if (object.isResource()) {
    attributes = " " + referenceTo(object, "resource");
  } else if (object.isTriple()) {
    attributes = R"( rdf:version="1.2" rdf:parseType="Triple")";
    content = descriptionOf(object.parts(), terms);
  } else if (object.type == Type::LangString) {
    const auto [language, direction] = languageAndDirection(terms[object.tag].text());
    attributes = fmt::format(" xml:lang=\"{}\"", language);
    if (!direction.empty())
      attributes += fmt::format(R"( rdf:version="1.2" xmlns:its="{}" its:version="2.0" its:dir="{}")",
                                rdfxml::kItsNamespace, direction);
  } else if (object.type != Type::String) {
    attributes = fmt::format(" rdf:datatype=\"{}\"", asMarkup(terms[object.tag].text()));
  }
  return fmt::format("<rdf:Description {0}><p:{1} xmlns:p=\"{2}\"{3}>{4}</p:{1}></rdf:Description>",
                     referenceTo(terms[triple[kSubject]], "about"), property.substr(split),
                     asMarkup(property.substr(0, split)), attributes, content);
}

}  // namespace

std::string rdfXmlText(std::span<const Quad> quads, const Dictionary& terms) {
  std::string out =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<rdf:RDF xmlns:rdf=\"{}\">\n", parser::iri::kRdf);
  for (const Quad& quad : quads) out += descriptionOf({quad[kSubject], quad[kPredicate], quad[kObject]}, terms) + "\n";
  return out + "</rdf:RDF>\n";
}

}  // namespace weir::engine
