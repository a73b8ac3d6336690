"""Rules, data, time and errors."""
import datetime
import gzip
import io
import lzma
import pickle
import warnings

import weir
from support import PREFIX, VALUES, PackageTest, numbers, values
from weir import IRI, BlankNode, Literal, Quad


class Rules(PackageTest):
    def test_results_wait_until_they_are_taken(self):
        engine = weir.Engine()
        engine.push("<urn:a> <urn:v> 1 .")
        rules = engine.load(VALUES)
        engine.push("<urn:a> <urn:v> 2 .")
        self.assertEqual(values(rules.take()), [1, 2])
        self.assertEqual((rules.take(), rules.take().variables), ([], ["v"]))

    def test_many_and_long_results(self):
        engine = weir.Engine(policy="event")
        rules = engine.load(VALUES)
        engine.push(numbers(20000))
        engine.push([("urn:s", "urn:v", "ä\0" * 100000)])
        self.assertEqual(values(rules.take()), [*range(20000), "ä\0" * 100000])

    def test_each_handle_has_its_own_results(self):
        engine = weir.Engine()
        one = engine.load(f"# @name same\n{VALUES} ;\n# @name other\nSELECT ?s ?none {{ ?s <urn:v> 2 OPTIONAL {{ ?s <urn:w> ?none }} }}")
        two = engine.load("# @name same\nSELECT ?s { ?s <urn:v> 1 }")
        engine.push("<urn:a> <urn:v> 1 . <urn:b> <urn:v> 2 .")
        taken = one.take()
        self.assertEqual((one.names, taken.variables), (["same", "other"], ["v", "s", "none"]))
        self.assertEqual(values(taken.of("same")), [1, 2])
        self.assertEqual(taken.of("other"), [{"s": IRI("urn:b")}])
        self.assertEqual(two.take(), [{"s": IRI("urn:a")}])
        self.assertRaisesRegex(weir.UsageError, "there are same, other", taken.of, "third")

    def test_subscribers_get_what_waits_and_then_each_row(self):
        engine = weir.Engine()
        rules = engine.load(VALUES)
        engine.push("<urn:a> <urn:v> 1 .")
        seen = []
        rules.subscribe(seen.append)
        engine.push("<urn:a> <urn:v> 2 .")
        rules.unsubscribe(seen.append)
        engine.push("<urn:a> <urn:v> 3 .")
        self.assertEqual((values(seen), values(rules.take())), ([1, 2], [3]))
        self.assertRaisesRegex(weir.UsageError, "not subscribed", rules.unsubscribe, seen.append)

    def test_a_batch_has_what_one_unit_constructs_and_outlasts_the_handle(self):
        engine = weir.Engine(policy="event")
        batches = []
        engine.load("CONSTRUCT { GRAPH ?g { ?s <urn:w> ?v } } { GRAPH ?g { ?s <urn:v> ?v } }").subscribe_batches(batches.append)
        engine.push("<urn:g> { <urn:a> <urn:v> 1, 2 } <urn:h> { <urn:a> <urn:v> 3 }")
        self.assertEqual([len(batch) for batch in batches], [2, 1])
        self.assertEqual(batches[1].quads(), [Quad(IRI("urn:a"), IRI("urn:w"), Literal(3), IRI("urn:h"))])

    def test_unloading(self):
        engine = weir.Engine()
        rules = engine.load(VALUES, "mine")
        self.assertRaisesRegex(weir.UsageError, "loaded already", engine.load, VALUES, "mine")
        engine.push("<urn:a> <urn:v> 1 .")
        rules.unload()
        again = engine.load(VALUES, "mine")
        engine.push("<urn:a> <urn:v> 2 .")
        self.assertRaisesRegex(weir.UsageError, "have been unloaded", rules.unload)
        engine.unload("mine")
        engine.push("<urn:a> <urn:v> 3 .")
        self.assertEqual((values(rules.take()), values(again.take())), ([1], [1, 2]))

    def test_a_file_and_a_library(self):
        engine = weir.Engine()
        self.assertEqual(engine.load(self.write("alerts.rq.gz", gzip.compress(VALUES.encode()))).names, ["alerts"])
        self.assertTrue(engine.load_library("keep-newest").names)
        self.assertRaisesRegex(weir.UsageError, "keep-newest", engine.load_library, "newest")

    def test_queries_and_updates(self):
        engine = weir.Engine(changes=True)
        rules = engine.load(VALUES)
        engine.update("INSERT DATA { <urn:a> <urn:v> 1 }")
        self.assertTrue(engine.query("ASK { ?s ?p 1 }"))
        self.assertEqual(engine.query("CONSTRUCT WHERE { ?s ?p ?o }").quads(), [(IRI("urn:a"), IRI("urn:v"), Literal(1), None)])
        self.assertRaisesRegex(weir.UsageError, "no quad", engine.query(VALUES).quads)
        engine.update("CLEAR ALL")
        self.assertFalse(engine.query("ASK { ?s ?p ?o }"))
        self.assertEqual([(row["v"].value, row.removed) for row in rules.take()], [(1, False), (1, True)])


class Data(PackageTest):
    def test_a_suffix_tells_the_format(self):
        engine = weir.Engine(row_base="urn:")
        rules = engine.load(VALUES)
        engine.push(self.write("a.nt.gz", gzip.compress(b'<urn:a> <urn:v> "a" .')))
        engine.push(self.write("b.csv.xz", lzma.compress(b"v,w\n2,3\n")))
        engine.push(self.write("c.txt", '{"v": 3}'), "jsonl")
        engine.push(io.StringIO("v\tw\n4\t5\n"), "tsv")
        engine.push(b"<urn:a> <urn:v> 5 .")
        self.assertEqual(values(rules.take()), ["a", 2, 3, 4, 5])

    def test_background_stays_and_events_go(self):
        engine = weir.Engine(policy="event")
        rules = engine.load("SELECT ?v { ?s <urn:limit> ?limit ; <urn:v> ?v FILTER (?v > ?limit) }")
        engine.push("<urn:a> <urn:limit> 1 .", background=True)
        engine.push([("urn:b", "urn:limit", 5)], background=True)
        engine.push(self.write("c.ttl", "<urn:c> <urn:limit> 9 ."), background=True, graph="urn:g")
        engine.push("<urn:a> <urn:v> 2 . <urn:b> <urn:v> 3, 6 .")
        self.assertEqual(values(rules.take()), [2, 6])
        self.assertEqual(values(engine.query("SELECT ?v { { ?s ?p ?v } UNION { GRAPH <urn:g> { ?s ?p ?v } } } ORDER BY ?v")), [1, 5, 9])

    def test_statements_are_one_unit_and_labels_last(self):
        engine = weir.Engine()
        engine.push([(BlankNode("x"), "urn:v", 1)])
        engine.push(iter([[BlankNode("x"), IRI("urn:w"), "text", "urn:g"]]))
        self.assertEqual(values(engine.query("SELECT ?v { ?s <urn:v> 1 GRAPH <urn:g> { ?s <urn:w> ?v } }")), ["text"])
        self.assertRaisesRegex(weir.ParseError, "not an absolute IRI", engine.push, [("urn:a", "urn:v", 2), ("a", "urn:v", 3)])
        self.assertEqual(values(engine.query(VALUES)), [1])

    def test_the_clock_closes_windows_and_expires_units(self):
        engine = weir.Engine(ttl=datetime.timedelta(seconds=30), result_time=True)
        rules = engine.load(PREFIX + "SELECT (SUM(?n) AS ?v) FROM NAMED WINDOW :w ON :in [RANGE 10s STEP 10s] { WINDOW :w { ?s :v ?n } }")
        self.assertIsNone(engine.clock)
        engine.push(PREFIX + ":a :v 1 ; sosa:resultTime 1 . :b :v 2 ; sosa:resultTime 2 .", channel="urn:in")
        engine.advance_to(10)
        self.assertEqual([(row["v"].value, row.time.value) for row in rules.take()], [(3, 10)])
        engine.advance_to(datetime.datetime(1970, 1, 1, 0, 0, 31))
        self.assertEqual(values(engine.query(VALUES)), [2])
        self.assertEqual(engine.clock.isoformat(), "1970-01-01T00:00:31+00:00")
        self.assertRaisesRegex(weir.UsageError, "outside the years", engine.advance_to, datetime.datetime(3000, 1, 1))

    def test_lateness_orders_units(self):
        engine = weir.Engine(lateness="1m", time_properties="urn:v")
        rules = engine.load(VALUES)
        engine.push("<urn:a> <urn:v> 2 . <urn:b> <urn:v> 1 .")
        self.assertEqual(rules.take(), [])
        engine.end_input()
        self.assertEqual(values(rules.take()), [1, 2])


class Errors(PackageTest):
    def test_malformed_text_has_its_place(self):
        engine = weir.Engine()
        with self.assertRaisesRegex(weir.ParseError, 'mine:2:6: prefix "a:" is not declared') as caught:
            engine.load("SELECT *\n{ ?s a:p ?o }", "mine")
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((copy.line, copy.column), (2, 6))
        rules = engine.load(VALUES, "mine")
        self.assertRaisesRegex(weir.ParseError, "bad.ttl:2:", engine.push, self.write("bad.ttl", "<urn:a> <urn:v> 1 .\n<urn:a> 2 ."))
        self.assertEqual(values(rules.take()), [1])

    def test_a_path_given_as_a_string_gets_advice(self):
        with self.assertRaises(weir.ParseError) as caught:
            weir.Engine().push(str(self.write("a.ttl", "")))
        self.assertIn("pathlib.Path", caught.exception.__notes__[0])

    def test_bad_options_and_arguments(self):
        for options, message in [({"policy": "events"}, "not an operation"), ({"ttl": "soon"}, "not a duration"), ({"ttl": "999999d"}, "longer than"),
                                 ({"unit": "line"}, "not a unit"), ({"entailment": "owl"}, "owl2rl"), ({"threads": 0}, "at least 1")]:
            self.assertRaisesRegex(weir.UsageError, message, weir.Engine, **options)
        engine = weir.Engine()
        self.assertRaisesRegex(weir.UsageError, "not an input format", engine.push, "", "doc")
        self.assertRaisesRegex(weir.UsageError, "not an IRI", engine.push, "", graph="a b")
        self.assertRaises(FileNotFoundError, engine.push, self.folder / "absent.ttl")
        self.assertRaisesRegex(TypeError, "cannot push", engine.push, 5)
        self.assertRaisesRegex(TypeError, "not a statement", engine.push, ("urn:a", "urn:b", "urn:c"))
        self.assertRaises(UnicodeEncodeError, engine.push, [("urn:a", "urn:v", "\ud800")])

    def test_rules_that_fail_on_loading_are_not_loaded(self):
        engine = weir.Engine(max_firings=10)
        engine.push("<urn:a> <urn:v> 1 .")
        endless = "DELETE { ?s <urn:v> ?v } INSERT { ?s <urn:v> ?w } WHERE { ?s <urn:v> ?v BIND (?v + 1 AS ?w) }"
        self.assertRaises(weir.ExecutionError, engine.load, endless, "count")
        engine.update("CLEAR ALL ; INSERT DATA { <urn:b> <urn:v> 1 }")
        self.assertEqual(values(engine.load(VALUES, "count").take()), [1])

    def test_warnings_point_at_the_caller_and_can_be_errors(self):
        engine = weir.Engine()
        slip = "CONSTRUCT { ?s <urn:p> ?valeu } { ?s <urn:v> ?value }"
        self.assertRaisesRegex(weir.EngineWarning, "valeu", engine.load, slip, "slip")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            engine.load(slip, "slip")
        self.assertEqual([(each.category, each.filename) for each in caught], [(weir.EngineWarning, __file__)])


class Inspection(PackageTest):
    def test_why(self):
        engine = weir.Engine(entailment="rdfs")
        engine.push(PREFIX + ":Pump rdfs:subClassOf :Machine . :p a :Pump .")
        kind = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
        self.assertRegex(engine.why("urn:p", kind, IRI("urn:Machine")), r"(?s):Machine.*rdfs9.*:Pump")
        self.assertIn("does not hold", engine.why("urn:p", kind, IRI("urn:Valve")))

    def test_why_not(self):
        engine = weir.Engine()
        engine.load("# @name hot\nSELECT ?v { ?s <urn:v> ?v FILTER (?v > 5) }")
        engine.push(numbers(3))
        self.assertRegex(engine.why_not("hot"), r"(?s)3.*\?v > 5")
        self.assertRaisesRegex(weir.UsageError, "no rule is named", engine.why_not, "cold")

    def test_pictures_and_tables_escape_text(self):
        engine = weir.Engine()
        rules = engine.load('SELECT ?v { ?s <urn:v> ?v FILTER (?v != "</iframe><img src=x>") }', "<b>bold")
        engine.push([("urn:a", "urn:v", "<img src=x>")])
        network = engine.network
        self.assertIn("?s <urn:v> ?v", network.text())
        self.assertIn("digraph", network.dot())
        self.assertIn("<svg", network.svg())
        self.assertRegex(network.html(), r'data-flow="flow\d')
        self.assertEqual(network._repr_html_().count("<"), 2)
        for markup in network.svg(), network.html(), rules.take()._repr_html_():
            self.assertIn("&lt;img src=x&gt;", markup)
            self.assertNotRegex(markup, "<img|<b>")

    def test_without_graphviz_a_notebook_gets_text(self):
        shown = self.run_script(f"""
            import os, weir
            os.environ["PATH"] = os.getcwd()
            engine = weir.Engine()
            engine.load({VALUES!r})
            print(engine.network._repr_html_())""")
        self.assertRegex(shown, r"(?s)Graphviz.*<pre>.*\?s &lt;urn:v&gt; \?v")
