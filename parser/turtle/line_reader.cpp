#include <cstring>

#include "parser/turtle/block_reader.hpp"

namespace weir::parser {
namespace {

/// N-Triples and N-Quads (https://www.w3.org/TR/n-quads/#sec-grammar).
class LineReader final : public BlockReader {
 public:
  using BlockReader::BlockReader;

 private:
  void startPiece() override { subject_ = graph_ = Piece::kNone; }

  bool reachesTopLevel() override {
    if (!lineEnded_) endOfLine();
    return true;
  }
  void returnToTopLevel() override { lineEnded_ = true; }

  bool statement() override {
    if (!lineEnded_) endOfLine();
    if (skipSpace() == Cursor::kEnd) return false;
    startBlock();
    if (in().peek() == 'V' && isAt("VERSION")) return version();
    subject_ = resource(subject_, "a subject");
    const Index verb = predicate();
    const Index value = object(0);
    const int c = skipBlanks();
    const bool hasGraph = c == '<' || c == '_';
    if (hasGraph && syntax() == Syntax::NTriples) {
      in().expected(
          "\".\"",
          "a line with a graph name is N-Quads: name the file .nq, use --input-nq, or post it as application/n-quads");
    }
    graph_ = hasGraph ? resource(graph_, "a graph name") : Piece::kNone;
    if (hasGraph) checkGraphName(graph_);
    if (skipBlanks() != '.') in().expected("\".\"");
    in().advance();
    lineEnded_ = false;
    if (in().ready()) endOfLine();
    addQuad(subject_, verb, value, graph_);
    piece().endsBlock = true;
    return true;
  }

  bool version() {
    in().advance(std::string_view("VERSION").size());
    skipBlanks();
    versionSpecifier();
    lineEnded_ = false;
    return true;
  }

  Index predicate() {
    if (skipBlanks() != '<') in().expected("a predicate in <...>");
    return iri();
  }

  Index object(std::uint64_t depth) {
    const int c = skipBlanks();
    if (c == '"') return literal();
    return c == '<' && in().peek(1) == '<' ? tripleTerm(depth + 1) : resource(Piece::kNone, "an object");
  }

  Index tripleTerm(std::uint64_t depth) {
    in().checkNesting(depth);
    if (!isAt("<<(")) in().expected("\"<<(\"", "only Turtle and TriG have the short form << ... >>");
    in().advance(3);
    skipBlanks();
    const Piece::Parts parts{resource(Piece::kNone, "a subject"), predicate(), object(depth)};
    skipBlanks();
    if (!isAt(")>>")) in().expected("\")>>\"");
    in().advance(3);
    return piece().addTriple(parts);
  }

  void recover() override {
    in().comment(true);
    lineEnded_ = true;
  }

  /// Checks the rest of the line, as far as it has arrived.
  void endOfLine() {
    while (in().accept(' ') || in().accept('\t')) {
      in().release();
      if (!in().ready()) return;
    }
    const int c = in().peek();
    if (c != '\n' && c != '\r' && c != '#' && c != Cursor::kEnd) in().expected("the end of the line");
    lineEnded_ = true;
  }

  Index iri() {
    const std::uint64_t at = in().offset();
    const std::size_t start = piece().text.size();
    in().iriReference(piece().text);
    if (!hasScheme(std::string_view(piece().text).substr(start))) {
      in().fail({at, in().offset() - at}, "N-Triples and N-Quads need absolute IRIs",
                "to resolve relative ones, read the file as Turtle with --input-ttl");
    }
    return piece().finishTerm(TermKind::Iri, start);
  }

  /// Passes the IRI at the cursor if it is `previous` again, as subjects and graph names mostly are.
  bool repeats(Index previous) {
    if (previous == Piece::kNone || piece().terms[previous].kind != TermKind::Iri) return false;
    const std::string_view text = piece().textOf(piece().terms[previous]);
    if (in().buffered() < text.size() + 2 || in().here()[text.size() + 1] != '>' ||
        std::memcmp(in().here() + 1, text.data(), text.size()) != 0) {
      return false;
    }
    in().advance(text.size() + 2);
    return true;
  }

  Index resource(Index previous, std::string_view role) {
    if (in().peek() == '<') return repeats(previous) ? previous : iri();
    if (in().peek() == '_') return blankNode();
    if (in().offset() == blockStart()) refuseDelimiter();
    in().expected(role);
  }

  Index literal() {
    const std::size_t start = piece().text.size();
    in().string(piece().text, false);
    const Index literal = piece().finishTerm(TermKind::String, start);
    const int c = skipBlanks();
    if (c != '@' && c != '^') return literal;
    const std::uint64_t tagStart = in().offset();
    if (c == '@') {
      addLanguage(literal);
    } else {
      passDatatypeMark();
      if (skipBlanks() != '<') in().expected("a datatype in <...>");
      setDatatype(literal, iri());
    }
    checkLiteral(literal, tagStart);
    return literal;
  }

  Index subject_ = Piece::kNone;
  Index graph_ = Piece::kNone;
  bool lineEnded_ = true;
};

}  // namespace

std::unique_ptr<PieceReader> makeLineReader(std::unique_ptr<ByteSource> source, const ReaderOptions& options) {
  return std::make_unique<LineReader>(std::move(source), options);
}

}  // namespace weir::parser
