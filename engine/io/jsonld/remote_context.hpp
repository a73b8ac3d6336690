#pragma once

#include <memory>
#include <string>

#include "engine/io/json/tree.hpp"
#include "parser/byte_source.hpp"

namespace weir::engine::jsonld {

/// A context that documents name by its URL.
struct RemoteContext {
  /// `name` stands for the text in messages. Throws Error.
  static std::shared_ptr<const RemoteContext> read(std::string url, std::string base,
                                                   std::unique_ptr<parser::ByteSource> source, const std::string& name);

  std::string url;
  std::string base;    ///< of the URLs in it; a redirect makes it differ from `url`
  std::string packed;  ///< its text in zstd, which read() takes again
  std::shared_ptr<const json::Tree> tree;
  const json::Value* value = nullptr;  ///< its member @context
};

}  // namespace weir::engine::jsonld
