"""JSON and JSON-LD in files, pipes, posts and messages, and JSON-LD as an output."""
import gzip
import json
import re
import unittest

from mosquittos import MOSQUITTO, Mosquitto
from serving import ServerTest, until
from support import PREFIX, skip_all
from test_remote import Web

# serving has put Debian's packages on the path.
import rdflib
import rdflib.compare

EX = "http://example.org/"
VOCABULARY = {"@vocab": EX, "@base": EX}
URL = "https://contexts.example/plant"


class JsonTest(ServerTest):
    def data(self, name, value):
        return self.write(name, value if isinstance(value, str) else json.dumps(value, indent=2), "")

    def rows(self, rule, *options, **more):
        """Each row's terms as in Turtle, with a space between."""
        output = self.weir(f"--row-base={EX}", "-r", self.write("r.rq", rule), "--select-format=tsv", "--prefix-encoding", *options, **more)
        return [line.replace("\t", " ") for line in output.splitlines()[1:]]

    def values(self, name, value, *options, **more):
        return self.rows("SELECT ?v { [] :v ?v }", *options, "--input-events", self.data(name, value), **more)

    def pairs(self, name, value, *options):
        """Two values are paired only if they are in one unit."""
        rule = "SELECT ?a ?b { { [] :v ?a } UNION { GRAPH ?g { [] :v ?a } } { [] :v ?b } UNION { GRAPH ?h { [] :v ?b } } FILTER (?a <= ?b) }"
        return sorted(self.rows(rule, *options, "--input-events", self.data(name, value)))

    def assertQuiet(self):
        self.assertEqual(self.errors, "")


class Rows(JsonTest):
    def test_json_s_types_hold(self):
        text = '{"v": "007"} {"v": "true"}{"v": "2026-01-01"}\n{"v": ""} {"v": 1.50} {"v": -2e3} {"v": 123456789012345678901234567890} {"v": false}'
        self.assertEqual(self.values("d.json", text + '{"v": null} {"v": NaN} {"v": "\\u00e9\\n"}'),
                         ['"007"', '"true"', '"2026-01-01"', '""', "1.50", "-2e3", "123456789012345678901234567890", "false", '"é\\n"'])
        self.assertQuiet()

    def test_layouts(self):
        events = [{"v": 1}, {"v": 2}]
        for text in (json.dumps(events), json.dumps(events, indent=0), "\ufeff" + json.dumps(events, indent="\t").replace("\n", "\r\n"),
                     "".join(json.dumps(each, indent=1) for each in events), '\x1e{"v": 1}\n\x1e{"v": 2}\n', '[{"v": 1}] [] [{"v": 2}]'):
            with self.subTest(text):
                self.assertEqual(self.pairs("d.json", text), ["1 1", "2 2"])
        self.assertEqual(self.rows("SELECT ?v { [] :v ?v }", "--input-json=-", given=gzip.compress(json.dumps(events).encode())), ["1", "2"])

    def test_arrays_keep_their_order(self):
        rule = ("PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> SELECT ?first ?third ?inner ?v "
                "{ [] :at ?first ; :at:order [ rdf:_1 ?first ; rdf:_3 ?third ; rdf:_4/rdf:_2 ?inner ; rdf:_5/:v ?v ] }")
        self.assertEqual(self.rows(rule, "-i", self.data("d.json", {"at": [9, None, 7, [1, 2], {"v": 3}]})), ["9 7 2 3"])

    def test_the_time_is_read_as_one(self):
        rule = "SELECT ?t ?u { [] :t ?t ; :u ?u }"
        data = self.data("d.json", [{"t": "2026-07-01 12:00", "u": "2026-07-01 12:00"}, {"t": "1782900001", "u": "5"}])
        self.assertEqual(self.rows(rule, "--time-property=:t", "--time-zone=Europe/Oslo", "-i", data),
                         ['"2026-07-01T12:00:00+02:00"^^xsd:dateTime "2026-07-01 12:00"', '1782900001 "5"'])
        data = self.data("d.json", {"resultTime": "2026-07-01T12:00:00Z"})
        self.assertEqual(self.rows("SELECT ?t { [] sosa:resultTime ?t }", "--row-base=sosa:", "-i", data), ['"2026-07-01T12:00:00Z"^^xsd:dateTime'])
        self.rows(rule, "--time-property=:t", "-i", self.data("d.json", '\n{"t": "01/02/2026"}'), status=1)
        self.assertRegex(self.errors, r"(?s)d.json:2:7: .* is ambiguous.*--date-order")

    def test_declared_and_joined_columns(self):
        data = self.data("d.json", {"by": EX + "a", "n": "1.250", "id": 7, "day": "2026-03-01", "hour": "07:00"})
        options = "--column=by:iri --column=n:decimal --column=id:string --join-columns=at=day,hour --time-property=:at --column=dy:date".split()
        self.assertEqual(self.rows("SELECT ?by ?n ?id ?at { [] :by ?by ; :n ?n ; :id ?id ; :at ?at }", *options, "-i", data),
                         [':a 1.250 "7" "2026-03-01T07:00:00"^^xsd:dateTime'])
        self.assertIn('names "dy", but there is no such column', self.errors)
        self.values("d.json", '{"v": "x"}', "--column=v:integer", status=1)
        self.assertIn('d.json:1:7: "x" in the column "v" is not an integer', self.errors)

    def test_a_pointer_names_the_events(self):
        document = {"v": 9, "x": {"events": [{"v": 8}]}, "a/b": [0, {"skip": "]}\"", "é~": [{"v": 1}, {"v": 2}], "z": [1]}], "last": {}}
        self.assertEqual(self.pairs("d.json", json.dumps(document) * 2, "--json-events=/a~1b/1/é~0"), ["1 1", "1 1", "2 2", "2 2"])
        self.assertQuiet()
        self.weir("--json-events=events", status=2)
        self.assertIn("is not a JSON Pointer", self.errors)

    def test_warnings_name_the_remedy(self):
        wrapper = {"body": {"events": [{"v": 1}, {"v": 2}]}}
        self.assertEqual(self.values("d.json", wrapper, "--json-events=/events"), [])
        self.assertRegex(self.errors, r"(?s)d.json:1:1: warning: .*no array at /events.*did you mean --json-events=/body/events\?")
        self.values("d.json", wrapper)
        self.assertRegex(self.errors, r"(?s)d.json:3:6: warning: the 2 objects.*add --json-events=/body/events")
        self.values("d.json", {"@context": VOCABULARY, "v": 1})
        self.assertIn("--input-jsonld", self.errors)
        self.values("d.json", {"v": 1, "lines": [{"n": 1}, {"n": 2}]})
        self.assertQuiet()

    def test_errors_have_their_place(self):
        for text, message in [('{"v": 1,\n "é": tru}', "2:7: expected a JSON value"), ('{"v": 01}', "1:7: expected a JSON value"),
                              ('[{"v": 1},\n {"v": 2,}]', "2:10: expected a key"), ('{"v": 1 "w": 2}', '1:9: expected "," or "}"'),
                              ('{"v" 1}', '1:2: expected ":"'), ('{"v": [1,]}', "1:10: expected a JSON value"), ("[1,]", "1:4: expected a JSON value"),
                              ('{"v": "a\n}', "1:7: this string has no closing quote"), ('{"v": "\\x"}', "1:7: this string has an escape"),
                              ('{"v": "\t"}', "1:8: a string cannot hold"), ('{"v": [1}', '1:9: did not expect "}"'),
                              ('\n{"v": 1', "2:1: the input ends before"), ('[{"v": 1}', "1:10: the input ends inside an array"),
                              ('{"v":' * 300 + "1" + "}" * 300, "1:1281: this is nested too deeply")]:
            with self.subTest(text[:40]):
                self.values("d.json", text, status=1)
                self.assertIn(f"d.json:{message}", self.errors)
        self.values("d.json", '{"e": [\n{"v": 1}\n], "z": nil}', "--json-events=/e", status=1)
        self.assertIn("d.json:3:9: expected a JSON value", self.errors)
        self.values("d.json", [{"v": "x" * 2000}], "--max-unit-size=1000", status=1)
        self.assertIn("d.json:2:3: this value is larger than 1000 bytes", self.errors)

    def test_a_malformed_unit_costs_no_other(self):
        for broken in '{"v": x}', '{"v": 5', '{"v": "5}', '{"v": [5}', '{"v":', "no JSON at all":
            for form in '{"v": 1}\n%s\n{"v": 2}\n{"v": 3}\n', '[\n {"v": 1},\n %s,\n {"v": 2},\n {"v": 3}\n]':
                with self.subTest(form % broken):
                    self.assertEqual(self.values("d.json", form % broken, "--on-error=skip", status=1), ["1", "2", "3"])
                    self.assertIn("1 malformed unit was skipped", self.errors)

    def test_each_document_has_its_own_blank_nodes(self):
        one, two = (json.dumps({"@id": "_:b0", EX + "v": value}) for value in (1, 2))
        for text, pairs in (f"{one} {two}", []), (f"[{one}, {two}]", ["1 2"]):
            self.assertEqual(self.rows("SELECT ?a ?b { ?s :v ?a, ?b FILTER (?a < ?b) }", "-i", self.data("d.jsonld", text)), pairs)

    def test_an_event_is_taken_before_the_next_comes(self):
        rule = self.write("r.rq", "SELECT ?v { [] :v ?v }")
        for head, options in [("[", ["--input-json=-"]), ('{"e": [', ["--json-events=/e", "--input-json=-"]), ("", ["--input-json=-"]),
                              ('{"@context": %s, "@graph": [' % json.dumps(VOCABULARY), ["--input-jsonld=-"])]:
            process = self.start(f"--row-base={EX}", "-r", rule, *options)
            process.stdin.write(f'{head}{{"v": 1}}'.encode())
            self.assertEqual([process.stdout.readline().strip() for _ in range(2)], [b"v", b"1"])

    def test_memory_is_flat(self):
        rule = self.write("r.rq", "SELECT ?v { [] :v ?v FILTER (?v < 0) }")
        event = b'{"%sv": 1, "@index": "%s"},\n' % (EX.encode(), b"x" * 4000)
        for head, options in [("[", ["--input-json=-"]), ('{"e": [', ["--json-events=/e", "--input-json=-"]), ("[", ["--input-jsonld=-"]),
                              ('{"@graph": [', ["--input-jsonld=-"])]:
            process = self.start("-r", rule, "--rdf-operations=event", *options)
            process.stdin.write(head.encode())
            peaks = []
            for _ in range(2):
                for _ in range(6000):
                    process.stdin.write(event)
                with open(f"/proc/{process.pid}/status") as status:
                    peaks.append(int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]))
            self.assertLess(peaks[1] - peaks[0], 6000, options)


class LinkedData(JsonTest):
    def test_top_level_nodes_and_named_graphs_are_blocks(self):
        nodes = [{"v": 1, "with": {"v": 2}}, {"@id": "g", "v": 3, "@graph": [{"v": 4}, {"@id": "h", "@graph": {"v": 5}}]}]
        expected = ["1 1", "1 2", "2 2", "3 3", "3 4", "4 4", "5 5"]
        for document in ({"@context": VOCABULARY, "@graph": nodes}, {"@graph": nodes, "@context": VOCABULARY},
                         {"@context": {**VOCABULARY, "all": "@graph"}, "all": nodes}, [{"@context": VOCABULARY, **node} for node in nodes]):
            self.assertEqual(self.pairs("d.jsonld", document), expected)
            self.assertQuiet()
        self.assertEqual(self.pairs("d.jsonld", {"@context": VOCABULARY, "@graph": [{"v": 1}, {"v": 2}], "@id": "g"}), ["1 1", "1 2", "2 2"])

    def test_events_keep_the_contexts_around_them(self):
        context = {**VOCABULARY, "Batch": {"@context": {"list": {"@context": {"n": EX + "v"}}}}}
        for document in {"@context": context, "@type": "Batch", "v": 9, "list": [{"n": 1}, {"n": 2}]}, \
                        {"list": [{"n": 1}, {"n": 2}], "@type": "Batch", "@context": context}:
            self.assertEqual(self.pairs("d.jsonld", document, "--json-events=/list"), ["1 1", "2 2"])
            self.assertQuiet()

    def test_what_comes_too_late_to_count_is_an_error(self):
        nodes = [{EX + "v": 1, "@index": "x" * 100_000}] * 90
        self.values("d.jsonld", {"@graph": nodes, "@id": EX + "g"}, status=1)
        self.assertRegex(self.errors, r"(?s)d.jsonld:364:4: this key makes a named graph.*--input-document")
        self.assertEqual(self.rows("SELECT DISTINCT ?g { GRAPH ?g { [] :v 1 } }", "--input-document=d.jsonld"), [":g"])
        self.values("d.jsonld", {"@graph": nodes, "@context": VOCABULARY}, status=1)
        self.assertIn("has a context after its array", self.errors)

    def test_contexts_come_from_files(self):
        (self.folder / "all").mkdir()
        self.data("all/plant", {"@context": ["more", {"@base": None}]})
        self.data("all/more", {"@context": VOCABULARY})
        document = {"@context": URL, "v": 1}
        self.assertEqual(self.values("d.jsonld", document, f"--context={URL}=all/more"), ["1"])
        self.assertEqual(self.values("d.jsonld", document, "--context=https://contexts.example/=all/"), ["1"])
        self.assertEqual(self.values("d.jsonld", {"@context": "all/more", "v": 1}), ["1"])
        self.assertQuiet()
        self.values("d.jsonld", {"@context": "https://contexts.example/%2e%2e/all/more"}, "--context=https://contexts.example/=all/", status=1)
        self.data("bad", '{"@context":\n {"v": 5}}')
        self.values("d.jsonld", document, f"--context={URL}=bad", status=1)
        self.assertRegex(self.errors, rf"(?s)d.jsonld:2:4: invalid term definition.*{URL}:2:4")
        self.weir(f"--context={URL}=absent", status=2)

    def test_a_context_is_fetched_once_and_only_if_allowed(self):
        web = Web(self, (200, {"Content-Type": "application/ld+json"}, json.dumps({"@context": VOCABULARY})))
        documents = [{"@context": f"{web.url}/c", "v": number} for number in range(3)]
        self.values("d.jsonld", documents, status=1)
        self.assertIn(f"--context={web.url}/c=FILE", self.errors)
        self.assertEqual(web.seen, [])
        self.assertEqual(self.values("d.jsonld", documents, f"--allow-remote={web.url}", "-i", "d.jsonld")[:3], ["0", "1", "2"])
        self.assertEqual(len(web.seen), 1)

    def test_ever_new_contexts_do_not_disturb_the_outer_one(self):
        nodes = [{"@context": {f"t{number}": EX + "x" * 20_000}, "v": number} for number in range(250)]
        self.assertEqual(self.values("d.jsonld", {"@context": VOCABULARY, "@graph": nodes}), [str(number) for number in range(250)])

    def test_contexts_cannot_multiply_without_bound(self):
        scoped = {f"t{number}": {"@id": EX, "@context": {}} for number in range(4000)}
        self.values("d.jsonld", {"@context": scoped}, status=1)
        self.assertIn("context overflow", self.errors)

    def test_what_is_dropped_is_warned_of_once(self):
        context = {"v": EX + "v", "quiet": None}
        nodes = [{"v": 1, "vv": 2, "quiet": 3}, {"@id": "http://a b", "v": 4, "vv": 5}, {"v": {"@value": "x", "@language": "en_GB"}}]
        self.assertEqual(self.values("d.jsonld", {"@context": context, "@graph": nodes}), ["1"])
        self.assertEqual(re.findall(r"d.jsonld:(\d+:\d+): warning: (.{13})", self.errors),
                         [("9:8", 'the key "vv" '), ("13:14", '"http://a b" '), ("19:19", "this string i")])
        rows = self.rows("SELECT ?s { ?s :v 1 }", "-i", self.data("d.jsonld", '{"@id": "%sa", "@id": "%sb", "%sv": 1}' % (EX, EX, EX)))
        self.assertEqual(rows, [":b"])
        self.assertIn("earlier value is dropped", self.errors)

    def test_no_input_writes_the_engine_s_graphs(self):
        self.values("d.jsonld", {"@id": "urn:weir:clock", "@graph": {EX + "v": 1}}, status=1)
        self.assertIn("the engine's own graph", self.errors)

    def test_output_is_read_by_another_processor(self):
        turtle = ':a a :C, [] ; :p "x\\n\\"", "y"@en-GB, 1, [ :q :b ] ; :q "z"^^:t ; :p :c .'
        self.weir("--prefix-encoding", "-i", self.write("d.ttl", turtle), "--dump=out.jsonld")
        theirs = rdflib.Graph().parse(data=self.read("out.jsonld"), format="json-ld")
        self.assertTrue(rdflib.compare.isomorphic(theirs, rdflib.Graph().parse(data=PREFIX + turtle, format="turtle")))

    def test_constructed_events_stay_whole(self):
        rule = self.write("c.rq", "CONSTRUCT { [] :v ?v ; :with [ :v 9 ] } WHERE { [] :n ?v }")
        for text, expected in (":a :n 1 . :b :n 2 .", ["1 1", "1 9", "2 2", "2 9", "9 9", "9 9"]), ("", []):
            output = self.weir("-r", rule, "--construct-format=jsonld", "-i", self.write("d.ttl", text))
            self.assertEqual(self.pairs("d.jsonld", json.loads(output)), expected)


class Serving(JsonTest):
    def send(self, server, value, kind="application/ld+json", path="/events", status=200):
        return server.call("POST", path, json.dumps(value), status, Content_Type=kind)

    def test_a_replay_needs_neither_the_options_nor_the_contexts(self):
        context = self.data("c.jsonld", {"@context": VOCABULARY})
        server = self.serve("--state=s", f"--context={URL}={context}", "--json-events=/e", f"--row-base={EX}", "--time-property=:t")
        server.put("r", "SELECT ?v { [] :v ?v }")
        self.assertEqual(json.loads(self.send(server, {"e": [{"v": 1, "t": "2026-01-01 10:00"}, {"v": 2}]}, "application/json"))["units"], 2)
        self.send(server, {"f": [{"v": 3}]}, "application/json", "/events?json-events=/f")
        for number in 4, 5:
            self.send(server, {"@context": URL, "e": [{"v": number}]})
        self.assertIn("events:1:", self.send(server, {"@context": URL + "2", "e": []}, status=400))
        query = "SELECT ?v (DATATYPE(?t) AS ?type) { ?s :v ?v OPTIONAL { ?s :t ?t } } ORDER BY ?v"
        before = server.query(query), server.results("r"), server.call("GET", "/events")
        self.assertEqual(before[0], ["1,http://www.w3.org/2001/XMLSchema#dateTime", "2,", "3,", "4,", "5,"])
        server.kill()
        self.data("c.jsonld", {"@context": {"v": EX + "other"}})
        server = self.serve("--state=s", f"--context={URL}={context}")
        self.assertEqual((server.query(query), server.results("r"), server.call("GET", "/events")), before)

    def test_a_post_cannot_name_a_file(self):
        context = self.data("c.jsonld", {"@context": VOCABULARY})
        document = {"@context": (self.folder / context).as_uri(), "v": 1}
        server = self.serve("-i", self.data("d.jsonld", document))
        self.assertIn("--context=", self.send(server, document, status=400))

    def test_graphs_are_written_and_negotiated(self):
        server = self.serve()
        self.send(server, {"@context": VOCABULARY, "@id": "a", "v": "x"}, path=f"/data?graph={EX}g", status=201)
        expected = [{"@id": EX + "a", EX + "v": [{"@value": "x"}]}]
        self.assertEqual(json.loads(server.call("GET", f"/data?graph={EX}g", Accept="application/ld+json")), expected)
        answer = server.call("POST", "/sparql", "CONSTRUCT { ?s ?p ?o } { GRAPH ?g { ?s ?p ?o } }", Content_Type="application/sparql-query",
                             Accept="application/ld+json")
        self.assertEqual((json.loads(answer), server.last.getheader("Content-Type")), (expected, "application/ld+json"))
        self.send(server, {}, "application/json", "/data?default", 415)

    def test_messages(self):
        broker = Mosquitto(self)
        web = Web(self, (200, {}, json.dumps({"@context": VOCABULARY})))
        server = self.serve("-r", self.write("r.rq", "SELECT ?v { [] :v ?v }"), f"--allow-remote={web.url}", f"--row-base={EX}",
                            f"--input-jsonld={broker.url}/linked", "--json-events=/e", f"--input-json={broker.url}/plain")
        broker.await_subscriptions(2)
        broker.send("linked", *(json.dumps({"@context": f"{web.url}/c", "v": number}) for number in (1, 2)))
        broker.send("plain", '{"e": [{"v": 3}, {"v": 4}]}')
        until(lambda: server.count("r") == 4, "the messages")
        self.assertEqual(sorted(result["bindings"]["v"]["value"] for result in server.results("r")), ["1", "2", "3", "4"])
        self.assertEqual(len(web.seen), 1)


if __name__ == "__main__":
    if not MOSQUITTO:
        skip_all("mosquitto is not installed")
    unittest.main()
