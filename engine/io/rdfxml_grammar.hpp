#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "engine/io/rdfxml_literal.hpp"
#include "engine/io/rdfxml_report.hpp"
#include "parser/iri.hpp"
#include "parser/options.hpp"
#include "parser/piece.hpp"

namespace weir::engine::rdfxml {

/// Turns the events of an XML parser into triples (https://www.w3.org/TR/rdf-syntax-grammar/#section-Infoset-Grammar).
/// IRIs are resolved by the same code as in Turtle.
class Grammar {
 public:
  Grammar(const parser::Options& options, Report& report);

  /// Where the triples of the following events go.
  void fill(parser::Piece& piece) { piece_ = &piece; }
  void open(const Name& name, std::span<const Attribute> attributes);
  void close(const Name& name);
  void addText(std::string_view text);
  /// A comment or a processing instruction, with its brackets.
  void addMarkup(std::string_view markup);

 private:
  struct Term {
    parser::TermKind kind = parser::TermKind::Iri;
    std::string text;
    std::string tag;               ///< the datatype or the language
    std::vector<Term> parts = {};  ///< of a triple term
  };
  /// What an element may hold.
  enum class Content {
    Nodes,       ///< rdf:RDF, and the document itself
    Properties,  ///< a node, and rdf:parseType="Resource"
    Object,      ///< a property, which holds either text or one node
    Nothing,     ///< a property that has its object
    Members,     ///< rdf:parseType="Collection"
    Markup,      ///< rdf:parseType="Literal"
    Triple,      ///< rdf:parseType="Triple"
    Ignored,
  };
  struct Element {
    Content content = Content::Nodes;
    std::shared_ptr<const parser::BaseIri> base;
    std::string language;
    std::uint64_t level = 0;  ///< for --max-nesting
    bool isVersion12 = false;
    std::string direction;
    Term node;                ///< the subject of the properties inside, or the last cell of a collection
    std::uint64_t items = 0;  ///< how many rdf:li or members there have been
    Term property;
    std::string datatype;
    std::optional<Term> statement;  ///< the name that rdf:ID on a property gives its triple
    std::optional<Term> reifier;
  };
  /// The attributes of an element, by role.
  struct Roles {
    std::optional<std::string_view> id, about, nodeId, resource, datatype, parseType, annotation, annotationNodeId;
    std::vector<Attribute> properties;
  };

  void nodeElement(const Name& name, const Roles& roles);
  void propertyElement(const Name& name, const Roles& roles);
  void parseTypePropertyElement(const Roles& roles);
  void emptyPropertyElement(const Roles& roles);
  void propertyAttributes(const Term& subject, const Roles& roles);
  /// Gives the property element at `index` a node as its object or as its next member.
  void attach(std::size_t index, const Term& node);
  /// Makes the triple of the property element at `index`.
  void state(std::size_t index, const Term& object);

  void readXmlAttributes(std::span<const Attribute> attributes);
  Roles rolesOf(std::span<const Attribute> attributes);
  void strayText(std::string_view text);
  void checkLevel(std::uint64_t level) const;
  void checkSize(std::size_t size) const;

  Term iriOf(const Name& name);
  Term resolved(std::string_view reference);
  std::string escaped(std::string_view reference);
  Term identified(std::string_view id);
  Term labelled(std::string_view label) const;
  Term freshNode();
  Term plainLiteral(std::string text) const;
  static Term rdf(std::string_view local);
  void emit(const Term& subject, const Term& predicate, const Term& object);
  parser::Piece::Index add(const Term& term);

  parser::Limits limits_;
  Report& report_;
  parser::Piece* piece_ = nullptr;
  std::vector<Element> open_;  ///< the document, and then the open elements outside of `markup_`
  std::string text_;           ///< of the innermost element, if its content is Object
  XmlLiteral markup_;
  std::vector<std::vector<Term>> quoted_;  ///< the triples inside each open rdf:parseType="Triple"
  std::unordered_set<std::string> ids_;
  std::uint64_t blanks_ = 0;
};

}  // namespace weir::engine::rdfxml
