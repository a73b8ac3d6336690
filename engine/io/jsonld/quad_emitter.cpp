#include "engine/io/jsonld/quad_emitter.hpp"

#include <fmt/format.h>

#include <array>

#include "engine/io/jsonld/canonical.hpp"
#include "parser/unicode.hpp"
#include "parser/vocabulary.hpp"

namespace weir::engine::jsonld {
namespace {

using parser::Piece;
using parser::TermKind;

constexpr std::string_view kJsonDatatype = "http://www.w3.org/1999/02/22-rdf-syntax-ns#JSON";

bool isWellFormedIri(std::string_view text) {
  // An IRI may have one #, and a forbidden character counts as two.
  static constexpr auto kWeights = [] {
    std::array<std::uint8_t, 256> weights{};
    for (char32_t c = 0; c < weights.size(); ++c) weights[c] = parser::isForbiddenInIri(c) ? 2 : 0;
    weights['#'] = 1;
    return weights;
  }();
  std::size_t sum = 0;
  for (const char c : text) sum += kWeights[static_cast<unsigned char>(c)];
  return sum < 2 && parser::hasScheme(text);
}

bool isLanguageTag(std::string_view tag) {
  constexpr std::size_t kLongestSubtag = 8;
  for (bool isFirst = true;; isFirst = false) {
    const std::string_view subtag = tag.substr(0, tag.find('-'));
    const bool hasRightCharacters = std::ranges::all_of(subtag, isFirst ? parser::isAlpha : parser::isAlnum);
    if (subtag.empty() || subtag.size() > kLongestSubtag || !hasRightCharacters) return false;
    if (subtag.size() == tag.size()) return true;
    tag.remove_prefix(subtag.size() + 1);
  }
}

/// A label can be any string, and the writers need one that Turtle allows. No two labels become the same.
Piece::Index addLabel(std::string_view label, std::uint64_t document, Piece& piece) {
  const std::size_t start = piece.text.size();
  if (document > 1) piece.text += fmt::format("{}__", document);
  for (const char c : label) {
    if (parser::isAlnum(c) || c == '-') {
      piece.text += c;
    } else {
      piece.text += fmt::format("_{:02x}", static_cast<unsigned char>(c));
    }
  }
  return piece.finishTerm(TermKind::Blank, start);
}

Piece::Index copyResource(const Piece& from, Piece::Index index, Piece& to) {
  return index == Piece::kNone ? index : to.addTerm(from.terms[index].kind, from.textOf(from.terms[index]));
}

}  // namespace

void QuadEmitter::Target::add(Index subject, Index predicate, Index object) const {
  if (!isVoid && subject != Piece::kNone && predicate != Piece::kNone && object != Piece::kNone)
    piece.quads.push_back({subject, predicate, object, graph});
}

void QuadEmitter::checkSize(std::string_view text, std::string_view where) const {
  if (text.size() > maxTermSize_)
    throw json::Fault{where, fmt::format("this is longer than {} bytes (--max-term-size)", maxTermSize_)};
}

Piece::Index QuadEmitter::addResource(const Expanded& iri, std::string_view where, Piece& piece) {
  checkSize(iri.text, where);
  if (iri.isBlank()) return addLabel(iri.text.substr(2), document, piece);
  if (isWellFormedIri(iri.text)) return piece.addTerm(TermKind::Iri, iri.text);
  if (!iri.isNull && losses_.isNew(iri.isIri() ? " malformed IRI" : " relative IRI")) {
    losses_.add({where,
                 fmt::format("\"{}\" is no {} IRI, so the statements that have it, or another such, are dropped",
                             parser::excerpt(iri.text), iri.isIri() ? "valid" : "absolute"),
                 iri.isIri() ? "percent-encode spaces and characters such as <, \" and a second #"
                             : "give a base with --base, or with @base in the context"});
  }
  return Piece::kNone;
}

Piece::Index QuadEmitter::addBlank(Piece& piece) {
  return piece.addTerm(TermKind::Anonymous, fmt::format_int(++blanks_).c_str());
}

Piece::Index QuadEmitter::addSubject(const Item& node, Piece& piece) {
  return node.keywords.has(Keyword::Id) ? addResource(node.id, node.where, piece) : addBlank(piece);
}

Piece::Index QuadEmitter::addString(const Item& item, Piece& piece) {
  const std::string_view text = item.value->text;
  if (item.language.empty()) return piece.addTerm(TermKind::String, text);
  if (isLanguageTag(item.language))
    return piece.addTerm(TermKind::LangString, text, piece.addTerm(TermKind::String, item.language));
  if (losses_.isNew(" language tag")) {
    losses_.add({item.value->source,
                 fmt::format("this string is dropped, since \"{}\" is no language tag", parser::excerpt(item.language)),
                 "write a tag such as en or en-GB"});
  }
  return Piece::kNone;
}

Piece::Index QuadEmitter::addLiteral(const Item& item, Piece& piece) {
  const json::Value& value = *item.value;
  const Expanded type = item.types.isEmpty() ? Expanded() : item.types.first->iri;
  const auto add = [&](std::string_view text, std::string_view usualType) {
    checkSize(text, value.source);
    const bool isUsual = type.text.empty() || type.isKeyword();
    const Index datatype = isUsual ? piece.addTerm(TermKind::Iri, usualType) : addResource(type, item.where, piece);
    return datatype == Piece::kNone ? datatype : piece.addTerm(TermKind::Typed, text, datatype);
  };
  if (type.keyword == Keyword::Json || !value.isScalar()) return add(canonicalJson(value), kJsonDatatype);
  if (value.isBoolean()) return add(value.text, parser::iri::kBoolean);
  if (value.isNumber()) {
    const std::optional<std::string> whole = type.text == parser::iri::kDouble ? std::nullopt : canonicalInteger(value);
    return whole ? add(*whole, parser::iri::kInteger) : add(canonicalDouble(value), parser::iri::kDouble);
  }
  if (type.isIri()) return add(value.text, {});
  checkSize(value.text, value.source);
  return addString(item, piece);
}

Piece::Index QuadEmitter::addList(const Item& list, const Target& target) {
  Piece& piece = target.piece;
  const Index nil = piece.addTerm(TermKind::Iri, parser::iri::kNil);
  if (list.members.isEmpty()) return nil;
  const Index first = piece.addTerm(TermKind::Iri, parser::iri::kFirst);
  const Index rest = piece.addTerm(TermKind::Iri, parser::iri::kRest);
  const Index head = addBlank(piece);
  Index cell = head;
  for (const Item& member : list.members) {
    target.add(cell, first, addObject(member, target));
    const Index next = member.next == nullptr ? nil : addBlank(piece);
    target.add(cell, rest, next);
    cell = next;
  }
  return head;
}

Piece::Index QuadEmitter::addObject(const Item& item, const Target& target) {
  if (item.isValue()) return addLiteral(item, target.piece);
  if (item.isList()) return addList(item, target);
  const Index subject = addSubject(item, target.piece);
  if (further_ != nullptr && item.keywords.has(Keyword::Graph)) {
    describeApart(item, subject, target);
  } else {
    describe(item, subject, target);
  }
  return subject;
}

void QuadEmitter::addFree(const Item& item, const Target& target) {
  if (item.isNode()) {
    addObject(item, target);
  } else if (losses_.isNew(" free value")) {
    losses_.add({item.where, "this value is dropped, since no property has it", "only a node object can stand here"});
  }
}

void QuadEmitter::addGraph(const Item& node, Index name, Piece& piece) {
  if (!admitsEngineGraphs_ && parser::iri::isEngineGraph(node.id.text)) {
    throw json::Fault{
        node.where,
        fmt::format("<{}> is the engine's own graph, which no input may write", parser::excerpt(node.id.text)),
        "give the graph another name"};
  }
  for (const Item& member : node.members) addFree(member, {piece, name, name == Piece::kNone});
}

void QuadEmitter::describe(const Item& node, Index subject, const Target& target) {
  Piece& piece = target.piece;
  for (const Link& type : node.types)
    target.add(subject, piece.addTerm(TermKind::Iri, parser::iri::kType), addResource(type.iri, type.where, piece));
  for (const Link& link : node.links) {
    if (link.iri.isBlank() && losses_.isNew(" blank property")) {
      losses_.add({link.where, "this key is dropped, since a blank node cannot be a property",
                   "give the key an IRI in the context"});
    }
    const Index predicate = link.iri.isBlank() ? Piece::kNone : addResource(link.iri, link.where, piece);
    for (const Item& value : link.values) {
      if (value.isList() && (subject == Piece::kNone || predicate == Piece::kNone)) continue;
      const Index object = addObject(value, target);
      target.add(link.isReverse ? object : subject, predicate, link.isReverse ? subject : object);
    }
  }
  for (const Item& other : node.included) addFree(other, target);
  if (node.keywords.has(Keyword::Graph)) addGraph(node, subject, piece);
}

void QuadEmitter::describeApart(const Item& node, Index subject, const Target& target) {
  Piece& own = further_->emplace_back();
  const Index graph = copyResource(target.piece, target.graph, own);
  describe(node, copyResource(target.piece, subject, own), {own, graph, target.isVoid});
}

void QuadEmitter::emit(const Item& item, Piece& piece, std::deque<Piece>* further) {
  further_ = further;
  if (item.isNode()) {
    describe(item, addSubject(item, piece), {piece});
  } else {
    addFree(item, {piece});
  }
}

}  // namespace weir::engine::jsonld
