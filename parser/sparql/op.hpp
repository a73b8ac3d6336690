#pragma once

#include <cstdint>
#include <string_view>

namespace weir::ast {

/// The operators and built-in functions of SPARQL 1.2 (https://www.w3.org/TR/sparql12-query/#SparqlOps).
// clang-format off
enum class Op : std::uint8_t {
  Variable, Constant, Call,
  Or, And, Not, Equal, NotEqual, Less, Greater, LessOrEqual, GreaterOrEqual, In,
  Add, Subtract, Multiply, Divide, Plus, Minus,
  Exists, Bound, If, Coalesce, SameTerm,
  IsIri, IsBlank, IsLiteral, IsNumeric, Str, Lang, Datatype, Iri, StrDt, StrLang,
  StrLen, Substr, UCase, LCase, StrStarts, StrEnds, Contains, StrBefore, StrAfter, EncodeForUri, Concat, LangMatches,
  Regex, Replace,
  Abs, Round, Ceil, Floor,
  Year, Month, Day, Hours, Minutes, Seconds, Timezone, Tz,
  Md5, Sha1, Sha256, Sha384, Sha512,
  IsTriple, Subject, Predicate, Object, Triple, HasLang, HasLangDir, LangDir, StrLangDir,
  Ebv,  // the effective boolean value as SPARQL 1.2 has it, which is an error for an ill-typed or a tagged literal
  Previous,
  Rand, Uuid, StrUuid, BNode, Now,
  Count, Sum, Min, Max, Avg, Sample, GroupConcat, First, Last,
  VarSamp, VarPop, StdevSamp, StdevPop, Median, Percentile, Mode,
};
// clang-format on

constexpr bool isAggregate(Op op) { return op >= Op::Count; }
/// Functions that are evaluated once for each solution.
constexpr bool isOnceEvaluated(Op op) { return op >= Op::Rand && op <= Op::Now; }
constexpr bool isRandom(Op op) { return isOnceEvaluated(op) && op != Op::Now; }
constexpr bool isComparison(Op op) { return op >= Op::Equal && op <= Op::GreaterOrEqual; }

struct BuiltIn {
  static constexpr unsigned kAny = ~0U;

  std::string_view name;
  Op op;
  unsigned fewest;
  unsigned most;
};

/// `name` is in upper case. Null if there is no such function.
const BuiltIn* findBuiltIn(std::string_view name);
/// The aggregate that an IRI names, or null.
const BuiltIn* findAggregate(std::string_view iri);
/// The operator's sign or the function's name.
std::string_view spelling(Op op);

}  // namespace weir::ast
