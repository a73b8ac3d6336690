#include "engine/io/json/splitter.hpp"

#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "parser/unicode.hpp"

namespace weir::engine::json {
namespace {

std::string innermostFirst(const std::string& closers) { return {closers.rbegin(), closers.rend()}; }

bool endsElement(int c) { return c == ',' || c == ']'; }

}  // namespace

Splitter::Splitter(std::unique_ptr<parser::ByteSource> source, const std::string& name, Options options)
    : framer_(std::move(source), name), options_(std::move(options)) {}

parser::SyntaxError Splitter::error(const Fault& fault) {
  const std::string_view text = tree_.text();
  const auto offset = static_cast<std::size_t>(fault.where.data() - text.data());
  assert(offset <= text.size() + 1);
  if (tailPlace_ && offset >= head_.size()) {
    return parser::errorIn(text.substr(head_.size()), *tailPlace_, {offset - head_.size(), fault.where.size()},
                           fault.cause, fault.hint);
  }
  return parser::errorIn(text, tailPlace_ ? documentPlace_ : place(), {offset, fault.where.size()}, fault.cause,
                         fault.hint);
}

std::string Splitter::warning(Fault fault) {
  fault.cause.insert(0, "warning: ");
  return error(fault).what();
}

void Splitter::failAtMark(std::string_view cause, std::string_view hint) {
  const parser::Place start = place();
  throw parser::errorIn(framer_.held(), start, {}, cause, hint);
}

/// `before` is the text that goes in front of the mark to make a JSON value.
void Splitter::failAtBreak(Frame frame, const std::string& before) {
  using enum Frame::Outcome;
  isBroken_ = true;
  if (frame.outcome == OutOfReach) {
    failAtMark(fmt::format("this value is larger than {} bytes (--max-unit-size)", options_.limits.unitSize),
               "if it holds an array of events, name the array with --json-events");
  }
  // A stray quote or a missing comma shows only later in the brackets, so an earlier fault is the better one to report.
  const std::string good = before + std::string(framer_.held().substr(0, frame.end));
  try {
    tree_.parse(good + innermostFirst(framer_.closers()), options_.limits.nesting);
  } catch (const Fault& fault) {
    if (fault.where.data() < tree_.text().data() + good.size()) throw error(fault);
  }
  if (frame.outcome == Truncated) failAtMark("the input ends before this value does");
  const std::string cause =
      frame.outcome == OpenString
          ? "this string has no closing quote on its line"
          : fmt::format(R"(did not expect "{}" here; a comma, a key or a "{}" may be missing before it)",
                        framer_.held()[frame.end], framer_.closers().back());
  const parser::Place start = place();
  throw parser::errorIn(framer_.held(), start, {frame.end}, cause);
}

/// Goes on at the next line that starts a value or ends the array, and is indented no further than the broken value.
void Splitter::recover() {
  const std::uint64_t brokenColumn = place().column;
  std::uint64_t column = 0;  // 0 once the line has had more than indentation
  for (int c = framer_.at(0); c != Framer::kEnd; c = framer_.at(0)) {
    if (column > 0 && column <= brokenColumn && (c == '{' || c == '[' || (c == ']' && isInArray_))) {
      const bool startsDocument = c != ']' && column < brokenColumn && column <= documentPlace_.column;
      if (startsDocument) isInArray_ = false;
      expected_ = Expected::FirstElement;
      return;
    }
    if (c == '\n') {
      column = 1;
    } else {
      column = column > 0 && parser::isSpace(c) ? column + 1 : 0;
    }
    framer_.drop(1);
  }
  isInArray_ = false;
}

int Splitter::dropSpace() {
  constexpr int kRecordSeparator = 0x1e;  // RFC 7464
  for (;;) {
    const int c = framer_.at(0);
    if (parser::isSpace(c) || (c == kRecordSeparator && !isInArray_)) {
      framer_.drop(1);
    } else if (c == 0xef && framer_.at(1) == 0xbb && framer_.at(2) == 0xbf) {
      framer_.drop(3);  // the byte order mark of a file that was appended to another
    } else {
      return c;
    }
  }
}

std::size_t Splitter::skipSpace(std::size_t offset) {
  while (offset <= reach().bytes && parser::isSpace(framer_.at(offset))) ++offset;
  return offset;
}

bool Splitter::isKey(std::string_view quoted, const std::string& key) {
  if (quoted.find('\\') == std::string_view::npos) return quoted.substr(1, quoted.size() - 2) == key;
  try {
    tree_.parse(quoted, 0);
  } catch (const Fault&) {
    return false;  // It is reported when the document is parsed.
  }
  return value().text == key;
}

std::optional<std::size_t> Splitter::findStep(std::size_t offset, const std::string& step) {
  const int bracket = framer_.at(offset);
  if (bracket != '{' && bracket != '[') return {};
  closers_ += bracket == '{' ? '}' : ']';
  for (std::size_t index = 0;; ++index) {
    offset = skipSpace(offset + 1);
    if (bracket == '{') {
      if (framer_.at(offset) != '"') return {};
      const Frame key = framer_.frame(offset, reach());
      if (key.outcome != Frame::Outcome::Whole) return {};
      const bool isFound = isKey(framer_.held().substr(offset, key.end - offset), step);
      offset = skipSpace(key.end);
      if (framer_.at(offset) != ':') return {};
      offset = skipSpace(offset + 1);
      if (isFound) return offset;
    } else if (index == indexOf(step)) {
      return offset;
    }
    if (framer_.at(offset) == closers_.back()) return {};
    const Frame other = framer_.frame(offset, reach());
    if (other.outcome != Frame::Outcome::Whole) return {};
    offset = skipSpace(other.end);
    if (framer_.at(offset) != ',') return {};
  }
}

std::optional<std::size_t> Splitter::findArray() {
  std::size_t offset = 0;
  for (const std::string& step : options_.pointer) {
    const std::optional<std::size_t> found = findStep(offset, step);
    if (!found) return {};
    offset = *found;
  }
  return framer_.at(offset) == '[' ? std::optional(offset + 1) : std::nullopt;
}

void Splitter::parse(std::string_view text) {
  try {
    tree_.parse(text, options_.limits.nesting);
  } catch (const Fault& fault) {
    throw error(fault);
  }
}

void Splitter::readValue() {
  const Frame frame = framer_.frame(0, reach());
  if (frame.outcome != Frame::Outcome::Whole) failAtBreak(frame, {});
  taken_ = frame.end;
  // Text that is not JSON at all gets one error for each line, and not for each word.
  const char first = framer_.held()[0];
  try {
    parse(framer_.held().substr(0, frame.end));
  } catch (const parser::SyntaxError&) {
    isBroken_ = first != '{' && first != '[' && !(isInArray_ && endsElement(framer_.at(skipSpace(frame.end))));
    throw;
  }
}

void Splitter::readHead(std::size_t length) {
  taken_ = length;
  head_ = framer_.held().substr(0, length);
  needsTail_ = false;
  tailPlace_ = documentPlace_;
  if (options_.lookAhead) {
    isSkipping_ = true;
    Framer::Reach ahead = *options_.lookAhead;
    ahead.waits = ahead.waits || head_.find("\"@context\"") == std::string::npos;
    const Frame array = framer_.frame(length - 1, ahead);
    const Frame rest = array.outcome == Frame::Outcome::Whole ? framer_.frame(array.end, ahead, closers_) : array;
    if (rest.outcome == Frame::Outcome::Whole) {
      tailPlace_->skip(framer_.held().substr(0, array.end - 1));
      return parse(head_ + std::string(framer_.held().substr(array.end - 1, rest.end - array.end + 1)));
    }
  }
  parse(head_ + "]" + innermostFirst(closers_));
  needsTail_ = true;
}

void Splitter::takeWholeDocument() {
  assert(isInArray_ && taken_ == head_.size());
  isInArray_ = false;
  taken_ = 0;
  tailPlace_.reset();
  readValue();
}

std::optional<Splitter::Part> Splitter::readTail() {
  isInArray_ = false;
  if (closers_.empty()) {
    framer_.drop(1);
    return {};
  }
  tailPlace_ = place();
  const Frame frame = framer_.frame(1, reach(), closers_);
  if (frame.outcome == Frame::Outcome::Truncated) {
    isBroken_ = true;
    failAtMark("the input ends after this array, before its document does");
  }
  if (frame.outcome != Frame::Outcome::Whole) failAtBreak(frame, head_);
  taken_ = frame.end;
  if (!needsTail_ || isSkipping_) return {};
  parse(head_ + std::string(framer_.held().substr(0, frame.end)));
  return Part::Tail;
}

std::optional<Splitter::Part> Splitter::nextInArray() {
  const int c = dropSpace();
  if (c == Framer::kEnd) {
    isInArray_ = false;
    throw parser::SyntaxError(place(), fmt::format("{}: the input ends inside an array of the document at line {}",
                                                   place().text(), documentPlace_.line));
  }
  const Expected expected = std::exchange(expected_, Expected::FirstElement);
  if (c == ']') {
    if (expected == Expected::Element) failAtMark("expected a JSON value", "JSON allows no comma after the last item");
    return readTail();
  }
  if (expected != Expected::Separator) {
    expected_ = Expected::Separator;
    readValue();
    return isSkipping_ ? std::nullopt : std::optional(Part::Element);
  }
  if (c != ',') {
    isBroken_ = c != '{' && c != '[';
    failAtMark(R"(expected "," or "]")");
  }
  framer_.drop(1);
  expected_ = Expected::Element;
  return {};
}

std::optional<Splitter::Part> Splitter::nextDocument() {
  const int c = dropSpace();
  if (c == Framer::kEnd) return Part::End;
  ++documents_;
  isSkipping_ = false;
  closers_.clear();
  if (c == ',') {
    taken_ = 1;
    failAtMark("expected a JSON value", "put [ and ] around values that have commas between them");
  }
  const std::optional<std::size_t> inside = c == '[' && options_.splitsTopArray ? 1 : findArray();
  if (!inside) {
    readValue();
    return Part::Document;
  }
  documentPlace_ = place();
  isInArray_ = true;
  expected_ = Expected::FirstElement;
  if (closers_.empty()) {
    framer_.drop(1);
    return {};
  }
  readHead(*inside);
  return Part::Head;
}

Splitter::Part Splitter::next() {
  for (;;) {
    if (std::exchange(isBroken_, false)) {
      taken_ = 0;
      recover();
    }
    framer_.drop(std::exchange(taken_, 0));
    tailPlace_.reset();
    if (const std::optional<Part> part = isInArray_ ? nextInArray() : nextDocument()) return *part;
  }
}

}  // namespace weir::engine::json
