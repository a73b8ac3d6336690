#pragma once

#include <string_view>

namespace weir::engine::shapes {

/// Constructs the validation report (https://www.w3.org/TR/shacl/#validation-report) of what weir:violations has.
constexpr std::string_view kReportQuery = R"(PREFIX sh: <http://www.w3.org/ns/shacl#> PREFIX weir: <urn:weir:>
CONSTRUCT { ?report a sh:ValidationReport ; sh:conforms ?conforms ; sh:result ?result . ?s ?p ?o }
WHERE {
  { BIND (NOT EXISTS { GRAPH weir:violations { ?any a sh:ValidationResult } } AS ?conforms)
    BIND (<urn:weir:work:blank:report> AS ?report) }
  UNION { GRAPH weir:violations { ?result a sh:ValidationResult } BIND (<urn:weir:work:blank:report> AS ?report) }
  UNION { GRAPH weir:violations { ?s ?p ?o } FILTER (?p NOT IN (weir:expected, weir:path)) }
})";

/// A row for each result, for a person to read.
constexpr std::string_view kTableQuery = R"(PREFIX sh: <http://www.w3.org/ns/shacl#> PREFIX weir: <urn:weir:>
SELECT ?node ?path ?value ?expected ?severity ?graph (MIN(?each) AS ?message)
WHERE {
  GRAPH weir:violations {
    ?result sh:focusNode ?node ; weir:expected ?expected ; sh:resultSeverity ?severity
    OPTIONAL { ?result sh:resultPath ?property } OPTIONAL { ?result weir:path ?steps }
    OPTIONAL { ?result sh:value ?value } OPTIONAL { ?result weir:graph ?graph }
    OPTIONAL { ?result sh:resultMessage ?each }
  }
  BIND (COALESCE(?steps, ?property) AS ?path)
}
GROUP BY ?result ?node ?path ?value ?expected ?severity ?graph
ORDER BY ?graph ?node ?path ?value ?expected)";

}  // namespace weir::engine::shapes
