#include "engine/io/rdfxml_grammar.hpp"

#include <fmt/core.h>

#include <utility>

#include "engine/expr/strings.hpp"
#include "engine/io/rdfxml_lookalikes.hpp"
#include "parser/unicode.hpp"

namespace weir::engine::rdfxml {
namespace {

using parser::TermKind;

bool isNcName(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto [code, length] = parser::decodeUtf8(text.substr(at));
    const bool isStart = parser::isNameStart(code) || code == '_';
    if (!isStart && (at == 0 || (!parser::isNameCharacter(code) && code != '.'))) return false;
    at += length;
  }
  return !text.empty();
}

bool isRdfVocabulary(std::string_view local) {
  constexpr auto kTerms = std::to_array<std::string_view>({"Description",
                                                           "type",
                                                           "li",
                                                           "first",
                                                           "rest",
                                                           "nil",
                                                           "value",
                                                           "Property",
                                                           "List",
                                                           "Seq",
                                                           "Bag",
                                                           "Alt",
                                                           "Statement",
                                                           "subject",
                                                           "predicate",
                                                           "object",
                                                           "XMLLiteral",
                                                           "HTML",
                                                           "JSON",
                                                           "langString",
                                                           "PlainLiteral",
                                                           "langRange",
                                                           "CompoundLiteral",
                                                           "language",
                                                           "direction",
                                                           "reifies",
                                                           "dirLangString"});
  const bool isMember = local.size() > 1 && local[0] == '_' && std::ranges::all_of(local.substr(1), parser::isDigit);
  return isMember || std::ranges::find(kTerms, local) != kTerms.end();
}

/// Early documents leave the prefix off these attributes.
bool mayLackPrefix(std::string_view local) { return local == "type" || (isSyntaxTerm(local) && local != "RDF"); }

bool isReservedForXml(const Name& name) {
  return parser::equalsIgnoringCase((name.prefix.empty() ? name.local : name.prefix).substr(0, 3), "xml");
}

}  // namespace

Grammar::Grammar(const parser::Options& options, Report& report) : limits_(options.limits), report_(report) {
  open_.push_back({Content::Nodes, std::make_shared<const parser::BaseIri>(options.base)});
}

void Grammar::open(const Name& name, std::span<const Attribute> attributes) {
  const Element& parent = open_.back();
  const Content outer = parent.content;
  if (outer == Content::Markup) {
    markup_.open(name, attributes);
    checkLevel(parent.level + markup_.depth());
    return checkSize(markup_.size());
  }
  const bool isRoot = open_.size() == 1;
  std::optional<std::string> lookalike;
  if (isRoot) lookalike = lookalikeByRoot(name, attributes);
  if (open_.size() == 2 && outer == Content::Properties) lookalike = lookalikeByChild(name);
  if (lookalike) report_.fail(*lookalike);

  open_.push_back({Content::Ignored, parent.base, parent.language, parent.level, parent.isVersion12, parent.direction});
  if (outer == Content::Ignored || name.space.empty()) {
    if (outer != Content::Ignored) {
      report_.warn(
          "the element <{}> has no namespace, so it is left out with all that it holds; declare one with xmlns",
          name.local);
    }
    if (outer == Content::Object) open_[open_.size() - 2].content = Content::Nothing;
    return checkLevel(++open_.back().level);
  }
  readXmlAttributes(attributes);
  if (isRoot && name.isRdf("RDF")) {
    open_.back().content = Content::Nodes;
  } else if (outer == Content::Properties) {
    propertyElement(name, rolesOf(attributes));
  } else if (outer == Content::Nothing) {
    report_.fail(fmt::format("<{}> is a second object of one property; repeat the property for each object",
                             parser::excerpt(name.written())));
  } else {
    nodeElement(name, rolesOf(attributes));
  }
}

void Grammar::close(const Name& name) {
  if (markup_.depth() > 0) return markup_.close(name);
  const std::size_t index = open_.size() - 1;
  const Element& element = open_.back();
  if (element.content == Content::Object) {
    state(index, element.datatype.empty() ? plainLiteral(text_) : Term{TermKind::Typed, text_, element.datatype});
  } else if (element.content == Content::Markup) {
    state(index, {TermKind::Typed, markup_.take(), rdf("XMLLiteral").text});
  } else if (element.content == Content::Triple) {
    const std::vector<Term> inside = std::move(quoted_.back());
    quoted_.pop_back();
    if (inside.size() != 1)
      report_.fail(fmt::format("rdf:parseType=\"Triple\" must hold one triple, and this has {}", inside.size()));
    state(index, inside[0]);
  } else if (element.content == Content::Members && element.items == 0) {
    state(index, rdf("nil"));
  } else if (element.content == Content::Members) {
    emit(element.node, rdf("rest"), rdf("nil"));
  }
  open_.pop_back();
}

void Grammar::addText(std::string_view text) {
  const Content content = open_.back().content;
  if (content == Content::Object) {
    text_ += text;
    checkSize(text_.size());
  } else if (content == Content::Markup) {
    markup_.addText(text);
    checkSize(markup_.size());
  } else if (content != Content::Ignored) {
    strayText(text);
  }
}

void Grammar::strayText(std::string_view text) {
  if (parser::trimmed(text).empty()) return;
  report_.warn(
      "the text \"{}\" is not the value of a property, so it is left out; text with markup in it needs "
      "rdf:parseType=\"Literal\"",
      parser::trimmed(text));
}

void Grammar::addMarkup(std::string_view markup) {
  if (open_.back().content != Content::Markup) return;
  markup_.addMarkup(markup);
  checkSize(markup_.size());
}

void Grammar::nodeElement(const Name& name, const Roles& roles) {
  if (name.isRdf() && (isSyntaxTerm(name.local) || name.local == "li")) {
    report_.fail(fmt::format("rdf:{} cannot stand where a node belongs; write rdf:Description or a class", name.local));
  }
  if ((roles.id && roles.about) || (roles.nodeId && (roles.id || roles.about))) {
    report_.fail("a node can have only one of rdf:ID, rdf:about and rdf:nodeID");
  }
  if (roles.resource || roles.datatype || roles.parseType) {
    report_.warn(
        "<{}> stands where a node belongs, so its rdf:resource, rdf:datatype or rdf:parseType is left out; a node is "
        "named with rdf:about",
        name.written());
  }
  Element& element = open_.back();
  element.content = Content::Properties;
  checkLevel(++element.level);
  if (roles.id) {
    element.node = identified(*roles.id);
  } else if (roles.about) {
    element.node = resolved(*roles.about);
  } else {
    element.node = roles.nodeId ? labelled(*roles.nodeId) : freshNode();
  }
  attach(open_.size() - 2, element.node);
  if (!name.isRdf("Description")) emit(element.node, rdf("type"), iriOf(name));
  propertyAttributes(element.node, roles);
}

void Grammar::propertyElement(const Name& name, const Roles& roles) {
  if (name.isRdf() && (isSyntaxTerm(name.local) || name.local == "Description")) {
    report_.fail(
        fmt::format("rdf:{} cannot stand where a property belongs; nodes and properties alternate", name.local));
  }
  if (roles.about) {
    report_.warn(
        "<{}> stands where a property belongs, so its rdf:about is left out; an object is named with rdf:resource",
        name.written());
  }
  Element& element = open_.back();
  element.property = name.isRdf("li") ? rdf(fmt::format("_{}", ++open_[open_.size() - 2].items)) : iriOf(name);
  if (roles.id) element.statement = identified(*roles.id);
  if (roles.annotation) element.reifier = resolved(*roles.annotation);
  if (roles.annotationNodeId) element.reifier = labelled(*roles.annotationNodeId);
  if (roles.parseType) {
    parseTypePropertyElement(roles);
  } else if (roles.resource || roles.nodeId || !roles.properties.empty()) {
    emptyPropertyElement(roles);
  } else {
    element.content = Content::Object;
    if (roles.datatype) element.datatype = resolved(*roles.datatype).text;
    text_.clear();
  }
}

void Grammar::parseTypePropertyElement(const Roles& roles) {
  if (roles.resource || roles.nodeId || roles.datatype || !roles.properties.empty()) {
    report_.fail("rdf:parseType allows no other attribute but rdf:ID");
  }
  Element& element = open_.back();
  if (roles.parseType == "Resource") {
    element.content = Content::Properties;
    checkLevel(++element.level);
    element.node = freshNode();
    state(open_.size() - 1, element.node);
  } else if (roles.parseType == "Collection" || roles.parseType == "daml:collection") {
    element.content = Content::Members;
  } else if (roles.parseType == "Triple" && element.isVersion12) {
    element.content = Content::Triple;
    quoted_.emplace_back();
  } else {
    element.content = Content::Markup;
    if (roles.parseType == "Literal") return;
    if (roles.parseType == "Triple")
      return report_.warn("rdf:parseType=\"{}\" is read as \"Literal\"; for a triple term, add rdf:version=\"1.2\"",
                          "Triple");
    report_.warn("rdf:parseType=\"{}\" is read as \"Literal\"; the others are \"Resource\" and \"Collection\"",
                 roles.parseType.value_or(""));
  }
}

void Grammar::emptyPropertyElement(const Roles& roles) {
  if (roles.resource && roles.nodeId) report_.fail("a property can have only one of rdf:resource and rdf:nodeID");
  if (roles.datatype)
    report_.warn("rdf:datatype=\"{}\" is left out, because the object is no literal", *roles.datatype);
  Element& element = open_.back();
  element.content = Content::Nothing;
  if (roles.resource) {
    element.node = resolved(*roles.resource);
  } else {
    element.node = roles.nodeId ? labelled(*roles.nodeId) : freshNode();
  }
  state(open_.size() - 1, element.node);
  propertyAttributes(element.node, roles);
}

void Grammar::propertyAttributes(const Term& subject, const Roles& roles) {
  for (const auto& [name, value] : roles.properties) {
    emit(subject, iriOf(name), name.isRdf("type") ? resolved(value) : plainLiteral(std::string(value)));
  }
}

void Grammar::attach(std::size_t index, const Term& node) {
  Element& holder = open_[index];
  if (holder.content == Content::Object) {
    strayText(text_);
    holder.content = Content::Nothing;
    state(index, node);
  } else if (holder.content == Content::Members) {
    Term cell = freshNode();
    if (holder.items++ == 0) {
      state(index, cell);
    } else {
      emit(holder.node, rdf("rest"), cell);
    }
    emit(cell, rdf("first"), node);
    holder.node = std::move(cell);
  }
}

void Grammar::state(std::size_t index, const Term& object) {
  const Term& subject = open_[index - 1].node;
  const Element& element = open_[index];
  emit(subject, element.property, object);
  if (element.reifier)
    emit(*element.reifier, rdf("reifies"), {TermKind::Triple, {}, {}, {subject, element.property, object}});
  if (!element.statement) return;
  emit(*element.statement, rdf("type"), rdf("Statement"));
  emit(*element.statement, rdf("subject"), subject);
  emit(*element.statement, rdf("predicate"), element.property);
  emit(*element.statement, rdf("object"), object);
}

void Grammar::readXmlAttributes(std::span<const Attribute> attributes) {
  Element& element = open_.back();
  for (const auto& [name, value] : attributes) {
    if (name.isRdf("version")) element.isVersion12 = value >= "1.2";
    if (name.space == kItsNamespace && name.local == "dir") element.direction = value;
    if (name.space != kXmlNamespace) continue;
    if (name.local == "lang") element.language = value;
    if (name.local == "base") element.base = std::make_shared<const parser::BaseIri>(resolved(value).text);
  }
}

Grammar::Roles Grammar::rolesOf(std::span<const Attribute> attributes) {
  Roles roles;
  for (auto [name, value] : attributes) {
    const bool isOfIts = name.space == kItsNamespace && (name.local == "dir" || name.local == "version");
    if (isReservedForXml(name) || name.isRdf("version") || (isOfIts && open_.back().isVersion12)) continue;
    if (name.space.empty() && mayLackPrefix(name.local)) {
      report_.warn("the attribute {0} is read as rdf:{0}; write the prefix", name.local);
      name.space = parser::iri::kRdf;
    }
    if (name.space.empty()) {
      report_.warn("the attribute {} has no namespace, so it is left out; give it a prefix", name.local);
    } else if (name.isRdf("annotation")) {
      roles.annotation = value;
    } else if (name.isRdf("annotationNodeID")) {
      roles.annotationNodeId = value;
    } else if (!name.isRdf() || !(isSyntaxTerm(name.local) || name.local == "li" || name.local == "Description")) {
      roles.properties.push_back({name, value});
    } else if (name.local == "about") {
      roles.about = value;
    } else if (name.local == "resource") {
      roles.resource = value;
    } else if (name.local == "ID") {
      roles.id = value;
    } else if (name.local == "nodeID") {
      roles.nodeId = value;
    } else if (name.local == "datatype") {
      roles.datatype = value;
    } else if (name.local == "parseType") {
      roles.parseType = value;
    } else if (name.local == "bagID" && isNcName(value)) {
      report_.warn("rdf:bagID=\"{}\" is left out, because RDF no longer has that attribute", value);
    } else {
      report_.fail(fmt::format("RDF/XML has no attribute rdf:{}; remove it", name.local));
    }
  }
  return roles;
}

void Grammar::checkLevel(std::uint64_t level) const {
  if (level > limits_.nesting) report_.fail(fmt::format("nesting is deeper than {} (--max-nesting)", limits_.nesting));
}

void Grammar::checkSize(std::size_t size) const {
  if (size > limits_.termSize)
    report_.fail(fmt::format("a term is longer than {} bytes (--max-term-size)", limits_.termSize));
}

/// The namespace is resolved on its own, as a prefix is in Turtle.
Grammar::Term Grammar::iriOf(const Name& name) {
  if (name.isRdf()) {
    if (!isRdfVocabulary(name.local))
      report_.warn("rdf:{} is not a term of RDF; check its spelling and prefix", name.local);
  } else if (name.space.starts_with(parser::iri::kRdf.substr(0, parser::iri::kRdf.size() - 1))) {
    report_.warn("the namespace <{}> is nearly RDF's, which ends in \"rdf-syntax-ns#\"", name.space);
  }
  Term term = resolved(name.space);
  term.text += name.local;
  return term;
}

Grammar::Term Grammar::resolved(std::string_view reference) {
  Term term{TermKind::Iri, canBeIri(reference) ? std::string(reference) : escaped(reference)};
  if (parser::hasScheme(term.text)) return term;
  const parser::BaseIri& base = *open_.back().base;
  if (!base.isAbsolute()) {
    report_.fail(fmt::format("the IRI <{}> is relative, and there is no base; add xml:base, or pass --base=IRI",
                             parser::excerpt(reference)));
  }
  base.resolveTail(term.text, 0);
  return term;
}

/// No other syntax can hold an IRI with a space, so the IRI gets at once the form in which it would be written.
std::string Grammar::escaped(std::string_view reference) {
  std::string text;
  for (const char& c : parser::trimmed(reference)) {
    text += canBeIri({&c, 1}) ? std::string(1, c) : parser::percentEncode({&c, 1});
  }
  report_.warn("an IRI has a space or another character that IRIs cannot have, and is read as <{}>", text);
  return text;
}

Grammar::Term Grammar::identified(std::string_view id) {
  if (!isNcName(id)) report_.warn("rdf:ID=\"{0}\" is not an XML name, and is read as rdf:about=\"#{0}\" would be", id);
  Term term = resolved(std::string("#").append(id));
  if (!ids_.insert(term.text).second) {
    report_.warn("rdf:ID=\"{0}\" is repeated, and names the same resource again; write rdf:about=\"#{0}\"", id);
  }
  return term;
}

/// The document's own labels get a mark at both ends, as they could end in a full stop or clash with a number.
Grammar::Term Grammar::labelled(std::string_view label) const {
  if (!isNcName(label)) {
    report_.fail(fmt::format(
        "rdf:nodeID=\"{}\" is not an XML name; start it with a letter, and use letters, digits, \"-\" and \"_\"",
        parser::excerpt(label)));
  }
  return {TermKind::Blank, fmt::format("n{}_", label)};
}

Grammar::Term Grammar::freshNode() { return {TermKind::Blank, std::to_string(++blanks_)}; }

Grammar::Term Grammar::plainLiteral(std::string text) const {
  std::string language = open_.back().language;
  if (language.find('_') != std::string::npos) {
    std::replace(language.begin(), language.end(), '_', '-');
    report_.warn("the language \"{}\" is read with a hyphen; write it so", parser::excerpt(open_.back().language));
  }
  if (language.empty()) return {TermKind::String, std::move(text)};
  if (!isLanguageTag(language)) {
    report_.fail(
        fmt::format("\"{}\" is not a language tag; write one such as \"en\" or \"en-GB\"", parser::excerpt(language)));
  }
  if (const std::string& direction = open_.back().direction; open_.back().isVersion12 && !direction.empty()) {
    if (direction != "ltr" && direction != "rtl") report_.fail("its:dir must be \"ltr\" or \"rtl\"");
    language += "--" + direction;
  }
  return {TermKind::LangString, std::move(text), language};
}

Grammar::Term Grammar::rdf(std::string_view local) {
  return {TermKind::Iri, std::string(parser::iri::kRdf).append(local)};
}

void Grammar::emit(const Term& subject, const Term& predicate, const Term& object) {
  if (!quoted_.empty()) return quoted_.back().push_back({TermKind::Triple, {}, {}, {subject, predicate, object}});
  piece_->quads.push_back({add(subject), add(predicate), add(object), parser::Piece::kNone});
}

parser::Piece::Index Grammar::add(const Term& term) {
  if (term.kind == TermKind::Triple)
    return piece_->addTriple({add(term.parts[0]), add(term.parts[1]), add(term.parts[2])});
  checkSize(std::max(term.text.size(), term.tag.size()));
  if (term.tag.empty()) return piece_->addTerm(term.kind, term.text);
  const auto tag = piece_->addTerm(term.kind == TermKind::Typed ? TermKind::Iri : TermKind::String, term.tag);
  return piece_->addTerm(term.kind, term.text, tag);
}

}  // namespace weir::engine::rdfxml
