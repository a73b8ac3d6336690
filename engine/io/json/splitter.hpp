#pragma once

#include "engine/io/json/framer.hpp"
#include "engine/io/json/pointer.hpp"
#include "parser/turtle/reader.hpp"

namespace weir::engine::json {

/// Takes a series of JSON documents apart, so that an array of any length is parsed an element at a time. With the
/// pointer /events, the document {"a": 1, "events": [{"b": 2}, {"b": 3}], "z": 4} gives these parts:
///
///     Head     {"a": 1, "events": []}
///     Element  {"b": 2}
///     Element  {"b": 3}
///     Tail     {"a": 1, "events": [], "z": 4}
///
/// There is no Tail if the Head was the whole envelope, or was malformed.
class Splitter {
 public:
  enum class Part {
    End,
    Document,  ///< one that has no array to split
    Head,
    Element,
    Tail,
  };
  struct Options {
    Pointer pointer;
    bool splitsTopArray = true;  ///< a document that is an array gives just its Elements, whatever the pointer is
    /// If set, the Elements cannot be read without their envelope. The Head is then the whole envelope if its document
    /// ends within this reach, and the Elements are dropped unless acceptHead() is called. A pipe is waited
    /// for in any case if no @context has come yet.
    std::optional<Framer::Reach> lookAhead;
    parser::Limits limits;
  };

  Splitter(std::unique_ptr<parser::ByteSource> source, const std::string& name, Options options);

  /// Throws SyntaxError, after which it goes on with the next part.
  Part next();
  /// Instead of splitting the document whose Head has just been given, makes all of it the current part.
  void takeWholeDocument();
  void acceptHead() { isSkipping_ = false; }
  /// Whether the current Element has had a Head.
  bool hasEnvelope() const { return !closers_.empty(); }

  /// Of the current part.
  const Value& value() const { return tree_.root(); }
  const parser::Place& place() { return framer_.place(); }
  /// The number of the document that the last part is in, from 1.
  std::uint64_t document() const { return documents_; }
  parser::SyntaxError error(const Fault& fault);
  std::string warning(Fault fault);

 private:
  using Frame = Framer::Frame;
  enum class Expected { FirstElement, Element, Separator };

  Framer::Reach reach() const { return {options_.limits.unitSize}; }
  int dropSpace();
  std::size_t skipSpace(std::size_t offset);
  bool isKey(std::string_view quoted, const std::string& key);
  /// The offset of the value that `step` names in the container at `offset`.
  std::optional<std::size_t> findStep(std::size_t offset, const std::string& step);
  /// The offset just inside the array at the pointer.
  std::optional<std::size_t> findArray();

  /// Each gives nothing if it has only passed over some text.
  std::optional<Part> nextInArray();
  std::optional<Part> nextDocument();
  void parse(std::string_view text);
  void readValue();
  void readHead(std::size_t length);
  std::optional<Part> readTail();
  [[noreturn]] void failAtMark(std::string_view cause, std::string_view hint = {});
  [[noreturn]] void failAtBreak(Frame frame, const std::string& before);
  void recover();

  Framer framer_;
  Options options_;
  Tree tree_;
  std::size_t taken_ = 0;  ///< the length of the current part, which starts at the framer's mark
  bool isInArray_ = false;
  Expected expected_ = Expected::FirstElement;
  bool isBroken_ = false;  ///< the value at the mark has no end that can be told
  bool isSkipping_ = false;

  std::string head_;     ///< the envelope's text, up to and with the array's opening bracket
  std::string closers_;  ///< of the containers around the array, innermost last
  bool needsTail_ = false;
  parser::Place documentPlace_;
  std::uint64_t documents_ = 0;
  std::optional<parser::Place> tailPlace_;  ///< set if the tree is an envelope: the place of what follows `head_`
};

/// The limits for each part of an input. One that is read as a single unit is bounded only by what simdjson can index.
inline parser::Limits limitsOf(const parser::ReaderOptions& options) {
  constexpr std::uint64_t kLongestText = 4000 * parser::kMebibyte;
  parser::Limits limits = options.limits;
  limits.unitSize = options.wholeDocument ? kLongestText : std::min(limits.unitSize, kLongestText);
  return limits;
}

}  // namespace weir::engine::json
