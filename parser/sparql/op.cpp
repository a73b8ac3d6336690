#include "parser/sparql/op.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "parser/unicode.hpp"

namespace weir::ast {
namespace {

constexpr unsigned kAny = BuiltIn::kAny;

// clang-format off
constexpr auto kBuiltIns = std::to_array<BuiltIn>({
    {"STR", Op::Str, 1, 1}, {"STRSTARTS", Op::StrStarts, 2, 2}, {"BOUND", Op::Bound, 1, 1}, {"IF", Op::If, 3, 3},
    {"COALESCE", Op::Coalesce, 0, kAny}, {"SAMETERM", Op::SameTerm, 2, 2}, {"ISIRI", Op::IsIri, 1, 1},
    {"ISURI", Op::IsIri, 1, 1}, {"ISBLANK", Op::IsBlank, 1, 1}, {"ISLITERAL", Op::IsLiteral, 1, 1},
    {"ISNUMERIC", Op::IsNumeric, 1, 1}, {"LANG", Op::Lang, 1, 1}, {"DATATYPE", Op::Datatype, 1, 1},
    {"IRI", Op::Iri, 1, 1}, {"URI", Op::Iri, 1, 1}, {"STRDT", Op::StrDt, 2, 2}, {"STRLANG", Op::StrLang, 2, 2},
    {"STRLEN", Op::StrLen, 1, 1}, {"SUBSTR", Op::Substr, 2, 3}, {"UCASE", Op::UCase, 1, 1}, {"LCASE", Op::LCase, 1, 1},
    {"STRENDS", Op::StrEnds, 2, 2}, {"CONTAINS", Op::Contains, 2, 2}, {"STRBEFORE", Op::StrBefore, 2, 2},
    {"STRAFTER", Op::StrAfter, 2, 2}, {"ENCODE_FOR_URI", Op::EncodeForUri, 1, 1}, {"CONCAT", Op::Concat, 0, kAny},
    {"LANGMATCHES", Op::LangMatches, 2, 2}, {"REGEX", Op::Regex, 2, 3}, {"REPLACE", Op::Replace, 3, 4},
    {"ABS", Op::Abs, 1, 1}, {"ROUND", Op::Round, 1, 1}, {"CEIL", Op::Ceil, 1, 1}, {"FLOOR", Op::Floor, 1, 1},
    {"YEAR", Op::Year, 1, 1}, {"MONTH", Op::Month, 1, 1}, {"DAY", Op::Day, 1, 1}, {"HOURS", Op::Hours, 1, 1},
    {"MINUTES", Op::Minutes, 1, 1}, {"SECONDS", Op::Seconds, 1, 1}, {"TIMEZONE", Op::Timezone, 1, 1},
    {"TZ", Op::Tz, 1, 1}, {"MD5", Op::Md5, 1, 1}, {"SHA1", Op::Sha1, 1, 1}, {"SHA256", Op::Sha256, 1, 1},
    {"SHA384", Op::Sha384, 1, 1}, {"SHA512", Op::Sha512, 1, 1}, {"RAND", Op::Rand, 0, 0}, {"UUID", Op::Uuid, 0, 0},
    {"STRUUID", Op::StrUuid, 0, 0}, {"BNODE", Op::BNode, 0, 1}, {"NOW", Op::Now, 0, 0}, {"COUNT", Op::Count, 1, 1},
    {"SUM", Op::Sum, 1, 1}, {"MIN", Op::Min, 1, 1}, {"MAX", Op::Max, 1, 1}, {"AVG", Op::Avg, 1, 1},
    {"SAMPLE", Op::Sample, 1, 1}, {"GROUP_CONCAT", Op::GroupConcat, 1, 1},
    {"ISTRIPLE", Op::IsTriple, 1, 1}, {"SUBJECT", Op::Subject, 1, 1}, {"PREDICATE", Op::Predicate, 1, 1},
    {"OBJECT", Op::Object, 1, 1}, {"TRIPLE", Op::Triple, 3, 3}, {"HASLANG", Op::HasLang, 1, 1},
    {"HASLANGDIR", Op::HasLangDir, 1, 1}, {"LANGDIR", Op::LangDir, 1, 1}, {"STRLANGDIR", Op::StrLangDir, 3, 3},
    {"EBV", Op::Ebv, 1, 1},
    {"PREV", Op::Previous, 1, 1}, {"FIRST", Op::First, 1, 1}, {"LAST", Op::Last, 1, 1},
    {"VAR_SAMP", Op::VarSamp, 1, 1}, {"VARIANCE", Op::VarSamp, 1, 1}, {"VAR_POP", Op::VarPop, 1, 1},
    {"STDEV_SAMP", Op::StdevSamp, 1, 1}, {"STDEV", Op::StdevSamp, 1, 1}, {"STDEV_POP", Op::StdevPop, 1, 1},
    {"MEDIAN", Op::Median, 1, 1}, {"MODE", Op::Mode, 1, 1}, {"weir:percentile", Op::Percentile, 2, 2},
});
// clang-format on

}  // namespace

const BuiltIn* findBuiltIn(std::string_view name) {
  for (const BuiltIn& builtIn : kBuiltIns) {
    if (builtIn.name == name) return &builtIn;
  }
  return nullptr;
}

const BuiltIn* findAggregate(std::string_view iri) {
  constexpr std::string_view kJena = "http://jena.apache.org/ARQ/function/aggregate#";
  if (iri == "urn:weir:percentile") return findBuiltIn("weir:percentile");
  if (!iri.starts_with(kJena)) return nullptr;
  std::string name(iri.substr(kJena.size()));
  std::transform(name.begin(), name.end(), name.begin(), parser::toUpper);
  const BuiltIn* found = findBuiltIn(name);
  return found != nullptr && found->op >= Op::VarSamp ? found : nullptr;
}

std::string_view spelling(Op op) {
  constexpr auto kSigns = std::to_array<std::string_view>(
      {"", "", "", "||", "&&", "!", "=", "!=", "<", ">", "<=", ">=", "IN", "+", "-", "*", "/", "+", "-", "EXISTS"});
  if (op <= Op::Exists) return kSigns[static_cast<std::size_t>(op)];
  for (const BuiltIn& builtIn : kBuiltIns) {
    if (builtIn.op == op) return builtIn.name;
  }
  return {};
}

}  // namespace weir::ast
