#pragma once

#include <string_view>

namespace weir::engine::shapes {

/// What a property in SHACL's namespace is to the shape that has it.
enum class Role {
  Unknown,
  Annotation,  ///< it has no part in conformance, or only beside another property
  Single,      ///< the parameter of a constraint, with at most one value
  Repeatable,
};

Role roleOf(std::string_view localName);
/// Whether only a property shape may have it.
bool needsPath(std::string_view localName);

}  // namespace weir::engine::shapes
