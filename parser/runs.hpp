#pragma once

#include <cstddef>

/// Finds the end of a run of bytes that need no attention, with the widest vector instructions the processor has.
/// The text must end in a NUL that is followed by at least kRunPadding readable bytes.
namespace weir::parser {

constexpr std::size_t kRunPadding = 32;

struct RunFinder {
  /// Stops at a byte that is not ASCII or may not stand in an IRI.
  const char* (*iri)(const char* text);
  /// Stops at a byte that is not ASCII, a control character, a backslash or either quote.
  const char* (*string)(const char* text);
};

RunFinder portableRunFinder();
RunFinder fastestRunFinder();

}  // namespace weir::parser
