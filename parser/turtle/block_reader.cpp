#include "parser/turtle/block_reader.hpp"

#include <fmt/core.h>

#include <limits>

#include "parser/turtle/patch_reader.hpp"
#include "parser/vocabulary.hpp"

namespace weir::parser {

BlockReader::BlockReader(std::unique_ptr<ByteSource> source, const ReaderOptions& options)
    : source_(asUtf8(std::move(source), options.name)),
      in_(*source_, options),
      syntax_(options.syntax),
      wholeDocument_(options.wholeDocument),
      tracksPlaces_(options.tracksPlaces),
      tracksQuads_(options.tracksQuads),
      admitsEngineGraphs_(options.admitsEngineGraphs),
      maxBlockSize_(options.wholeDocument ? std::numeric_limits<std::uint64_t>::max() : options.limits.unitSize),
      hasMessages_(options.hasMessages) {
  if (tracksQuads_) maxBlockSize_ = 0;
}

bool BlockReader::next(Piece& piece) {
  constexpr std::size_t kFullText = std::size_t{1} << 20U;
  piece_ = &piece;
  piece.clear();
  if (std::exchange(broken_, false)) hasMessages_ ? skipBrokenMessage() : recover();
  try {
    startPiece();
    while (!piece.endsBlock && piece.quads.size() < Piece::kFull && piece.text.size() < kFullText) {
      if (!(hasMessages_ ? statementOfMessage() : statement())) {
        if (tracksPlaces_) piece.place = blockPlace_;
        return !piece.quads.empty() || !piece.prefixes.empty();
      }
      if (wholeDocument_) piece.endsBlock = false;
    }
  } catch (const SyntaxError&) {
    broken_ = true;
    throw;
  }
  if (tracksPlaces_) piece.place = blockPlace_;
  return true;
}

int BlockReader::skipSpaceSlowly() {
  for (;;) {
    in_.release();
    const int c = in_.peek();
    if (c == '#') {
      in_.comment(true);
    } else if (isSpace(c)) {
      in_.advance();
    } else if (c == 0xef && in_.peek(1) == 0xbb && in_.peek(2) == 0xbf) {
      in_.advance(3);  // the byte order mark of a file that was appended to another
    } else {
      return c;
    }
  }
}

void BlockReader::startBlock() {
  blockStart_ = in_.offset();
  if (tracksPlaces_ && !isInMessage_) blockPlace_ = in_.place();
}

bool BlockReader::versionSpecifier() {
  const std::string version = in_.versionSpecifier();
  hasMessages_ = hasMessages_ || version.ends_with("-messages");
  return version >= "1.2";
}

void BlockReader::beyondLimit() {
  if (!tracksQuads_) failTooLarge();
  piece_->places.push_back(in_.place());
}

void BlockReader::failTooLarge() const {
  in_.failHere(fmt::format("this block is larger than {} bytes (--max-unit-size)", maxBlockSize_),
               "to read the file as one unit, use --input-document");
}

void BlockReader::checkGraphName(Index name) {
  const std::string_view text = piece_->textOf(piece_->terms[name]);
  if (!iri::isEngineGraph(text) || admitsEngineGraphs_) return;
  in_.failHere(fmt::format("<{}> is the engine's own graph, which no input may write", excerpt(text)),
               "give the graph another name");
}

Piece::Index BlockReader::blankNode() {
  const std::size_t start = piece_->text.size();
  if (hasMessages_) piece_->text += fmt::format("m{}_", messages_);
  in_.blankNodeLabel(piece_->text);
  return piece_->finishTerm(TermKind::Blank, start);
}

void BlockReader::addLanguage(Index literal) {
  const std::size_t start = piece_->text.size();
  in_.languageTag(piece_->text);
  const Index language = piece_->finishTerm(TermKind::String, start);
  piece_->terms[literal].kind = TermKind::LangString;
  piece_->terms[literal].tag = language;
}

void BlockReader::passDatatypeMark() {
  in_.advance();
  if (!in_.accept('^')) in_.expected("\"^^\" and a datatype");
}

void BlockReader::setDatatype(Index literal, Index datatype) {
  piece_->terms[literal].kind = TermKind::Typed;
  piece_->terms[literal].tag = datatype;
}

void BlockReader::checkLiteral(Index literal, std::uint64_t start) {
  constexpr std::size_t kLongestSubtag = 8;
  const Piece::Term& term = piece_->terms[literal];
  const std::string_view tag = piece_->textOf(piece_->terms[term.tag]);
  if (admitsEngineGraphs_ || in_.options().instans) return;
  if (term.kind == TermKind::LangString) {
    if (std::min(tag.find('-'), tag.size()) > kLongestSubtag)
      in_.fail({start, in_.offset() - start}, "this is no language tag", "write one such as @en or @en-GB");
  } else if (tag == iri::kLangString || tag == iri::kDirLangString) {
    in_.fail({start, in_.offset() - start}, "a literal of this datatype needs a language",
             "write a tag such as @en instead");
  }
}

std::unique_ptr<PieceReader> makeReader(std::unique_ptr<ByteSource> source, const ReaderOptions& options) {
  if (options.syntax == Syntax::Patch) return makePatchReader(std::move(source), options);
  const bool lines = options.syntax == Syntax::NQuads || options.syntax == Syntax::NTriples;
  return lines ? makeLineReader(std::move(source), options) : makeTrigReader(std::move(source), options);
}

}  // namespace weir::parser
