"""The W3C's tests of the SPARQL 1.1 Protocol."""
import collections
import json
import unittest

from serving import ServerTest
from support import SUITES, skip_all

FOLDER = SUITES / "w3c/sparql11/protocol"
FORMATS = {"boolean": ("sparql-results+json", "sparql-results+xml"), "tabular": ("sparql-results+json", "sparql-results+xml", "csv"),
           "RDF": ("turtle", "rdf+xml", "n-triples")}


class Protocol(ServerTest):
    def read_manifest(self):
        """By subject, and then by the local name of the property."""
        self.graph = collections.defaultdict(lambda: collections.defaultdict(list))
        for line in self.weir("-i", FOLDER / "manifest.ttl", "-q", self.write("all.rq", "SELECT * { ?s ?p ?o }"), "--select-format=jsonl").splitlines():
            subject, predicate, value = (json.loads(line)[name]["value"] for name in "spo")
            self.graph[subject][predicate.rpartition("#")[2]].append(value)

    def one(self, node, name):
        return self.graph[node[name][0]]

    def items(self, node, name):
        cell = self.one(node, name) if node[name] else None
        while cell and cell["first"]:
            yield self.one(cell, "first")
            cell = self.one(cell, "rest")

    def exchange(self, server, request):
        body = self.one(request, "body") if request["body"] else None
        headers = {header["fieldName"][0]: header["fieldValue"][0] for header in self.items(request, "headers")}
        status, text = server.call(request["methodName"][0], request["absolutePath"][0].replace("/sparql/", "/sparql"),
                                   body and body["chars"][0].encode(body["characterEncoding"][0]), None, **headers)
        expected = self.one(request, "resp")
        self.assertIn(f"{status // 100}xx", [name[-3:] for name in expected["expectedStatus"]], text)
        for kind in expected["expectedFormat"]:
            self.assertIn(server.last.headers.get_content_subtype(), FORMATS[kind])
        for answer in expected["expectedBoolean"]:
            self.assertEqual(json.loads(text)["boolean"], answer == "true")

    def test_all(self):
        self.read_manifest()
        tests = list(self.items(next(node for node in self.graph.values() if "entries" in node), "entries"))
        self.assertEqual(len(tests), 34)
        for test in tests:
            with self.subTest(test["name"][0]):
                server = self.serve()
                for data in map(self.graph.get, test["graphData"]):
                    triples = (FOLDER / data["graph"][0].rpartition("/")[2]).read_text()
                    server.update(f"INSERT DATA {{ GRAPH <{data['label'][0]}> {{ {triples} }} }}")
                requests = list(self.items(self.one(test, "action"), "requests"))
                self.assertTrue(requests)
                for request in requests:
                    self.exchange(server, request)


if __name__ == "__main__":
    if not FOLDER.exists():
        skip_all(f"there is no {FOLDER}")
    unittest.main()
