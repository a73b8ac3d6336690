"""Event requests in the server."""
import json
import unittest

from services import VOCABULARY, constraint, observation, pattern, request, service, want
from serving import ServerTest
from support import PREFIX

REPOSITORY = VOCABULARY + service("a1", "a", Accuracy=0.95) + service("a2", "a", Accuracy=0.9) + service("b1", "b", Accuracy=1) + service("c1", "c", Accuracy=1)
GOOD = constraint("Accuracy", "greaterThan", 0.8)


def route(*features, more=GOOD):
    return request(pattern("And", [f":{feature}-speed" for feature in features]), more) + "".join(f":{feature}-speed {want(feature)} ." for feature in features)


def quality(name, value, metric="Accuracy"):
    return f":quality {{ [] a weir:QualityUpdate ; ces:hasService :{name} ; ces:onProperty ces:{metric} ; emvo:hasQuantityValue {value} }}\n"


def names(reply):
    return [name.rpartition("/")[2] for name in reply["services"]]


class Requests(ServerTest):
    def setUp(self):
        super().setUp()
        self.options = ["--state=state", "--repository", self.write("repository.ttl", REPOSITORY)]
        self.server, self.time = self.serve(*self.options), 0

    def restart(self, end):
        end()
        self.server = self.serve(*self.options)

    def ask(self, text, path="/requests", status=201):
        reply = self.server.call("POST", path, PREFIX + text, status, Content_Type="text/turtle")
        return json.loads(reply) if status < 300 else reply

    def observe(self, before="", **values):
        """A fresh round of readings, too late to match those before."""
        self.time += 100
        self.server.post(VOCABULARY + before + "".join(observation(self.time + n, *reading, self.time + n) for n, reading in enumerate(values.items())))

    def heard(self, number):
        return [(result["notice"], *names(result)) if "notice" in result else tuple(term["value"] for term in result["bindings"].values())[1:]
                for result in self.server.results(f"request-{number}")]

    def test_a_plan_is_repaired_while_the_stream_runs(self):
        reply = self.ask(route("a", "b"))
        self.assertEqual((reply["id"], names(reply), reply["quality"], self.server.last.getheader("Location")), (1, ["a1", "b1"], {"Accuracy": 0.95}, "/requests/1"))
        self.observe(a1=1, a2=2, b1=3)
        self.observe(quality("a1", 0.85), a1=4, a2=5, b1=6)
        self.observe(quality("a1", 0.5), a1=7, a2=8, b1=9)
        self.restart(self.server.kill)
        self.observe(quality("a2", 0.6) + quality("a2", 0.7), a1=10, a2=11, b1=12)
        self.assertIn("ces:Accuracy > 0.8, with 0.7", json.loads(self.server.call("GET", "/requests/1"))["violation"])
        self.restart(self.server.stop)
        self.observe(quality("a2", 0.9))
        self.server.update(VOCABULARY + "DELETE WHERE { :a2 ssn:observes ?p }")
        self.server.post(VOCABULARY + service("a3", "a", Accuracy=0.99))
        self.observe(a1=13, a2=14, a3=15, b1=16)
        self.assertEqual(self.heard(1), [("1", "3"), ("4", "6"), ("repaired", "a2", "b1"), ("8", "9"), ("violated", "a2", "b1"), ("11", "12"),
                                         ("restored", "a2", "b1"), ("violated", "a2", "b1"), ("repaired", "a3", "b1"), ("15", "16")])
        self.assertIn(":a3", self.server.call("GET", "/requests/1", Accept="text/turtle"))

    def test_a_later_request_reuses_an_earlier_one_and_outlives_it(self):
        self.ask(route("a", "b"))
        self.assertEqual(names(self.ask(route("a", "b", "c"))), ["urn:weir:request:1", "c1"])
        self.observe(a1=1, b1=2, c1=3)
        self.observe(quality("a1", 0.1), a1=0, a2=4, b1=5, c1=6)
        self.restart(self.server.stop)
        self.server.call("GET", "/requests/1/results?after=99", status=410)
        ending = self.server.subscribe("request-1")
        self.server.call("DELETE", "/requests/1", status=204)
        self.assertEqual(list(ending), [])
        self.observe(a2=7, b1=8, c1=9)
        self.assertEqual([each for each in self.heard(2) if each[0] != "repaired"], [("1", "2", "3"), ("4", "5", "6"), ("7", "8", "9")])
        self.assertEqual([names(each) for each in json.loads(self.server.call("GET", "/requests"))], [["a2", "b1", "c1"]])
        self.server.call("DELETE", "/requests/1", status=404)
        self.server.put("request-2", "ASK {}", 422)
        self.assertEqual(self.server.query("SELECT ?g { GRAPH ?g { ?s ?p ?o } FILTER CONTAINS(STR(?g), 'request') }"), [])

    def test_once_from_the_latest_readings(self):
        self.observe(a1=1, a2=2, b1=3)
        self.observe(a1=4)
        text = route("a", "b", "c") + ":b-speed ces:hasFilter [ ces:hasExpression [ emvo:greaterThan 5 ] ] ."
        readings = self.ask(text, "/requests?once", 200)["readings"]
        self.assertEqual({name: reading and [term["value"] for term in reading.values()] for name, reading in readings.items()},
                         {"aspeed": ["4", "1970-01-01T00:03:20Z", "true"], "bspeed": ["3", "1970-01-01T00:01:42Z", "false"], "cspeed": None})
        self.assertEqual((self.server.call("GET", "/requests"), self.server.query("SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?r <urn:weir:stream> ?s } }")), ("[]\n", ["3"]))

    def test_a_quality_update_that_cannot_be_right_is_reported(self):
        self.ask(route("a"))
        for name, value in ("a1", 40), ("a1", '"0.4"'), ("a1", -1), ("typo", 0.4):
            self.assertIn("quality-update-not-applied", str(self.server.post(VOCABULARY + quality(name, value))))
        self.assertEqual(json.loads(self.server.call("GET", "/requests/1"))["quality"], {"Accuracy": 0.95})
        self.assertNotIn("warnings", self.server.post(VOCABULARY + quality("a1", 0.9)))

    def test_refusals_and_a_metric_that_is_new(self):
        fast = route("b", more=constraint("Latency", "lessThan", 9))
        self.assertIn(":b1 fails ces:Latency < 9, which it does not state", self.ask(fast, status=422))
        self.assertIn("request:2:", self.ask(":a :b", status=400))
        self.observe(quality("b1", 20, "Latency") + quality("b1", 5, "Latency"))
        self.assertEqual(self.ask(fast)["quality"], {"Accuracy": 1, "Latency": 5})


if __name__ == "__main__":
    unittest.main()
