#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/io/formats.hpp"
#include "engine/rdf/term_writer.hpp"

namespace weir::engine {

/// Writes solutions in one of the result formats, to the end of a text.
class RowWriter {
 public:
  /// `terms` and `out` must outlive it.
  static std::unique_ptr<RowWriter> make(RowFormat format, std::vector<std::string> columns, const TermWriter& terms,
                                         std::string& out);
  virtual ~RowWriter() = default;

  /// `hasHeader` is false when it goes on from an earlier run's rows.
  virtual void begin(bool hasHeader) = 0;
  virtual void write(std::span<const Id> cells) = 0;
  /// Gives up whatever it holds back.
  virtual void flush() {}
  virtual void end() { flush(); }
};

/// One solution, as an object of the JSON result format.
void appendBindings(std::span<const std::string> variables, const Id* row, const TermWriter& terms, std::string& out);
/// The whole answer to an ASK.
void writeBoolean(RowFormat format, bool answer, std::string& out);
/// Text for XML and HTML, in content or in an attribute. Characters that XML cannot hold become U+FFFD.
void appendMarkupEscaped(std::string_view text, std::string& out);

}  // namespace weir::engine
