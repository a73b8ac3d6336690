"""Terms and Python's values, rdflib and pandas."""
import datetime
import decimal
import math
import pickle

import numpy
import pandas
import rdflib
import rdflib.compare

import weir
from support import PREFIX, VALUES, PackageTest, values
from weir import IRI, BlankNode, Literal

XSD = "http://www.w3.org/2001/XMLSchema#"
EVERYTHING = "CONSTRUCT WHERE { ?s ?p ?o }"
UTC = datetime.timezone.utc


class Values(PackageTest):
    def test_values_come_back_and_the_engine_understands_them(self):
        for value, written in [("a \"b\"\n", r'"a \"b\"\n"'), (True, "true"), (-7, "-7"), (1e-7, "1e-7"), (-math.inf, '"-INF"^^xsd:double'),
                               (decimal.Decimal("1E+3"), "1000.0"), (datetime.date(2026, 3, 1), '"2026-03-01"^^xsd:date'),
                               (datetime.datetime(2026, 3, 1, 7, 5, 0, 250, UTC), '"2026-03-01T08:05:00.00025+01:00"^^xsd:dateTime'),
                               (datetime.time(7, 5), '"07:05:00"^^xsd:time'), (b"\0\xff", '"AP8="^^xsd:base64Binary'),
                               (-datetime.timedelta(days=1, milliseconds=5), '"-P1DT0.005S"^^xsd:dayTimeDuration')]:
            with self.subTest(written):
                engine = weir.Engine()
                engine.push([("urn:a", "urn:v", value)])
                [row] = engine.query(PREFIX + f"SELECT ?v ({written} AS ?w) {{ ?s :v ?v FILTER (?v = {written} && sameTerm(?v, {Literal(value).n3()})) }}")
                self.assertEqual((row["v"].value, type(row["v"].value), row["w"].value), (value, type(value), value))

    def test_lexical_forms(self):
        for lexical, datatype, value in [("+05", "byte", 5), ("1", "boolean", True), ("0aFF", "hexBinary", b"\n\xff"),
                                         ("2026-03-01+02:00", "date", datetime.date(2026, 3, 1)),
                                         ("2026-02-28T24:00:00Z", "dateTime", datetime.datetime(2026, 3, 1, tzinfo=UTC))]:
            self.assertEqual(Literal(lexical, XSD + datatype).value, value)
        for lexical, datatype in [("1_000", "integer"), ("nan", "double"), ("2026-02-30", "date"), ("P1M", "duration"), ("2026", "gYear")]:
            self.assertEqual(Literal(lexical, XSD + datatype).value, lexical)

    def test_terms_are_equal_only_to_the_same_term(self):
        terms = [IRI("a"), BlankNode("a"), Literal("a"), Literal("a", language="en-GB"), Literal(1), Literal(1.0), Literal("01", XSD + "integer")]
        self.assertEqual(len(set(terms)), len(terms))
        self.assertEqual(pickle.loads(pickle.dumps(terms)), terms)
        self.assertEqual(eval(repr(terms), vars(weir)), terms)
        self.assertRaises(ValueError, Literal, 1, language="en")

    def test_a_language_comes_back(self):
        engine = weir.Engine()
        engine.push('<urn:a> <urn:v> "hi"@en-GB .')
        self.assertEqual(engine.query(VALUES), [{"v": Literal("hi", language="en-gb")}])

    def test_numpy_s_scalars(self):
        given = [numpy.int8(1), numpy.float32(0.5), numpy.bool_(True), numpy.str_("a"), numpy.datetime64("2026-03-01T07:00", "ns"), numpy.timedelta64(10**9, "ns")]
        self.assertEqual([weir.term(value) for value in given],
                         [Literal(value) for value in (1, 0.5, True, "a", datetime.datetime(2026, 3, 1, 7), datetime.timedelta(seconds=1))])

    def test_neither_library_is_needed(self):
        self.assertEqual(self.run_script(f"""
            import sys
            sys.modules.update(pandas=None, rdflib=None, numpy=None)
            import weir
            engine = weir.Engine()
            engine.push([("urn:a", "urn:v", 1)])
            print(engine.query({VALUES!r}))"""), "Results([Row({'v': Literal(1)})])\n")


class Rdflib(PackageTest):
    def test_a_graph_comes_back(self):
        graph = rdflib.Graph().parse(data=PREFIX + ':a :p [ :q 1, 2.50, "b", "c"@fi, "d"^^:own, :e ] .', format="turtle")
        engine = weir.Engine()
        engine.push(graph)
        self.assertTrue(rdflib.compare.isomorphic(engine.query(EVERYTHING).to_rdflib(), graph))

    def test_each_graph_of_a_dataset_is_a_unit(self):
        for dataset in rdflib.Dataset(), rdflib.ConjunctiveGraph():
            triple = rdflib.URIRef("urn:a"), rdflib.URIRef("urn:v")
            dataset.add((*triple, rdflib.Literal(0)))
            for number, name in (1, "urn:h"), (2, "urn:g"), (3, "urn:g"):
                dataset.add((*triple, rdflib.Literal(number), rdflib.URIRef(name)))
            engine = weir.Engine(policy="event")
            sums = engine.load("SELECT ?g (SUM(?n) AS ?v) { { ?s ?p ?n } UNION { GRAPH ?g { ?s ?p ?n } } } GROUP BY ?g")
            copies = engine.load("CONSTRUCT { GRAPH ?g { ?s ?p ?o } } { GRAPH ?g { ?s ?p ?o } }")
            engine.push(dataset)
            self.assertEqual([(row.get("g"), row["v"].value) for row in sums.take()], [(None, 0), (IRI("urn:g"), 5), (IRI("urn:h"), 1)])
            self.assertEqual(len(copies.take().to_rdflib().graph(rdflib.URIRef("urn:g"))), 2)


class Pandas(PackageTest):
    def test_rows_are_events_with_the_properties_of_csv(self):
        times = pandas.to_datetime(["2026-03-01 07:00Z", "2026-03-01 07:01Z"]).rename("time")
        frame = pandas.DataFrame({"mean späd/%": [1.5, None], "code": ["007", "1e5"], "tags": [["a", IRI("urn:b")], []]}, index=times)
        engine = weir.Engine(policy="event", time_properties="urn:row:time", result_time=True)
        rules = engine.load("SELECT ?p ?v { ?s ?p ?v FILTER (?p != <urn:row:time>) }")
        engine.push(frame)
        rows = rules.take()
        self.assertCountEqual([(row.time.value.minute, row["v"]) for row in rows],
                              [(0, Literal(1.5)), (0, Literal("007")), (0, Literal("a")), (0, IRI("urn:b")), (1, Literal("1e5"))])
        engine.push("mean späd/%,code\n2,a\n", "csv")
        self.assertLess(set(values(rules.take(), "p")), set(values(rows, "p")))

    def test_times_as_strings_or_in_an_index_without_a_name(self):
        stamp = "2026-03-01T07:00:00Z"
        for frame in pandas.DataFrame({"time": [stamp], "v": [1]}), pandas.DataFrame({"v": [1]}, index=pandas.to_datetime([stamp])):
            engine = weir.Engine(time_properties="urn:row:time", ttl="10m")
            engine.push(frame)
            self.assertEqual(engine.clock, pandas.Timestamp(stamp))

    def test_the_ends_of_time(self):
        engine = weir.Engine()
        with self.assertRaisesRegex(TypeError, "NaT"):
            engine.push([("urn:a", "urn:p", pandas.NaT)])
        first = weir.Literal("0001-01-01T00:00:00+01:00", "http://www.w3.org/2001/XMLSchema#dateTime")
        self.assertEqual(engine.query(f"SELECT ({first.n3()} AS ?t) {{}}").to_pandas()["t"][0], first.value)

    def test_a_cell_without_a_term_has_its_place(self):
        with self.assertRaises(TypeError) as caught:
            weir.Engine().push(pandas.DataFrame({"v": [1, 2j]}, index=["a", "b"], dtype=object))
        self.assertEqual(caught.exception.__notes__, ["in the row 'b' and the column 'v'"])

    def test_columns_get_pandas_s_types(self):
        results = weir.Engine().query(PREFIX + """SELECT * { VALUES (?iri ?count ?mean ?when ?none) {
            (:a 9007199254740993 1.5 "2026-03-01T08:00:00+01:00"^^xsd:dateTime UNDEF) (:b UNDEF 2 "2026-03-01T08:00:00Z"^^xsd:dateTime UNDEF) } } ORDER BY ?iri""")
        frame = results.to_pandas()
        self.assertEqual([frame[name].dtype.kind for name in ("count", "mean", "when")], ["i", "f", "M"])
        self.assertEqual((list(frame["iri"]), frame["count"][0], list(frame["when"].dt.hour)), (["urn:a", "urn:b"], 9007199254740993, [7, 8]))
        engine = weir.Engine()
        engine.push(results.to_pandas(terms=True), background=True)
        self.assertEqual(engine.query("SELECT ?v { ?s <urn:row:iri> <urn:a> ; <urn:row:mean> ?v }"), [{"v": results[0]["mean"]}])

    def test_the_columns_of_standing_rules(self):
        engine = weir.Engine(policy="event", changes=True, result_time=True)
        rules = engine.load("SELECT ?time { ?s <urn:v> ?time } ; SELECT ?s { ?s <urn:w> ?o }", "r")
        self.assertEqual(list(rules.take().to_pandas()), ["rule", "change", "@time", "time", "s"])
        engine.push("<urn:a> <urn:v> 1 .")
        self.assertEqual(rules.take().to_pandas()[["rule", "change", "time"]].values.tolist(), [["r-1", "+", 1], ["r-1", "-", 1]])
