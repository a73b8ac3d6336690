"""Deployed requests subscribe to their services, and a server lists its own channels."""
import json
import queue
import unittest
import urllib.parse

from brokers import NATS, Broker
from mosquittos import MOSQUITTO, Mosquitto
from receivers import Receiver
from services import VOCABULARY, constraint, observation, pattern, request, service, want
from serving import ServerTest, reading, until
from support import PREFIX, skip_all

ROUTE = PREFIX + request(pattern("And", [":a-speed", ":b-speed"]), constraint("Accuracy", "greaterThan", 0.8)) + f":a-speed {want('a')} . :b-speed {want('b')} ."


def event(sensor, value, time):
    return (PREFIX + VOCABULARY + observation(f"{sensor}{time}", sensor, value, time)).replace("\n", " ")


class Subscriptions(ServerTest):
    def deploy(self, addresses, *options):
        groundings = "".join(f':{name} owls:supports [ {"ces:httpService" if url.startswith("http") else "weir:address"} <{url}> ] .' for name, url in addresses.items())
        services = service("a1", "a", Accuracy=0.95) + service("a2", "a", Accuracy=0.9) + service("b1", "b", Accuracy=1)
        self.options = ["--state=state", "--repository", self.write("repository.ttl", VOCABULARY + services + groundings), *options]
        self.server = self.serve(*self.options)
        return json.loads(self.server.call("POST", "/requests", ROUTE, 201, Content_Type="text/turtle"))

    def await_subscriptions(self, *services, number=1):
        def states():
            return [(entry["service"].rpartition("/")[2], entry["state"]) for entry in json.loads(self.server.call("GET", f"/requests/{number}"))["subscriptions"]]
        until(lambda: sorted(states()) == [(name, "subscribed") for name in services], "the subscriptions")

    def matches(self, count):
        def rows():
            return [tuple(term["value"] for term in result["bindings"].values())[1:] for result in self.server.results("request-1") if "bindings" in result]
        until(lambda: len(rows()) >= count, "the matches")
        return rows()

    def test_a_request_follows_its_plan_over_all_three_protocols(self):
        mosquitto, nats, web = Mosquitto(self), Broker(self), Receiver(self)
        nats.stream("a2")
        nats.request("a2", event("a2", 99, 195).encode())
        stream = web.contents["/b1"] = queue.Queue()
        self.addCleanup(stream.put, None)
        reply = self.deploy({"a1": f"{mosquitto.url}/city/a1", "a2": f"{nats.url}/a2", "b1": f"{web.url}/b1"},
                            *(f"--allow-remote={url}/" for url in (mosquitto.url, nats.url, web.url)))
        self.assertNotIn("warnings", reply)
        self.await_subscriptions("a1", "b1")
        mosquitto.send("city/a1", event("a1", 1, 100))
        until(lambda: self.server.metric("units_total") == 2, "the event")
        stream.put(event("b1", 2, 101) + "\n")
        self.assertEqual(self.matches(1), [("1", "2")])

        self.server.post(VOCABULARY + ":q { [] a weir:QualityUpdate ; ces:hasService :a1 ; ces:onProperty ces:Accuracy ; emvo:hasQuantityValue 0.1 }")
        self.await_subscriptions("a2", "b1")
        until(lambda: "Received UNSUBSCRIBE" in mosquitto.log.read_text(), "the end of the subscription")
        nats.request("a2", event("a2", 3, 200).encode())
        stream.put(event("b1", 4, 200) + "\n")
        self.assertEqual(self.matches(2), [("1", "2"), ("3", "4")])

        self.server.call("DELETE", "/requests/1", status=204)
        until(lambda: "weir_connector_messages_total{" not in self.server.call("GET", "/metrics"), "the end of all subscriptions")
        self.assertNotIn("warning", self.server.errors())

    def test_a_subscription_is_shared_and_outlasts_a_restart(self):
        broker = Mosquitto(self)
        self.deploy({"a1": f"{broker.url}/a1", "b1": f"{broker.url}/b1"}, f"--allow-remote={broker.url}")
        self.await_subscriptions("a1", "b1")
        self.server.call("POST", "/requests", PREFIX + VOCABULARY + f":other {want('b')} .", 201, Content_Type="text/turtle")
        self.server.call("DELETE", "/requests/2", status=204)
        self.server.kill()
        self.assertEqual(broker.log.read_text().count("Sending SUBACK"), 2)
        broker.send("a1", "SELECT * { ?s ?p ?o }", options=["-V", "5", "-D", "publish", "user-property", "Weir-Kind", "rules"])
        broker.send("a1", event("a1", 1, 100))
        broker.send("b1", event("b1", 2, 100))
        self.server = self.serve(*self.options)
        self.assertEqual(self.matches(1), [("1", "2")])
        self.assertIn("a service may send only events", self.server.errors())

    def test_a_document_is_polled_for_what_is_new(self):
        web = Receiver(self)
        web.contents = {"/a1": event("a1", 1, 100), "/b1": event("b1", 2, 100)}
        self.deploy({"a1": f"{web.url}/a1", "b1": f"{web.url}/b1"}, f"--allow-remote={web.url}/")
        self.matches(1)
        web.contents["/b1"] += event("b1", 3, 101)
        self.assertEqual(self.matches(2), [("1", "2"), ("1", "3")])

    def test_only_what_is_allowed_is_reached(self):
        broker, web = Mosquitto(self), Receiver(self)
        reply = self.deploy({"a1": f"{broker.url}/private/a1", "b1": f"{web.url}/b1"}, f"--allow-remote={broker.url}/public/")
        self.assertEqual([entry["state"] for entry in reply["subscriptions"]], ["refused", "refused"])
        self.assertIn(f"--allow-remote={broker.url}/", reply["warnings"][0])
        self.server.post(event("a1", 1, 100) + event("b1", 2, 100))
        self.matches(1)
        self.server.stop()
        self.assertEqual((web.gets, "New connection" in broker.log.read_text()), ([], False))

    def test_the_catalogue_says_where_to_subscribe(self):
        broker = Mosquitto(self)
        server = self.serve(f"--select-output=mqtt://me:sesame@127.0.0.1:{broker.port}/out")
        server.put("hot", "INSERT { GRAPH :alarms { ?r :hot ?v } } WHERE { GRAPH ?g ON :in- { ?r :value ?v } } ; SELECT ?v { GRAPH :alarms { ?r :hot ?v } }")
        catalogue = server.call("GET", "/channels")
        self.assertNotIn("sesame", catalogue)

        def ask(query):
            prologue = "PREFIX dcat: <http://www.w3.org/ns/dcat#> PREFIX vocals: <http://w3id.org/rsp/vocals#> PREFIX weir: <urn:weir:> "
            answer = self.weir("-i", self.write("c.ttl", catalogue, ""), "-q", self.write("q.rq", prologue + query), "--select-format=json")
            return sorted([term["value"] for term in row.values()] for row in json.loads(answer)["results"]["bindings"])
        self.assertEqual(ask("SELECT ?url { [] dcat:dataset/vocals:hasEndpoint/dcat:accessURL ?url }"),
                         [[f"{server.url}/rules/hot/results"], [f"{broker.url}/out"], [f"ws://127.0.0.1:{server.port}/rules/hot/results"]])
        self.assertEqual(ask("SELECT ?start { [] weir:graphsStartWith ?start }"), [["http://example.org/in-"]])
        [[url, rules]] = ask("SELECT ?url ?rules { [] weir:graph :alarms ; weir:tap [ weir:putTo ?url ; weir:rules ?rules ] }")
        server.call("PUT", urllib.parse.urlsplit(url).path, rules, 201)
        server.post(reading(7))
        self.assertRegex(server.results(url.rpartition("/")[2])[0]["quads"], r'^<\S+/r7> <\S+/hot> "7"\S+ <\S+/alarms> \.\n$')


if __name__ == "__main__":
    if not (MOSQUITTO and NATS):
        skip_all("mosquitto or nats-server is not installed")
    unittest.main()
