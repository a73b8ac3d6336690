// https://www.w3.org/TR/sparql11-service-description/
#include <fmt/core.h>

#include "apps/compose/documents.hpp"
#include "apps/server/replies.hpp"
#include "apps/server/routes.hpp"

namespace weir::engine {

void describeService(Call& call) {
  // AccessControl has let no character into the authority that an IRI cannot have.
  const std::string turtle = fmt::format(R"(@prefix sd: <http://www.w3.org/ns/sparql-service-description#> .
@prefix formats: <http://www.w3.org/ns/formats/> .

[] a sd:Service ;
  sd:endpoint <{}> ;
  sd:supportedLanguage sd:SPARQL10Query, sd:SPARQL11Query, sd:SPARQL11Update ;
  sd:feature sd:BasicFederatedQuery ;
  sd:resultFormat formats:SPARQL_Results_JSON, formats:SPARQL_Results_XML, formats:SPARQL_Results_CSV,
    formats:SPARQL_Results_TSV, formats:Turtle, formats:N-Triples, formats:RDF_XML, formats:TriG, formats:N-Quads,
    formats:JSON-LD ;
  sd:inputFormat formats:Turtle, formats:N-Triples, formats:RDF_XML, formats:TriG, formats:N-Quads, formats:JSON-LD ;
  sd:defaultDataset [ a sd:Dataset ; sd:defaultGraph [ a sd:Graph ] ] .
)",
                                         call.request.url());
  const GraphFormat format = preferredGraphFormat(call.request);
  call.respond(graphReply(format, compose::converted(turtle, format)));
}

}  // namespace weir::engine
