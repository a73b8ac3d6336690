// The delimiters of RDF Messages (https://w3c-cg.github.io/rsp/spec/messages), by which a message is a block.
#include "parser/turtle/block_reader.hpp"
#include "parser/turtle/recovery.hpp"

namespace weir::parser {
namespace {

/// Whether this word stands `ahead` bytes on, in any case, and ends there.
bool isWordAhead(Scanner& in, std::size_t ahead, std::string_view word) {
  for (const char letter : word) {
    if (toLower(static_cast<char>(in.peek(ahead++))) != letter) return false;
  }
  const int next = in.peek(ahead);
  return next == Cursor::kEnd || isSpace(next) || next == '#' || (next == '.' && word[0] == '@');
}

/// The first draft wrote a delimiter as the comment "# @message".
bool isAtDelimitingComment(Scanner& in) { return isWordAhead(in, in.peek(1) == ' ' ? 2 : 1, "@message"); }

}  // namespace

bool BlockReader::isAtDelimiter() { return isWordAhead(in_, 0, "message") || isWordAhead(in_, 0, "@message"); }

void BlockReader::refuseDelimiter() {
  if (!isAtDelimiter()) return;
  in_.failHere("this ends a message, but the text has not said that it has messages",
               "begin it with VERSION \"1.2-messages\", or read it with --rdf-input-unit=message");
}

bool BlockReader::acceptDelimiter() {
  for (int c = in_.peek(); c == '#' || isSpace(c); c = in_.peek()) {
    const bool delimits = c == '#' && isAtDelimitingComment(in_);
    c == '#' ? in_.comment(true) : in_.advance();
    in_.release();
    if (delimits) return true;
  }
  if (!isAtDelimiter()) return false;
  const bool hasDot = in_.accept('@');
  in_.advance(std::string_view("message").size());
  while (hasDot && (in_.accept(' ') || in_.accept('\t'))) in_.release();
  if (hasDot) in_.accept('.');
  return true;
}

bool BlockReader::statementOfMessage() {
  if (reachesTopLevel() && acceptDelimiter()) {
    ++messages_;
    piece_->endsBlock = std::exchange(isInMessage_, false);
    return true;
  }
  if (!isInMessage_) messageStart_ = in_.offset();
  if (!tracksQuads_ && in_.offset() - messageStart_ > maxBlockSize_) failTooLarge();
  const bool hasStatement = statement();
  isInMessage_ = isInMessage_ || !piece_->quads.empty();
  piece_->endsBlock = false;
  return hasStatement;
}

void BlockReader::skipBrokenMessage() {
  skipOpenToken(in_);
  while (!acceptDelimiter() && in_.peek() != Cursor::kEnd) skipWord(in_);
  ++messages_;
  isInMessage_ = false;
  returnToTopLevel();
}

}  // namespace weir::parser
