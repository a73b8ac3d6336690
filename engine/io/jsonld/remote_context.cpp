#include "engine/io/jsonld/remote_context.hpp"

#include <fmt/core.h>
#include <zstd.h>

#include <array>

#include "engine/io/decompression.hpp"
#include "parser/error.hpp"

namespace weir::engine::jsonld {
namespace {

std::string wholeContextText(std::unique_ptr<parser::ByteSource> source, const std::string& name) {
  constexpr std::size_t kLongest = 16 * parser::kMebibyte;
  source = parser::asUtf8(decompressed(std::move(source), name), name);
  std::string text;
  std::array<char, 16384> bytes{};
  while (const std::size_t count = source->read(bytes.data(), bytes.size())) {
    text.append(bytes.data(), count);
    if (text.size() > kLongest) throw parser::Error(fmt::format("{}: it is longer than {} bytes", name, kLongest));
  }
  return text;
}

std::string packedContext(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  const std::size_t size = ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), ZSTD_CLEVEL_DEFAULT);
  // With room for the worst case, only memory can lack.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

}  // namespace

std::shared_ptr<const RemoteContext> RemoteContext::read(std::string url, std::string base,
                                                         std::unique_ptr<parser::ByteSource> source,
                                                         const std::string& name) {
  const std::string text = wholeContextText(std::move(source), name);
  const auto tree = std::make_shared<json::Tree>();
  try {
    tree->parse(text, parser::Limits{}.nesting);
  } catch (const json::Fault& fault) {
    const auto offset = static_cast<std::uint64_t>(fault.where.data() - tree->text().data());
    throw parser::errorIn(text, {name, 1, 1}, {offset, fault.where.size()}, fault.cause, fault.hint);
  }
  const json::Value* value = tree->root().find("@context");
  if (value == nullptr)
    throw parser::Error(fmt::format("{}: invalid remote context: it must be an object with the key @context", name));
  return std::make_shared<const RemoteContext>(
      RemoteContext{std::move(url), std::move(base), packedContext(text), tree, value});
}

}  // namespace weir::engine::jsonld
