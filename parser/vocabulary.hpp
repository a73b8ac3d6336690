#pragma once

#include <array>
#include <string_view>

/// The IRIs that the grammars themselves produce, or give a meaning.
namespace weir::parser::iri {

constexpr std::string_view kXsd = "http://www.w3.org/2001/XMLSchema#";
constexpr std::string_view kRdf = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
constexpr std::string_view kWeir = "urn:weir:";
constexpr std::string_view kType = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
constexpr std::string_view kFirst = "http://www.w3.org/1999/02/22-rdf-syntax-ns#first";
constexpr std::string_view kRest = "http://www.w3.org/1999/02/22-rdf-syntax-ns#rest";
constexpr std::string_view kNil = "http://www.w3.org/1999/02/22-rdf-syntax-ns#nil";
constexpr std::string_view kReifies = "http://www.w3.org/1999/02/22-rdf-syntax-ns#reifies";
constexpr std::string_view kLangString = "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString";
constexpr std::string_view kDirLangString = "http://www.w3.org/1999/02/22-rdf-syntax-ns#dirLangString";
constexpr std::string_view kBoolean = "http://www.w3.org/2001/XMLSchema#boolean";
constexpr std::string_view kInteger = "http://www.w3.org/2001/XMLSchema#integer";
constexpr std::string_view kDecimal = "http://www.w3.org/2001/XMLSchema#decimal";
constexpr std::string_view kDouble = "http://www.w3.org/2001/XMLSchema#double";

/// Of the PLAY platform.
constexpr std::string_view kPlayEvent = "http://events.event-processing.org/types/e";
constexpr std::string_view kPlayStream = "http://events.event-processing.org/types/stream";
constexpr std::string_view kPlayEndTime = "http://events.event-processing.org/types/endTime";
/// C-SPARQL's function for the time of a triple.
constexpr std::string_view kTimestamp = "http://larkc.eu/csparql/sparql/jena/ext#timestamp";

/// The properties that give a unit's time unless others are named, the preferred one first.
constexpr std::array<std::string_view, 5> kTimeProperties{
    "http://www.ontologydesignpatterns.org/cp/owl/eventprocessing.owl#hasEventObjectSamplingTime",
    "http://www.ontologydesignpatterns.org/cp/owl/eventprocessing.owl#hasEventObjectTime",
    "http://www.w3.org/ns/sosa/resultTime", "http://www.w3.org/ns/prov#generatedAtTime", kPlayEndTime};

constexpr std::string_view kViolations = "urn:weir:violations";
/// The next four are for the rules that shapes compile to. See engine/plan/per_graph.cpp for this one.
constexpr std::string_view kOwnGraph = "urn:weir:work:own";
/// An IRI that starts so is the blank node with the rest as its label.
constexpr std::string_view kBlankConstant = "urn:weir:work:blank:";
/// This and a property's IRI make a working property that has just the asserted triples of that one.
constexpr std::string_view kAssertedPrefix = "urn:weir:work:asserted:";
/// A working property that starts so only says which nodes other rules are to look at.
constexpr std::string_view kDemandPrefix = "urn:weir:work:demand:";

/// Whether a graph of this name belongs to the engine, so that no input may write to it.
constexpr bool isEngineGraph(std::string_view name) {
  return name == "urn:weir:clock" || name == kViolations || name.starts_with("urn:weir:work:");
}

}  // namespace weir::parser::iri
