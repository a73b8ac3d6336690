#include <cstdint>
#include <cstdlib>
#include <string>

#include "engine/io/json/reader.hpp"
#include "engine/io/jsonld/reader.hpp"
#include "parser/unicode.hpp"
#include "tests/fuzz/digest.hpp"

namespace {

using namespace weir;

std::string digestOf(std::string_view text, bool isLinked, const char* pointer, std::size_t chunk) {
  parser::ReaderOptions options{{"input", "http://example.org/a/b"}};
  options.tracksPlaces = true;
  options.rows.jsonEvents = pointer;
  options.rows.timeProperties = {"http://example.org/a/b#t"};
  auto source = std::make_unique<fuzz::ChoppedSource>(text, chunk);
  return fuzz::digestOf(isLinked ? *engine::jsonld::makeReader(std::move(source), options, {})
                                 : *engine::json::makeReader(std::move(source), options));
}

}  // namespace

/// What is read must be UTF-8, and must not depend on how the bytes arrive.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const bool isLinked : {false, true}) {
    for (const char* pointer : {"", "/epcisBody/eventList"}) {
      const std::string digest = digestOf(text, isLinked, pointer, SIZE_MAX);
      if (!parser::isValidUtf8(digest) || digest != digestOf(text, isLinked, pointer, 1 + size % 5)) std::abort();
    }
  }
  return 0;
}
