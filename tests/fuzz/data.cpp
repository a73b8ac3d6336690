#include <cstdint>
#include <cstdlib>
#include <string>

#include "parser/turtle/reader.hpp"
#include "parser/unicode.hpp"

namespace {

using namespace weir::parser;

class ChoppedSource final : public ByteSource {
 public:
  ChoppedSource(std::string_view text, std::size_t most) : inner_(text), most_(most) {}
  std::size_t read(char* into, std::size_t capacity) override { return inner_.read(into, std::min(capacity, most_)); }

 private:
  StringSource inner_;
  std::size_t most_;
};

/// The whole blocks of a text, and a mark for each error.
std::string digestOf(std::string_view text, Syntax syntax, std::size_t chunk) {
  const auto reader = makeReader(std::make_unique<ChoppedSource>(text, chunk),
                                 {{"input", "http://example.org/a/b"}, syntax, false, true});
  std::string digest;
  std::string block;
  for (Piece piece;;) {
    try {
      if (!reader->next(piece)) return digest;
    } catch (const SyntaxError&) {
      block.clear();
      digest += "!";
      continue;
    } catch (const Error&) {
      return "unreadable";
    }
    for (const Piece::Quad& quad : piece.quads) {
      for (const Piece::Index term : {quad.subject, quad.predicate, quad.object})
        block += piece.textOf(piece.terms.at(term));
    }
    if (piece.endsBlock) digest += std::exchange(block, {});
  }
}

}  // namespace

/// What is read must be UTF-8, and must not depend on how the bytes arrive.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const Syntax syntax : {Syntax::TriG, Syntax::Turtle, Syntax::NQuads, Syntax::NTriples}) {
    const std::string digest = digestOf(text, syntax, SIZE_MAX);
    if (!isValidUtf8(digest) || digest != digestOf(text, syntax, 1 + size % 5)) std::abort();
  }
  return 0;
}
