#pragma once

#include <algorithm>

#include "tests/support/dice.hpp"

namespace weir::test {

/// Random SPARQL by a grammar: 'R' is a rule, 'G' a group and 'q' a quad. Every third seed has triple terms.
class Generator {
 public:
  explicit Generator(unsigned seed) : dice(seed), hasTripleTerms_(seed % 3 == 2) {}

  std::string text(char kind, int depth) {
    const bool isDeep = depth <= 0;
    std::vector<std::string> forms = formsOf(kind, isDeep);
    if (hasTripleTerms_) std::ranges::copy(tripleFormsOf(kind), std::back_inserter(forms));
    return dice.fill(
        forms, [&](char inner) { return text(inner, depth - (inner == 'G' || inner == 'E' || inner == 'P' ? 1 : 0)); });
  }

  Dice dice;

 private:
  static std::vector<std::string> tripleFormsOf(char kind) {
    switch (kind) {
      case 'q': return {"%r %p %t .", "%r %p %t .", "%r %p %t .", "GRAPH :g { %r %p %t }"};
      case 'T':
        return {"%s %p <<( %s %p %o )>> .", "%s %p <<( %v %v %o )>> .", "%s %p <<( %s %p <<( %s %p %o )>> )>> ."};
      case 'u': return {"%t"};
      case 'E': return {"TRIPLE(%v, %p, %o)", "SUBJECT(%v)", "OBJECT(%v)", "isTRIPLE(%v)", "(%v = %t)"};
      default: return {};
    }
  }

  std::vector<std::string> formsOf(char kind, bool isDeep) {
    using Forms = std::vector<std::string>;
    switch (kind) {
      case 'v': return {"?a", "?b", "?c", "?d"};
      case 'r': return {":x", ":y", ":z", ":g"};
      case 'l': return {"%r", "%r", "1", "2", "3", "2.5", "'s'"};
      case 't': return {"<<( %r %p %l )>>", "<<( %r %p %r )>>", "<<( %r %p <<( :x :p %r )>> )>>"};
      case 'p': return {":p", ":q"};
      case 's': return {"%v", "%v", "%v", "%v", "%r"};
      case 'o': return {"%v", "%v", "%v", "%v", "%v", "%l"};
      case 'u': return {"%l", "%l", "UNDEF"};
      case 'n': return {"?n" + std::to_string(++fresh_), "%v"};
      case 'd': return {"", "DISTINCT"};
      case 'q': return {"%r %p %l .", "%r %p %r .", "GRAPH :g { %r %p %l }", "GRAPH :x { %r %p %r }"};
      case 'T': return {"%s %p %o .", "%s %p %o .", "%s %p %o . %s %p %o .", "%s %v %o .", "%s %P %o ."};
      case 'P':
        return isDeep ? Forms{"%p", "%p+", "%p*", "^%p", "!%p"}
                      : Forms{"(%P)+", "(%P)*", "(%P)?", "%P/%P", "(%P|%P)", "^(%P)", "!(%p|^%p)"};
      case 'E':
        if (isDeep) return {"%v", "%v", "%l", "BOUND(%v)", "(%v < %v)", "(%v = %o)", "(%v != %v)"};
        return {"(%E < %E)",  "(%v >= %v)",       "(%v = %o)",     "sameTerm(%v, %o)", "(%E + %E)",
                "(%E && %E)", "(%E || %E)",       "(!%B)",         "IF(%E, %E, %E)",   "COALESCE(%v, %E)",
                "isIRI(%v)",  "(%v IN (%l, %l))", "EXISTS { %G }", "NOT EXISTS { %G }"};
      case 'B': return {"BOUND(%v)", "(%E)"};
      case 'A':
        return {"COUNT(%d *)", "COUNT(%d %v)", "SUM(%d %v)", "AVG(%d %v)",
                "MIN(%v)",     "MAX(%E)",      "SAMPLE(%v)", "GROUP_CONCAT(%d %v)"};
      case 'S':
        return {"SELECT %d ?a ?b { %G }",
                "SELECT %d * { %G }",
                "SELECT ?a (%A AS ?c) { %G } GROUP BY ?a",
                "SELECT (%A AS %v) { %G }",
                "SELECT ?b (%A AS ?d) { %G } GROUP BY ?b HAVING (%A > 1)",
                "SELECT ?k (%A AS ?a) { %G } GROUP BY (%E AS ?k)",
                "SELECT %d ?a ?b { %G } ORDER BY DESC(?a) ?b DATATYPE(?a) DATATYPE(?b) LIMIT 2",
                "SELECT %d ?c { %G } ORDER BY ?a ?c DATATYPE(?c) OFFSET 1 LIMIT 3"};
      case 'R':
        return {"SELECT * { %G }", "SELECT * { %G }", "SELECT * { %G }", "%S",
                "SELECT * FROM :g FROM :x FROM NAMED :g { %G }"};
      default:
        if (isDeep) return {"%T"};
        return {"%T",
                "%G %G",
                "%G OPTIONAL { %G }",
                "%G OPTIONAL { %G FILTER (%E) }",
                "%G MINUS { %G }",
                "{ %G } UNION { %G }",
                "%G { %G }",
                "%G FILTER (%E)",
                "%G FILTER NOT EXISTS { %G FILTER (%E) }",
                "%G FILTER EXISTS { %G }",
                "%G FILTER NOT EXISTS { %G }",
                "%G BIND (%E AS %n)",
                "%G VALUES (?a ?c) { (%u %u) (%u %u) }",
                "%G VALUES %v { %u }",
                "GRAPH %s { %G }",
                "%G GRAPH ?g { %G }",
                "GRAPH ?g { OPTIONAL { %G } }",
                "%G { %S }"};
    }
  }

  bool hasTripleTerms_;
  int fresh_ = 0;
};

}  // namespace weir::test
