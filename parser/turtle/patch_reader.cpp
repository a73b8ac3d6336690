#include "parser/turtle/patch_reader.hpp"

#include <fmt/core.h>

#include "parser/turtle/block_reader.hpp"
#include "parser/vocabulary.hpp"

namespace weir::parser {
namespace {

/// Jena's labels may have any character. Those that Turtle's may not are written in hexadecimal after a middle dot.
void appendPatchLabel(std::string_view label, std::string& out) {
  for (const char c : label) {
    const bool isPlain = isAlnum(c) || c == '_' || c == '-';
    out += isPlain ? std::string(1, c) : fmt::format("\u00b7{:02x}", static_cast<unsigned char>(c));
  }
}

class PatchReader final : public BlockReader {
 public:
  using BlockReader::BlockReader;

 private:
  bool reachesTopLevel() override { return false; }
  void returnToTopLevel() override { isInTransaction_ = false; }

  /// Passes the rest of the line, and of the transaction.
  void recover() override {
    in().takeOpenToken();
    if (!std::exchange(isAtNextTransaction_, false)) in().comment(true);
    while (isInTransaction_ && skipSpace() != Cursor::kEnd && !isAt("TX") && !isAt("TB")) {
      isInTransaction_ = !isAt("TC") && !isAt("TA");
      in().comment(true);
    }
    returnToTopLevel();
  }

  bool statement() override {
    if (skipSpace() == Cursor::kEnd) return false;
    startBlock();
    row();
    while (isInTransaction_) {
      if (skipSpace() == Cursor::kEnd)
        in().failHere("the input ends inside a transaction, which has no effect", "end it with: TC .");
      row();
    }
    piece().endsBlock = !piece().quads.empty();
    return true;
  }

  void row() {
    const std::size_t length = in().wordLength();
    const std::string name(in().here(), length);
    if (name == "TX" || name == "TB") {
      isAtNextTransaction_ = std::exchange(isInTransaction_, true);
      if (isAtNextTransaction_)
        in().failHere("a transaction starts inside another, which has no effect", "end that one with: TC .");
    } else if (name == "TC" || name == "TA") {
      if (!isInTransaction_) in().failHere("no transaction is open", "begin one with: TX .");
      isInTransaction_ = false;
      if (name == "TA") piece().clear();
    } else if (name == "H" || name == "PA" || name == "PD" || name == "Z") {
      // Headers and prefixes say nothing about the quads.
      return in().comment(true);
    } else if (name != "A" && name != "D") {
      in().expected("a row of RDF Patch, such as A, D, TX or TC");
    }
    in().advance(length);
    if (length == 1) change(name == "D");
    if (skipBlanks() != '.' && !isAtLineEnd()) in().expected("\".\"");
    if (length == 1 && in().peek() == Cursor::kEnd)
      in().failHere("the input ends inside a row, which has no effect", "end it with a \".\"");
    in().accept('.');
  }

  void change(bool isDeletion) {
    const Piece::Parts parts = triple(0);
    skipBlanks();
    Index graph = in().peek() == '.' || isAtLineEnd() ? Piece::kNone : resource("a graph name or \".\"");
    if (graph != Piece::kNone) {
      checkGraphName(graph);
      if (piece().textOf(piece().terms[graph]).starts_with("urn:x-arq:DefaultGraph")) graph = Piece::kNone;
    }
    addQuad(parts[0], parts[1], parts[2], graph);
    piece().deletions.push_back(isDeletion);
  }

  Piece::Parts triple(std::uint64_t depth) { return {resource("a subject"), iri("a predicate"), object(depth)}; }

  Index resource(std::string_view role) {
    const bool isBracketed = skipBlanks() == '<';
    if (isBracketed ? in().peek(1) != '_' : in().peek() != '_') return iri(role);
    std::string label;
    isBracketed ? in().iriReference(label) : in().blankNodeLabel(label);
    if (isBracketed && !label.starts_with("_:")) in().failHere("a blank node is written as _:label or <_:label>");
    const std::size_t start = piece().text.size();
    appendPatchLabel(std::string_view(label).substr(isBracketed ? 2 : 0), piece().text);
    return piece().finishTerm(TermKind::Blank, start);
  }

  Index iri(std::string_view role) {
    if (skipBlanks() != '<') in().expected(role, "RDF Patch writes each IRI in full, in <...>");
    const std::size_t start = piece().text.size();
    in().resolvedIri(piece().text);
    return piece().finishTerm(TermKind::Iri, start);
  }

  Index object(std::uint64_t depth) {
    const int c = skipBlanks();
    const std::size_t start = piece().text.size();
    if (c == '"' || c == '\'') return literal();
    if (isAt("<<")) return tripleTerm(depth + 1);
    std::string_view datatype = iri::kBoolean;
    if (isDigit(c) || c == '+' || c == '-' || (c == '.' && isDigit(in().peek(1)))) {
      datatype = in().number(piece().text);
    } else if (isAt("true") || isAt("false")) {
      piece().text += c == 't' ? "true" : "false";
      in().advance(piece().text.size() - start);
    } else {
      return resource("an object");
    }
    const Index value = piece().finishTerm(TermKind::Typed, start);
    setDatatype(value, piece().addTerm(TermKind::Iri, datatype));
    return value;
  }

  /// Jena wrote these without the round brackets before RDF 1.2.
  Index tripleTerm(std::uint64_t depth) {
    in().checkNesting(depth);
    in().advance(2);
    const std::string_view closing = in().accept('(') ? ")>>" : ">>";
    const Piece::Parts parts = triple(depth);
    skipBlanks();
    if (!isAt(closing)) in().expected(fmt::format("\"{}\"", closing));
    in().advance(closing.size());
    return piece().addTriple(parts);
  }

  Index literal() {
    const std::size_t start = piece().text.size();
    in().string(piece().text);
    const Index value = piece().finishTerm(TermKind::String, start);
    if (in().peek() == '@') {
      addLanguage(value);
    } else if (in().peek() == '^') {
      passDatatypeMark();
      setDatatype(value, iri("a datatype"));
    }
    return value;
  }

  bool isAtLineEnd() {
    const int c = in().peek();
    return c == '\n' || c == '\r' || c == '#' || c == Cursor::kEnd;
  }

  bool isInTransaction_ = false;
  bool isAtNextTransaction_ = false;  ///< the error is at the start of one that is to be read
};

}  // namespace

std::unique_ptr<PieceReader> makePatchReader(std::unique_ptr<ByteSource> source, const ReaderOptions& options) {
  ReaderOptions own = options;
  own.wholeDocument = own.hasMessages = false;
  return std::make_unique<PatchReader>(std::move(source), own);
}

}  // namespace weir::parser
