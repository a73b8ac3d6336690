#pragma once

#include "tests/support/dice.hpp"

namespace weir::test {

constexpr std::string_view kShapesPrefix = "PREFIX sh: <http://www.w3.org/ns/shacl#>\n";

/// Random SHACL by a grammar: 'S' is a shapes graph whose focus nodes are the subjects of :t, 'R' one with SHACL rules
/// too, and 'q' a triple of data.
class ShapeGenerator {
 public:
  explicit ShapeGenerator(unsigned seed) : dice(seed) {}

  std::string text(char kind, int depth = 3) {
    return dice.fill(formsOf(kind, depth <= 0),
                     [&](char inner) { return text(inner, depth - (inner == 'N' || inner == 'P' ? 1 : 0)); });
  }

  Dice dice;

 private:
  static std::vector<std::string> formsOf(char kind, bool isDeep) {
    using Forms = std::vector<std::string>;
    switch (kind) {
      case 'r': return {":a", ":b", ":c", ":d"};
      case 'l': return {"%r", "%r", "1", "2", "'s'@en", "'t'@en"};
      case 'p': return {":p", ":q"};
      case 'c': return {":A", ":B"};
      case 'n': return {"0", "1", "1", "2"};
      case 'q':
        return {"%r %p %l .", "%r %p %l .", "%r %p %r .", "%r %p %r .",
                "%r :t 1 .",  "%r :t 1 .",  "%r a %c .",  "%c rdfs:subClassOf %c ."};
      case 'P':
        if (isDeep) return {"%p"};
        return {"%p",
                "%p",
                "%p",
                "%p",
                "[ sh:inversePath %P ]",
                "(%P %P)",
                "[ sh:alternativePath (%P %P) ]",
                "[ sh:zeroOrMorePath %P ]",
                "[ sh:oneOrMorePath %P ]",
                "[ sh:zeroOrOnePath %P ]"};
      case 'v':
        return {"sh:class %c",       "sh:nodeKind sh:IRI", "sh:datatype xsd:integer",
                "sh:in (%l %l)",     "sh:hasValue %l",     "sh:minInclusive 2",
                "sh:equals %p",      "sh:disjoint %p",     "sh:closed true ; sh:ignoredProperties (:t %p)",
                "sh:node :Recursive"};
      case 'C':
        return isDeep ? Forms{"%v"}
                      : Forms{"%v",
                              "%v",
                              "sh:not %N",
                              "sh:or (%N %N)",
                              "sh:and (%N %N)",
                              "sh:xone (%N %N %N)",
                              "sh:node %N",
                              "sh:property %Y",
                              "sh:property %Y",
                              "sh:property %Y"};
      case 'K':
        return {"%C",
                "%C",
                "sh:minCount %n",
                "sh:maxCount %n",
                "sh:uniqueLang true",
                "sh:lessThan %p",
                "sh:qualifiedValueShape %N ; sh:qualifiedMinCount %n",
                "sh:qualifiedValueShape %N ; sh:qualifiedMaxCount %n ; sh:qualifiedValueShapesDisjoint true"};
      case 'Y': return {"[ sh:path %P ; %K ]"};
      case 'N': return {"[ %C ]", "[ %C ]", "[ %C ; sh:property %Y ]", "%Y"};
      case 'G':
        return {"$this %p ?value FILTER NOT EXISTS { ?value %p ?x }",
                "$this %p+ ?value FILTER EXISTS { ?value a/rdfs:subClassOf* %c }",
                "OPTIONAL { $this %p ?value } FILTER (!BOUND(?value) || EXISTS { ?value %p $this })",
                "{ SELECT $this (COUNT(*) AS ?value) { $this ?p ?o FILTER (?p != :t) } GROUP BY $this }",
                "{ $this %p ?value } UNION { ?value %p $this . ?x %p ?value . ?x %p ?y . ?y %p ?z }",
                "{ SELECT $this ?value { $this %p ?value } ORDER BY ?value LIMIT 1 }"};
      case 'x': return {"", "", ":S sh:sparql [ sh:select 'SELECT $this ?value { %G }' ] ."};
      case 'I':
        return {"sh:subject sh:this ; sh:predicate %p ; sh:object [ sh:path %P ]",
                "sh:subject [ sh:path %p ] ; sh:predicate :t ; sh:object 1 ; sh:condition %N",
                "sh:construct 'CONSTRUCT { $this %p ?value } { %G }'",
                "sh:construct 'CONSTRUCT { $this :q 2 } { FILTER NOT EXISTS { $this :q ?x } }'"};
      case 'R': return {"%S :S sh:rule [ %I ], [ %I ] ."};
      default:
        return {
            ":S sh:targetSubjectsOf :t ; %C ; sh:property %Y, %Y . %x\n:Recursive sh:nodeKind sh:IRI ; sh:property [ "
            "sh:path %p ; sh:node :Recursive ] ."};
    }
  }
};

}  // namespace weir::test
