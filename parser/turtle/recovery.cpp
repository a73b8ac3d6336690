#include "parser/turtle/recovery.hpp"

#include <optional>

namespace weir::parser {
namespace {

void step(Scanner& in) {
  in.advance();
  in.release();
}

/// Passes a string, an IRI or what is left of one. Only a long string goes on over a line break.
void skipUntil(Scanner& in, int close, bool isLong) {
  for (int c = in.peek(); c != Cursor::kEnd; c = in.peek()) {
    if (!isLong && (c == '\n' || c == '\r' || (close == '>' && c == '}'))) return;
    const bool closes = c == close && (!isLong || (in.peek(1) == close && in.peek(2) == close));
    step(in);
    if (closes) return in.advance(isLong ? 2 : 0);
    if (c == '\\' && in.peek() != Cursor::kEnd) step(in);
  }
}

/// How far ahead a "}" is that closes nothing, or nothing.
std::optional<std::size_t> strayBraceAhead(Scanner& in) {
  constexpr std::size_t kFurthest = 65536;
  int close = 0;
  for (std::size_t ahead = 0; ahead < kFurthest && in.ready(ahead); ++ahead) {
    const int c = in.peek(ahead);
    if (c == Cursor::kEnd || (close == 0 && c == '{')) return {};
    if (close == 0 && c == '}') return ahead;
    if (c == '\\' && close != '\n') {
      ++ahead;
    } else if (close != 0) {
      close = c == close || (c == '\n' && close == '>') ? 0 : close;
    } else if (c == '"' || c == '\'' || c == '<' || c == '#') {
      close = c == '<' ? '>' : (c == '#' ? '\n' : c);
    }
  }
  return {};
}

}  // namespace

void skipRestOfGraph(Scanner& in) {
  while (const std::optional<std::size_t> ahead = strayBraceAhead(in)) {
    in.advance(*ahead);
    step(in);
  }
}

void skipBrokenBlock(Scanner& in, std::uint64_t blockStart, bool insideGraph) {
  if (const Scanner::OpenToken token = in.takeOpenToken(); token.close != 0) skipUntil(in, token.close, token.isLong);
  for (int c = in.peek(); c != Cursor::kEnd; c = in.peek()) {
    if (c == '{' && in.rewindLine(blockStart)) return;
    const bool isQuote = c == '"' || c == '\'';
    const bool isLong = isQuote && in.peek(1) == c && in.peek(2) == c;
    step(in);
    if (c == '}') return;
    if (c == '{') insideGraph = true;
    if (c == '#') in.comment(true);
    if (c == '<') skipUntil(in, '>', false);
    if (isLong) in.advance(2);
    if (isQuote) skipUntil(in, c, isLong);
    if (c == '.' && !insideGraph && (isSpace(in.peek()) || in.peek() == Cursor::kEnd)) return;
  }
}

}  // namespace weir::parser
