#pragma once

#include <memory>
#include <string>

#include "parser/byte_source.hpp"

namespace weir::engine {

/// Unpacks gzip, xz or Zstandard, which it tells by the first bytes, and passes anything else through.
std::unique_ptr<parser::ByteSource> decompressed(std::unique_ptr<parser::ByteSource> source, std::string name);

}  // namespace weir::engine
