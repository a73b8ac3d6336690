"""Writing descriptions of event services, requests and observations."""
import collections
import re

VOCABULARY = """PREFIX ces: <http://www.insight-centre.org/ces#> PREFIX emvo: <http://sense.deri.ie/vocab/emvo#>
PREFIX owls: <http://www.daml.org/services/owl-s/1.2/Service.owl#> PREFIX ssn: <http://purl.oclc.org/NET/ssnx/ssn#>
PREFIX owlssp: <http://www.daml.org/services/owl-s/1.2/ServiceParameter.owl#> PREFIX weir: <urn:weir:>
PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
"""


def profile(quality, more=""):
    values = "".join(f"; ces:has{name} [ a ces:{name} ; owlssp:sParameter [ emvo:hasQuantityValue {value} ] ] " for name, value in quality.items())
    return f"owls:presents [ a ces:EventProfile {values}{more}]"


def service(name, feature, kind="Speed", **quality):
    return f":{name} a ces:PrimitiveEventService ; ssn:observes :{name}-p ; {profile(quality)} . :{name}-p a :{kind} ; ssn:isPropertyOf :{feature} .\n"


def want(feature, kind="Speed", more=""):
    return f"a ces:EventRequest ; ces:hasEventSource [ ssn:observes [ a :{kind} ; ssn:isPropertyOf :{feature} ] ] {more}"


def pattern(kind, members, more="; ces:hasWindow 10"):
    return f"[ a ces:{kind} {''.join(f'; rdf:_{number + 1} {member} ' for number, member in enumerate(members))}{more} ]"


def constraint(metric, comparison, bound):
    return f"; ces:hasConstraint [ ces:onProperty ces:{metric} ; ces:hasExpression [ emvo:{comparison} {bound} ] ] "


def request(body, more="", name="request"):
    return VOCABULARY + f":{name} a ces:EventRequest ; owls:presents [ ces:hasPattern {body} {more}] .\n"


def observation(number, sensor, value, time):
    return (f":in{number} {{ :o{number} ssn:observedBy :{sensor} ; ssn:observedProperty :{sensor}-p ; sosa:resultTime {time} ; "
            f"ssn:observationResult [ ssn:hasValue [ ssn:hasQuantityValue {value} ] ] }}\n")


def published(quads, by="request-service"):
    """The events of a service in N-Quads, each as its time and the values by position and round."""
    graphs = collections.defaultdict(lambda: collections.defaultdict(dict))
    for subject, predicate, value, graph in re.findall(r"^(\S+) <\S*[#/:](\w+)> (\S+) (\S+) \.$", quads, re.M):
        if f"{by}/event-" in graph:
            graphs[graph][subject][predicate] = value.split('"')[1] if value.startswith('"') else value
    return sorted((nodes[graph]["resultTime"], sorted((int(node["position"]), int(node["round"]), node["hasSimpleResult"])
                                                      for node in nodes.values() if "position" in node)) for graph, nodes in graphs.items())
