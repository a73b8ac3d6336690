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

/// Whether {| or |} stands there, or the << of a triple, which are neither a graph's braces nor the start of an IRI.
bool isAnnotationMark(Scanner& in, std::size_t ahead) {
  const int c = in.peek(ahead);
  if (c != '{' && c != '|' && c != '<') return false;
  return in.peek(ahead + 1) == (c == '{' ? '|' : (c == '|' ? '}' : '<'));
}

/// How far ahead a "}" is that closes nothing, or nothing.
std::optional<std::size_t> strayBraceAhead(Scanner& in) {
  constexpr std::size_t kFurthest = 65536;
  int close = 0;
  for (std::size_t ahead = 0; ahead < kFurthest && in.ready(ahead); ++ahead) {
    const int c = in.peek(ahead);
    if (close == 0 && in.ready(ahead + 1) && isAnnotationMark(in, ahead)) {
      ++ahead;
      continue;
    }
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

void skipOpenToken(Scanner& in) {
  if (const Scanner::OpenToken token = in.takeOpenToken(); token.close != 0) skipUntil(in, token.close, token.isLong);
}

void skipWord(Scanner& in) {
  for (int c = in.peek(); c != Cursor::kEnd && !isSpace(c); c = in.peek()) {
    const bool isQuote = c == '"' || c == '\'';
    const bool isLong = isQuote && in.peek(1) == c && in.peek(2) == c;
    in.advance(isLong ? 2 : 0);
    step(in);
    if (isQuote) skipUntil(in, c, isLong);
  }
}

void skipBrokenBlock(Scanner& in, std::uint64_t blockStart, bool insideGraph) {
  skipOpenToken(in);
  for (int c = in.peek(); c != Cursor::kEnd; c = in.peek()) {
    if (isAnnotationMark(in, 0)) {
      in.advance(2);
      continue;
    }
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
