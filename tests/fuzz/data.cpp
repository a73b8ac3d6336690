#include <cstdint>
#include <cstdlib>
#include <string>

#include "parser/turtle/reader.hpp"
#include "parser/unicode.hpp"
#include "tests/fuzz/digest.hpp"

namespace {

using namespace weir::parser;

std::string digestOf(std::string_view text, Syntax syntax, std::size_t chunk) {
  const auto reader = makeReader(std::make_unique<weir::fuzz::ChoppedSource>(text, chunk),
                                 {{"input", "http://example.org/a/b"}, syntax, false, true});
  return weir::fuzz::digestOf(*reader);
}

}  // namespace

/// What is read must be UTF-8, and must not depend on how the bytes arrive.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const Syntax syntax : {Syntax::TriG, Syntax::Turtle, Syntax::NQuads, Syntax::NTriples, Syntax::Patch}) {
    const std::string digest = digestOf(text, syntax, SIZE_MAX);
    if (!isValidUtf8(digest) || digest != digestOf(text, syntax, 1 + size % 5)) std::abort();
  }
  return 0;
}
