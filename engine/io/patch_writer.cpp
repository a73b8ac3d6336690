#include "engine/io/patch_writer.hpp"

namespace weir::engine {
namespace {

/// A blank node goes in angle brackets, which says that its label holds beyond this patch.
void appendPatchTerm(Id term, const TermWriter& writer, std::string_view scope, std::string& out) {
  const Value& value = writer.terms()[term];
  out += ' ';
  if (value.type == Type::Blank) {
    out.append("<_:").append(scope).append(value.text()).append(">");
  } else if (value.isTriple()) {
    out += "<<(";
    for (const Id part : value.parts()) appendPatchTerm(part, writer, scope, out);
    out += " )>>";
  } else {
    writer.nTriples(term, out);
  }
}

}  // namespace

void appendTransaction(std::span<const Change> changes, const TermWriter& writer, std::string_view scope,
                       std::string& out) {
  out += "TX .\n";
  for (const Change& change : changes) {
    out += change.isAdded ? 'A' : 'D';
    for (const Id term : change.quad) {
      if (term != id::kDefaultGraph) appendPatchTerm(term, writer, scope, out);
    }
    out += " .\n";
  }
  out += "TC .\n";
}

}  // namespace weir::engine
