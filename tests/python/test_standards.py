"""RDF 1.2, JSON and SHACL from Python."""
import unittest

import rdflib

import weir
from support import PREFIX, PackageTest, values

SHAPES = PREFIX + "PREFIX sh: <http://www.w3.org/ns/shacl#> :S sh:targetSubjectsOf :v ; sh:property [ sh:path :v ; sh:maxInclusive 9 ] ."


class Standards(PackageTest):
    def test_triple_terms_and_directions(self):
        arabic = weir.Literal("x", language="ar", direction="rtl")
        self.assertEqual(weir.Literal("x", language="ar--rtl"), arabic)
        claim = weir.TripleTerm("urn:s", "urn:p", weir.TripleTerm("urn:s", "urn:p", arabic))
        engine = weir.Engine()
        rules = engine.load("SELECT ?t ?o { ?r <urn:says> ?t, <<( ?s ?p <<( ?s ?p ?o )>> )>> }")
        engine.push([("urn:a", "urn:says", claim)])
        row, = rules.take()
        self.assertEqual((row["t"], row["o"], row["o"].language, row["o"].direction), (claim, arabic, "ar", "rtl"))
        self.assertEqual(claim.value[2].value, (weir.IRI("urn:s"), weir.IRI("urn:p"), arabic))
        self.assertEqual(eval(repr(claim), vars(weir)), claim)
        self.assertEqual(len(engine.query("SELECT * { ?s ?p ?o }").to_pandas()), 1)
        for term in claim, arabic:
            self.assertRaises(ValueError, term.to_rdflib)
        self.assertRaises(weir.UsageError, weir.TripleTerm, 1, "urn:p", 2)

    def test_json_events_and_contexts(self):
        engine = weir.Engine(json_events="/e", contexts={"urn:c": self.write("c.jsonld", '{"@context": {"@vocab": "urn:"}}')})
        engine.push('{"@context": "urn:c", "v": 0, "e": [{"v": 1}]}', "jsonld")
        self.assertEqual(values(engine.query("SELECT ?v { ?s <urn:v> ?v }")), [1])

    def test_shapes_from_a_text_a_file_or_rdflib(self):
        engine = weir.Engine()
        engine.push(PREFIX + ":a :v 10 . :b :v 1 .")
        for shapes in SHAPES, self.write("s.ttl", SHAPES), [self.folder / "s.ttl"], rdflib.Graph().parse(data=SHAPES, format="turtle"):
            engine.load_shapes(shapes)
            row, = engine.violations()
            self.assertEqual([row[name].value for name in ("node", "value", "expected")], ["urn:a", 10, "at most 9"])
        self.assertIn((None, rdflib.SH.conforms, rdflib.Literal(False)), engine.validation_report().to_rdflib())
        engine.unload_shapes()
        self.assertEqual(len(engine.violations()), 0)

    def test_a_rejected_unit_raises(self):
        engine = weir.Engine(on_violation="reject")
        engine.load_shapes(SHAPES)
        with self.assertRaisesRegex(weir.ParseError, "expected at most 9") as caught:
            engine.push(PREFIX + ":a :v 1 .\n:b :v 10 .")
        self.assertEqual((caught.exception.line, values(engine.query("SELECT ?v { ?s <urn:v> ?v }"))), (3, [1]))


if __name__ == "__main__":
    unittest.main()
