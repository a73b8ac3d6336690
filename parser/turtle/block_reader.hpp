#pragma once

#include <memory>

#include "parser/scanner.hpp"
#include "parser/turtle/reader.hpp"

namespace weir::parser {

/// What the readers of the line formats and of Turtle and TriG have in common.
class BlockReader : public PieceReader {
 public:
  BlockReader(std::unique_ptr<ByteSource> source, const ReaderOptions& options);

  bool next(Piece& piece) final;

 protected:
  using Index = Piece::Index;

  /// Reads the next statement or directive, and sets piece().endsBlock if that completes a block.
  /// Returns false at the end of the input.
  virtual bool statement() = 0;
  /// Moves from the place of an error to the start of the next block.
  virtual void recover() = 0;
  /// Called before the first statement of each piece.
  virtual void startPiece() {}
  /// Between two statements: whether a message could end here.
  virtual bool reachesTopLevel() = 0;
  /// Forgets what the statement with an error has left open.
  virtual void returnToTopLevel() = 0;

  /// Skips white space and comments, and returns the byte after them.
  int skipSpace() {
    const char* text = in_.here();
    std::size_t count = 0;
    constexpr std::string_view kIndentation = "        ";
    while (isSpace(text[count])) {
      if (text[count++] != '\n') continue;
      while (std::memcmp(text + count, kIndentation.data(), kIndentation.size()) == 0) count += kIndentation.size();
    }
    in_.advance(count);
    in_.release();
    const auto c = static_cast<unsigned char>(text[count]);
    return c == '#' || c == 0 || c == 0xef ? skipSpaceSlowly() : c;
  }
  /// Skips spaces and tabs, and returns the byte after them.
  int skipBlanks() {
    for (;; in_.advance()) {
      in_.release();
      const int c = in_.peek();
      if (c != ' ' && c != '\t') return c;
    }
  }
  void startBlock();
  /// Reads the string after VERSION, and returns whether it names 1.2 or a later one.
  bool versionSpecifier();
  /// Fails at a delimiter of messages in a text that has none.
  void refuseDelimiter();
  void addQuad(Index subject, Index predicate, Index object, Index graph) {
    piece_->quads.push_back({subject, predicate, object, graph});
    if (in_.offset() - blockStart_ > maxBlockSize_) beyondLimit();
  }
  /// Refuses one of the engine's own graphs.
  void checkGraphName(Index name);
  Index blankNode();
  /// Makes `literal` a language-tagged string; the cursor is at the "@".
  void addLanguage(Index literal);
  /// Passes the "^^" at the cursor.
  void passDatatypeMark();
  void setDatatype(Index literal, Index datatype);
  /// Refuses what RDF 1.2 has made a syntax error: an overlong subtag, and a language's datatype without a language.
  void checkLiteral(Index literal, std::uint64_t start);
  /// Whether the cursor is at these bytes. It looks no further than the first that differs.
  bool isAt(std::string_view mark) {
    for (std::size_t i = 0; i < mark.size(); ++i) {
      if (in_.peek(i) != mark[i]) return false;
    }
    return true;
  }

  Piece& piece() { return *piece_; }
  Scanner& in() { return in_; }
  Syntax syntax() const { return syntax_; }
  std::uint64_t blockStart() const { return blockStart_; }

 private:
  int skipSpaceSlowly();
  // messages.cpp
  bool isAtDelimiter();
  bool acceptDelimiter();
  bool statementOfMessage();
  void skipBrokenMessage();
  /// A reader that tracks quads has the limit 0, so that others need no test for it.
  void beyondLimit();
  [[noreturn]] void failTooLarge() const;

  std::unique_ptr<ByteSource> source_;
  Scanner in_;
  Syntax syntax_;
  bool wholeDocument_;
  bool tracksPlaces_;
  bool tracksQuads_;
  bool admitsEngineGraphs_;
  std::uint64_t maxBlockSize_;
  std::uint64_t blockStart_ = 0;
  Place blockPlace_;
  Piece* piece_ = nullptr;
  bool broken_ = false;
  bool hasMessages_;
  bool isInMessage_ = false;  ///< the present one has had a quad
  std::uint64_t messageStart_ = 0;
  std::uint64_t messages_ = 0;  ///< that have ended
};

std::unique_ptr<PieceReader> makeLineReader(std::unique_ptr<ByteSource> source, const ReaderOptions& options);
std::unique_ptr<PieceReader> makeTrigReader(std::unique_ptr<ByteSource> source, const ReaderOptions& options);

}  // namespace weir::parser
