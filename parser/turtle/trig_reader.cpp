#include <fmt/core.h>

#include "parser/turtle/block_reader.hpp"
#include "parser/turtle/recovery.hpp"
#include "parser/vocabulary.hpp"

namespace weir::parser {
namespace {

/// Turtle and TriG. Functions are named after the productions of https://www.w3.org/TR/trig/#sec-grammar.
class TrigReader final : public BlockReader {
 public:
  using BlockReader::BlockReader;

 private:
  void startPiece() override {
    graph_ = insideGraph_ && hasGraphName_ ? piece().addTerm(graphKind_, graphName_) : Piece::kNone;
    lastDatatype_ = {};
  }

  void recover() override {
    if (!std::exchange(inDirective_, false)) {
      skipBrokenBlock(in(), blockStart(), insideGraph_);
      if (syntax() == Syntax::TriG) skipRestOfGraph(in());
    } else {
      in().takeOpenToken();
      if (!in().rewindLine(blockStart())) in().comment(true);
    }
    returnToTopLevel();
  }

  bool reachesTopLevel() override { return !insideGraph_; }
  void returnToTopLevel() override {
    insideGraph_ = inDirective_ = false;
    depth_ = 0;
  }

  bool statement() override {
    const int c = skipSpace();
    if (insideGraph_) {
      graphStatement(c);
      return true;
    }
    if (c == Cursor::kEnd) return false;
    startBlock();
    graph_ = Piece::kNone;
    if (c == '{') {
      openGraph(Piece::kNone);
    } else if (!directive()) {
      triplesOrGraph(c);
    }
    return true;
  }

  bool acceptKeyword(std::string_view keyword) {
    if (toLower(static_cast<char>(in().peek())) != keyword[0]) return false;
    const std::size_t length = in().wordLength();
    if (!equalsIgnoringCase({in().here(), length}, keyword) || in().peek(length) == ':') return false;
    in().advance(length);
    return true;
  }

  bool directive() {
    const bool hasAt = in().peek() == '@';
    bool isPrefix = false;
    if (hasAt) {
      refuseDelimiter();
      std::string word;
      in().languageTag(word);
      if (word == "version") return version(true);
      isPrefix = word == "prefix";
      if (!isPrefix && word != "base") in().fail({blockStart(), word.size() + 1}, "expected @prefix or @base");
    } else {
      if (acceptKeyword("version")) return version(false);
      isPrefix = acceptKeyword("prefix");
      if (!isPrefix && !acceptKeyword("base")) return false;
    }
    inDirective_ = true;
    std::string prefix;
    if (isPrefix) {
      skipSpace();
      const std::size_t length = in().wordLength();
      if (in().peek(length) != ':') in().expected("a prefix that ends in \":\"");
      prefix.assign(in().here(), length);
      in().advance(length + 1);
    }
    if (skipSpace() != '<') in().expected("an IRI in <...>");
    std::string iri;
    in().resolvedIri(iri);
    if (hasAt) expect('.');
    if (isPrefix) {
      if (piece().prefixes.size() < Piece::kFull) piece().prefixes.emplace_back(prefix, iri);
      in().setPrefix(std::move(prefix), std::move(iri));
    } else {
      in().setBase(std::move(iri));
    }
    inDirective_ = false;
    return true;
  }

  bool version(bool hasAt) {
    inDirective_ = true;
    skipSpace();
    isVersion12_ = versionSpecifier();
    if (hasAt) expect('.');
    inDirective_ = false;
    return true;
  }

  void expect(std::string_view mark) {
    skipSpace();
    if (!isAt(mark)) in().expected(fmt::format("\"{}\"", mark));
    in().advance(mark.size());
  }

  void expect(char c) {
    if (skipSpace() != c) in().expected(fmt::format("\"{}\"", c));
    in().advance();
  }

  void triplesOrGraph(int c) {
    if (syntax() == Syntax::TriG && acceptKeyword("graph")) {
      const Index name = nameOrBlankNode("a graph name");
      if (skipSpace() != '{') in().expected("\"{\"");
      return openGraph(name);
    }
    const std::size_t quadsBefore = piece().quads.size();
    const Index node = subject(c);
    const bool hasProperties = c != '(' && piece().quads.size() > quadsBefore;
    if (skipSpace() == '{' && c != '(' && !hasProperties) return openGraph(node);
    if (!hasProperties || in().peek() != '.') predicateObjectList(node);
    if (skipSpace() != '.') in().expected("\".\", \";\" or \",\"");
    in().advance();
    piece().endsBlock = true;
  }

  Index nameOrBlankNode(std::string_view role) {
    const int c = skipSpace();
    if (c == '_') return blankNode();
    if (c != '[') return iri(role);
    in().advance();
    expect(']');
    return anonymous();
  }

  void openGraph(Index name) {
    insideGraph_ = true;
    if (syntax() != Syntax::TriG) {
      in().failHere(
          "Turtle has no graphs",
          "a file with {...} blocks is TriG: name it .trig, use --input-trig, or post it as application/trig");
    }
    if (name != Piece::kNone) checkGraphName(name);
    in().advance();
    graph_ = name;
    hasGraphName_ = name != Piece::kNone;
    if (hasGraphName_) {
      graphKind_ = piece().terms[name].kind;
      graphName_ = piece().textOf(piece().terms[name]);
    }
  }

  void graphStatement(int c) {
    if (c != '}') {
      if (c == Cursor::kEnd) in().failHere("the input ends inside a block: \"}\" is missing");
      const std::size_t quadsBefore = piece().quads.size();
      const Index node = subject(c);
      const bool hasProperties = c != '(' && piece().quads.size() > quadsBefore;
      const int next = skipSpace();
      if (next == '{') in().failHere("a block starts inside another: \"}\" is missing before it");
      if (!hasProperties || (next != '.' && next != '}')) predicateObjectList(node);
      if (skipSpace() == '.') return in().advance();
      if (in().peek() != '}') in().expected("\".\", \";\", \",\" or \"}\"");
    }
    in().advance();
    insideGraph_ = false;
    piece().endsBlock = true;
  }

  void predicateObjectList(Index subject) {
    for (;;) {
      const Index predicate = verb();
      do {
        const Index value = object();
        addQuad(subject, predicate, value, graph_);
        if (const int c = skipSpace(); c == '~' || c == '{') [[unlikely]]
          annotation({subject, predicate, value});
      } while (in().accept(','));
      if (in().peek() != ';') return;
      int c = ';';
      for (; c == ';'; c = skipSpace()) in().advance();
      if (c == '.' || c == ']' || c == '}' || c == '|') return;
    }
  }

  /// Ends after any white space.
  [[gnu::noinline]] void annotation(Piece::Parts annotated) {
    const Index triple = piece().addTriple(annotated);
    while (skipSpace() == '~' || isAt("{|")) {
      const Index node = reify(triple);
      skipSpace();
      if (!isAt("{|")) continue;
      in().checkNesting(++depth_);
      in().advance(2);
      predicateObjectList(node);
      expect("|}");
      --depth_;
    }
  }

  /// Reads the reifier if there is one, or else makes one, and says that it reifies the triple.
  Index reify(Index triple) {
    Index node = Piece::kNone;
    if (skipSpace() == '~') {
      in().advance();
      const int c = skipSpace();
      if (c == '_' || c == '[' || c == '<' || in().peek(in().wordLength()) == ':') node = nameOrBlankNode("a reifier");
    }
    if (node == Piece::kNone) node = anonymous();
    addQuad(node, piece().addTerm(TermKind::Iri, iri::kReifies), triple, graph_);
    return node;
  }

  /// A triple term, or the reifier of a reified triple.
  [[gnu::noinline]] Index quotedTriple(bool allowsTerm, bool allowsReified) {
    const bool isTerm = in().peek(2) == '(';
    if (isTerm && !allowsTerm)
      in().failHere("a triple term can only be an object",
                    "to say something about a triple, write << ... >> without the brackets");
    if (!isTerm && !allowsReified)
      in().failHere("a triple term cannot have a reified triple in it", "write <<( ... )>>");
    in().checkNesting(++depth_);
    in().advance(isTerm ? 3 : 2);
    const auto part = [&](bool isObject) {
      const int c = skipSpace();
      if (isAt("<<")) return quotedTriple(isObject, !isTerm);
      return isObject && c != '[' && c != '(' ? object() : nameOrBlankNode(isObject ? "an object" : "a subject");
    };
    const Index triple = piece().addTriple({part(false), verb(), part(true)});
    const Index node = isTerm ? triple : reify(triple);
    expect(isTerm ? ")>>" : ">>");
    --depth_;
    return node;
  }

  Index verb() {
    if (skipSpace() == 'a' && in().wordLength() == 1 && in().peek(1) != ':') {
      in().advance();
      return piece().addTerm(TermKind::Iri, iri::kType);
    }
    return iri("a predicate");
  }

  Index subject(int c, bool isObject = false) {
    if (c == '<' && in().peek(1) == '<') return quotedTriple(isObject, true);
    switch (c) {
      case '_': return blankNode();
      case '[': return blankNodePropertyList();
      case '(': return collection();
      default: return iri(isObject ? "an object" : "a subject");
    }
  }

  Index object() {
    const int c = skipSpace();
    if (c == '"' || c == '\'') return rdfLiteral();
    if (isDigit(c) || c == '+' || c == '-' || (c == '.' && isDigit(in().peek(1)))) {
      const std::size_t start = piece().text.size();
      const std::string_view datatype = in().number(piece().text);
      return withDatatype(piece().finishTerm(TermKind::Typed, start), datatype);
    }
    if (c == 't' || c == 'f' || c == 'T' || c == 'F') {
      if (const Index boolean = booleanLiteral(); boolean != Piece::kNone) return boolean;
    }
    return subject(c, true);
  }

  Index booleanLiteral() {
    const std::size_t length = in().wordLength();
    if (in().peek(length) == ':') return Piece::kNone;
    const std::string_view written(in().here(), length);
    const std::string word = lowerCase(written);
    if (word != "true" && word != "false") return Piece::kNone;
    if (word != written && !in().options().instans) {
      in().expected("an object", fmt::format("write {}, or pass --compat=instans", word));
    }
    in().advance(length);
    return withDatatype(piece().addTerm(TermKind::Typed, word), iri::kBoolean);
  }

  Index withDatatype(Index literal, std::string_view datatype) {
    if (datatype.data() != lastDatatype_.data()) {
      lastDatatype_ = datatype;
      lastDatatypeIndex_ = piece().addTerm(TermKind::Iri, datatype);
    }
    setDatatype(literal, lastDatatypeIndex_);
    return literal;
  }

  Index rdfLiteral() {
    const std::size_t start = piece().text.size();
    in().string(piece().text);
    const Index literal = piece().finishTerm(TermKind::String, start);
    const int c = skipSpace();
    if (c != '@' && c != '^') return literal;
    const std::uint64_t tagStart = in().offset();
    if (c == '@') {
      addLanguage(literal);
    } else {
      passDatatypeMark();
      skipSpace();
      setDatatype(literal, iri("a datatype"));
    }
    if (isVersion12_) checkLiteral(literal, tagStart);
    return literal;
  }

  Index iri(std::string_view role) {
    const std::size_t start = piece().text.size();
    if (in().peek() == '<') {
      in().resolvedIri(piece().text);
    } else if (!in().acceptPlainName(piece().text)) {
      const std::size_t length = in().wordLength();
      if (in().peek(length) != ':') {
        if (in().offset() == blockStart()) refuseDelimiter();
        in().expected(role);
      }
      in().prefixedName(length, piece().text);
    }
    return piece().finishTerm(TermKind::Iri, start);
  }

  Index anonymous() { return piece().addTerm(TermKind::Anonymous, std::to_string(++anonymousCount_)); }

  Index blankNodePropertyList() {
    in().checkNesting(++depth_);
    in().advance();
    const Index node = anonymous();
    if (skipSpace() != ']') predicateObjectList(node);
    expect(']');
    --depth_;
    return node;
  }

  Index collection() {
    in().checkNesting(++depth_);
    in().advance();
    const Index nil = piece().addTerm(TermKind::Iri, iri::kNil);
    const Index head = skipSpace() == ')' ? nil : anonymous();
    if (head != nil) {
      const Index first = piece().addTerm(TermKind::Iri, iri::kFirst);
      const Index rest = piece().addTerm(TermKind::Iri, iri::kRest);
      for (Index cell = head; cell != nil;) {
        addQuad(cell, first, object(), graph_);
        const Index next = skipSpace() == ')' ? nil : anonymous();
        addQuad(cell, rest, next, graph_);
        cell = next;
      }
    }
    in().advance();
    --depth_;
    return head;
  }

  bool insideGraph_ = false;
  bool inDirective_ = false;
  bool isVersion12_ = false;
  Index graph_ = Piece::kNone;
  bool hasGraphName_ = false;  ///< with the next two, the name of a graph whose block spans several pieces
  TermKind graphKind_ = TermKind::Iri;
  std::string graphName_;
  std::string_view lastDatatype_;
  Index lastDatatypeIndex_ = Piece::kNone;
  std::uint64_t depth_ = 0;
  std::uint64_t anonymousCount_ = 0;
};

}  // namespace

std::unique_ptr<PieceReader> makeTrigReader(std::unique_ptr<ByteSource> source, const ReaderOptions& options) {
  return std::make_unique<TrigReader>(std::move(source), options);
}

}  // namespace weir::parser
