#pragma once

#include <deque>
#include <map>
#include <set>

#include "engine/io/unit_reader.hpp"
#include "engine/rdf/term_writer.hpp"
#include "parser/vocabulary.hpp"

/// SHACL (https://www.w3.org/TR/shacl/), compiled to maintained rules.
namespace weir::engine::shapes {

constexpr std::string_view kSh = "http://www.w3.org/ns/shacl#";
constexpr std::string_view kSubClassOf = "http://www.w3.org/2000/01/rdf-schema#subClassOf";

struct Statement {
  Id subject;
  Id predicate;
  Id object;
  parser::Place place;
};
using Statements = std::vector<const Statement*>;

/// The triples of some documents with their places, in the order of the text. A function that is asked for a value of
/// some kind throws SyntaxError if the shape has another.
class ShapesGraph {
 public:
  /// `name` keeps its blank nodes apart from those of other shapes graphs.
  explicit ShapesGraph(std::string name) : name_(std::move(name)) { writer_.usePrefixes(&prefixes_); }
  ShapesGraph(const ShapesGraph&) = delete;
  ShapesGraph& operator=(const ShapesGraph&) = delete;

  /// Adds all graphs of a document.
  void read(std::unique_ptr<parser::ByteSource> source, GraphFormat format, const parser::Options& options,
            const jsonld::ContextAccess& contexts = {});
  /// A Turtle document that reads as all those did, and its base.
  parser::SourceText turtle() const;
  const std::string& base() const { return base_; }
  const std::string& name() const { return name_; }
  const Prefixes& prefixes() const { return prefixes_; }

  const Value& operator[](Id term) const { return terms_[term]; }
  Id iri(std::string_view text) { return terms_.iri(text); }
  Id sh(std::string_view local) { return iri(std::string(kSh).append(local)); }
  /// Empty for a term outside SHACL's namespace.
  std::string_view shName(Id term) const;

  const std::deque<Statement>& statements() const { return statements_; }
  const Statements& about(Id subject) const { return found(bySubject_, subject); }
  const Statements& naming(Id object) const { return found(byObject_, object); }
  Statements all(Id subject, Id predicate) const;
  Statements all(Id subject, std::string_view local) { return all(subject, sh(local)); }
  /// Null if there is none.
  const Statement* one(Id subject, std::string_view local);
  /// The rdf:first statements of the list that is the object.
  Statements members(const Statement& list);
  bool isList(Id node) { return !all(node, iri(parser::iri::kFirst)).empty(); }
  bool isInstance(Id node, Id type);
  bool isTrue(Id subject, std::string_view local);

  Id iriIn(const Statement& statement);
  Id shapeIn(const Statement& statement);
  std::string_view stringIn(const Statement& statement);
  std::int64_t integerIn(const Statement& statement);

  /// The term in a rule's text, and in a message.
  std::string code(Id term) const;
  std::string shown(Id term) const { return writer_.text(term); }
  /// For a blank node, the way to it from an IRI, as in "ex:Pump/ex:serial".
  std::string nameOf(Id shape);
  [[noreturn]] void fail(const Statement& statement, std::string_view cause);
  void warn(const Statement& statement, std::string_view cause);
  std::vector<std::string> warnings;

 private:
  using Index = std::map<Id, Statements>;
  static const Statements& found(const Index& index, Id term);
  void add(Statement statement);
  [[noreturn]] void failAsNot(const Statement& statement, std::string_view kind);

  std::string name_;
  Dictionary terms_;
  TermWriter writer_{terms_};
  Prefixes prefixes_;
  std::deque<Statement> statements_;
  std::set<Triple> triples_;
  Index bySubject_;
  Index byObject_;
  std::map<Id, std::size_t> blankNumbers_;  ///< in the order of their first mention
  std::uint64_t documents_ = 0;
  std::optional<parser::SourceText> onlyTurtle_;
  std::string base_;
  std::set<const Statement*> warned_;
};

}  // namespace weir::engine::shapes
