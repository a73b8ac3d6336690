"""SHACL, as a user of the command line and the server meets it."""
import json
import unittest

from serving import ServerTest
from support import PREFIX

SH = PREFIX.rstrip() + " PREFIX sh: <http://www.w3.org/ns/shacl#> PREFIX owl: <http://www.w3.org/2002/07/owl#>\n"
PUMP = ":S sh:targetClass :Pump ; sh:property [ sh:path :serial ; sh:minCount 1 ] ."
WATCH = "SELECT ?node { GRAPH <urn:weir:violations> { ?r <http://www.w3.org/ns/shacl#focusNode> ?node } }"


class Shapes(ServerTest):
    def validate(self, shapes, data, *options, status=None):
        """The node, the path and the value of each result."""
        arguments = ["validate", "--shapes", self.write("s.ttl", shapes, SH), "-i", self.write("d.trig", data, SH), *options]
        rows = self.weir(*arguments, "--format=table", "--select-format=csv", status=1 if status is None else status)
        return [",".join(row.split(",")[:3]) for row in rows.replace("http://example.org/", ":").splitlines()[1:]]

    def concluded(self, shapes, data, query, *options):
        rows = self.weir("--shapes", self.write("s.ttl", shapes, SH), "--background", self.write("d.trig", data), *options, "-q", self.write("q.rq", query))
        return sorted(rows.replace("http://example.org/", ":").split()[1:])

    def test_data_that_conforms_gets_no_word(self):
        self.assertEqual(self.validate(PUMP, ":p a :Pump .\n:p :serial 1 .", status=0), [])
        self.assertEqual(self.errors, "")
        self.assertIn("conforms> true", self.weir("validate", "--shapes=s.ttl", "-i", "d.trig"))

    def test_validate_keeps_events_and_takes_its_options_in_any_order(self):
        self.write("s.ttl", PUMP, SH)
        report = self.weir("validate", "--input-events", self.write("d.trig", ":e { :p a :Pump }"), "--shapes=s.ttl", "--construct-format=nt", status=1)
        self.assertIn("<urn:weir:graph> <http://example.org/e>", report)
        self.assertNotIn("expected", report)
        self.assertIn("does not conform: 1 result", self.errors)

    def test_an_ill_formed_shape_is_an_error_with_its_place(self):
        for fault, cause in [("sh:path :p ; sh:minCount 'one'", "sh:minCount must be an integer"),
                             ("sh:minCount 1", "needs sh:path"),
                             ("sh:path :p ; sh:datatype xsd:int, xsd:long", "more than one sh:datatype"),
                             ("sh:path 'p'", "a path is an IRI"),
                             ("sh:path (:p)", "at least two members"),
                             ("sh:path :p ; sh:pattern '('", ""),
                             ("sh:path :p ; sh:in :notAList", "must be a list"),
                             ("sh:path :p ; sh:nodeKind sh:Iri", "sh:nodeKind must be"),
                             ("sh:path :p ; sh:not :S", "refers back to itself through sh:not"),
                             ("sh:path :p ; sh:sparql [ sh:select 'SELECT $this { $this nope:p 1 }' ]", "in line 1 of its query"),
                             ("sh:path :p ; sh:sparql [ sh:select 'SELECT $this { FILTER (RAND() < 1) }' ]", "RAND")]:
            with self.subTest(fault):
                self.validate(f":S sh:targetClass :Pump ;\n  sh:property\n  [ {fault} ] .", ":p a :Pump .")
                self.assertRegex(self.errors, r"^s\.ttl:4:\d+: the shape :S\S* is ill-formed: ")
                self.assertIn(cause, self.errors)

    def test_likely_causes_of_an_empty_report_are_warned_of(self):
        for shapes, warning in [(":S sh:targetClass :Pump ; sh:property [ sh:path :serial ; sh:mincount 1 ] .", "knows no sh:mincount"),
                                (":S sh:targetClass :Pump ; sh:node :Elsewhere .", "says anything about :Elsewhere"),
                                (PUMP.replace(":Pump", ":Pomp"), "no node of the data has been the target"),
                                (":S a sh:NodeShape ; sh:class :C .", "no shape has a target"),
                                (":S sh:targetClass :Pump ; sh:nodeKind sh:IRI . :T a sh:NodeShape ; sh:class 1 .", "shape :T is ill-formed")]:
            with self.subTest(warning):
                self.validate(shapes, ":p a :Pump .", status=0)
                self.assertRegex(self.errors, f"^s.ttl.*: warning: .*{warning}")
        self.weir("-r", self.write("r.rq", WATCH), "-i", "d.trig")
        self.assertIn("load some with --shapes", self.errors)

    def test_files_in_any_format_make_one_shapes_graph(self):
        shape = {"@id": "http://example.org/T", "http://www.w3.org/ns/shacl#nodeKind": {"@id": "http://www.w3.org/ns/shacl#Literal"}}
        self.write("more.jsonld", json.dumps(shape), "")
        self.assertEqual(self.validate(":S sh:targetClass :Pump ; sh:node :T .", ":p a :Pump .", "--shapes=more.jsonld"), [":p,,:p"])

    def test_a_recursive_shape_fails_only_for_a_finite_reason(self):
        shapes = ":P sh:targetNode :a, :x ; sh:property [ sh:path :name ; sh:minCount 1 ], [ sh:path :knows ; sh:node :P ] ."
        data = ":a :name 1 ; :knows :b . :b :name 2 ; :knows :a . :x :name 3 ; :knows :y . :y :name 4 ; :knows :x, :z ."
        self.assertEqual(self.validate(shapes, data), [":x,:knows,:y"])
        chain = ":L sh:targetNode :a ; sh:path :next ; sh:nodeKind sh:IRI ; sh:property :L ."
        self.assertEqual(self.validate(chain, ":a :next :b . :b :next :a, :c . :c :next 1 ."), [":c,:next,1"])

    def test_shapes_see_what_is_entailed(self):
        self.assertEqual(self.validate(PUMP, ":pressure rdfs:domain :Pump . :e { :p :pressure 1 }", "-E", "rdfs"), [":p,:serial,"])

    def test_only_validate_takes_now(self):
        shapes = ":S sh:targetSubjectsOf :due ; sh:sparql [ sh:select 'SELECT $this ?value { $this :due ?value FILTER (?value < NOW()) }' ] ."
        self.assertEqual(self.validate(shapes, ":a :due '2001-01-01T00:00:00Z'^^xsd:dateTime . :b :due '2999-01-01T00:00:00Z'^^xsd:dateTime ."),
                         [":a,,2001-01-01T00:00:00Z"])
        self.weir("--shapes=s.ttl", status=1)
        self.assertIn("urn:weir:clock", self.errors)
        clocked = shapes.replace("FILTER (?value < NOW())", "GRAPH <urn:weir:clock> { ?c <urn:weir:now> ?now } FILTER (?value < ?now)")
        rows = self.weir("--shapes", self.write("s.ttl", clocked, SH), "-r", self.write("r.rq", WATCH), "-i", "d.trig", "--advance-to=2002-01-01T00:00:00Z")
        self.assertEqual(rows.split(), ["node", "http://example.org/a"])

    def test_messages_take_the_values_of_a_solution(self):
        self.write("s.ttl", ":S sh:targetNode :a ; sh:sparql [ sh:message '{$this} has {?v} \"{?none}\"'@en ; sh:select 'SELECT $this ?v { $this :p ?v }' ] .", SH)
        report = self.weir("validate", "--shapes=s.ttl", "-i", self.write("d.ttl", ":a :p 5 ."), status=1)
        self.assertIn(r'"http://example.org/a has 5 \"{?none}\""@en', report)

    def test_why_explains_a_result(self):
        proof = self.weir("--shapes", self.write("s.ttl", PUMP, SH), "-i", self.write("d.ttl", ":p a :Pump ."), "--why=?r sh:focusNode :p weir:violations")
        self.assertIn("by :S/:serial/minCount", proof)
        self.assertIn(":p rdf:type :Pump  asserted", proof)

    def test_a_rule_s_conditions_see_only_earlier_rules(self):
        shapes = """:S sh:targetClass :Pump ;
          sh:rule [ sh:order 1 ; sh:subject sh:this ; sh:predicate :state ; sh:object [ sh:path (:model :usual) ] ] ,
                  [ sh:order %s ; sh:construct 'CONSTRUCT { $this :state "unknown" } { FILTER NOT EXISTS { $this :state ?any } }' ] ."""
        data = ":a a :Pump ; :state 'own' . :b a :Pump ; :model :m . :c a :Pump . :m :usual 'usual' ."
        query = "SELECT ?s ?o { ?s a :Pump ; :state ?o }"
        self.assertEqual(self.concluded(shapes % 2, data, query), [":a,own", ":b,usual", ":c,unknown"])
        self.assertEqual(self.concluded(shapes % 0, data, query), [":a,own", ":b,unknown", ":b,usual", ":c,unknown"])

    def test_a_conclusion_in_a_named_graph_does_not_support_itself_when_the_background_goes(self):
        shapes = ":S sh:targetSubjectsOf :t ; sh:rule [ sh:construct 'CONSTRUCT { $this :q ?v } { $this :q ?v FILTER NOT EXISTS { ?v :p ?x } }' ] ."
        deletion = self.write("u.ru", "DELETE DATA { :b :q 1 }")
        self.assertEqual(self.concluded(shapes, ":b :q 1 . :g { :b :t 1 }", "SELECT ?v { GRAPH :g { :b :q ?v } }", "-u", deletion), [])

    def test_node_expressions(self):
        data = ":a a :Pump ; :p 1, 2, :x ; :q 2, 3 ; :side 9 ."
        for expression, values in [("[ sh:union ([ sh:path :p ] [ sh:path :q ]) ]", ["1", "2", "3", ":x"]),
                                   ("[ sh:intersection ([ sh:path :p ] [ sh:path :q ]) ]", ["2"]),
                                   ("[ sh:nodes [ sh:path :p ] ; sh:filterShape [ sh:nodeKind sh:IRI ] ]", [":x"]),
                                   ("[ <urn:weir:greatest> ([ sh:path :side ] 4) ]", ["9"])]:
            shapes = f":S sh:targetClass :Pump ; sh:rule [ sh:subject sh:this ; sh:predicate :out ; sh:object {expression} ] ."
            self.assertEqual(self.concluded(shapes, data, "SELECT ?o { :a :out ?o }"), values)

    def test_the_blank_nodes_of_a_rule_go_with_their_premises(self):
        shapes = ":S sh:targetClass :Pump ; sh:rule [ sh:construct 'CONSTRUCT { $this :part [ :id ?id ] } { BIND (STRUUID() AS ?id) }' ] ."
        count = "SELECT (COUNT(DISTINCT ?part) AS ?n) (COUNT(DISTINCT ?id) AS ?m) { ?s :part ?part . ?part :id ?id }"
        self.assertEqual(self.concluded(shapes, ":a a :Pump . :b a :Pump .", count), ["2,2"])
        self.assertEqual(self.concluded(shapes, ":a a :Pump . :b a :Pump .", count, "-u", self.write("u.ru", "DELETE DATA { :a a :Pump }")), ["1,1"])

    def test_a_rejected_unit_moves_no_clock_and_a_warning_is_no_violation(self):
        self.write("s.ttl", PUMP + " :W sh:targetClass :Pump ; sh:severity sh:Warning ; sh:nodeKind sh:Literal .", SH)
        self.write("e.trig", ":e1 { :a a :Pump ; sosa:resultTime 100 }\n:e2 { :b a :Pump ; :serial 1 ; sosa:resultTime 2 }")
        rows = self.weir("--shapes=s.ttl", "--on-violation=reject", "--on-error=skip", "--result-time", "--patch-output=p.rdfp",
                         "-r", self.write("r.rq", "SELECT ?p { GRAPH ?g { ?p a :Pump } }"), "--input-events=e.trig", status=1)
        self.assertEqual(rows.split(), ["time,p", "2,http://example.org/b"])
        self.assertRegex(self.errors, r"^e.trig:2:1: .*\n +:a :serial: expected at least 1 value\nweir: 1 malformed unit was skipped\n$")
        self.assertNotIn("/a>", self.read("p.rdfp"))

    def rejected(self, shapes, data, *options):
        """The lines of the units that are rejected."""
        arguments = ["--on-violation=reject", "--on-error=skip", "--result-time", *options, "--shapes", self.write("s.ttl", shapes, SH)]
        errors = self.start(*arguments, "-i", self.write("d.ttl", "\n" + data, PREFIX.rstrip())).communicate()[1].decode()
        return [int(line.split(":")[1]) for line in errors.splitlines() if "this unit violates" in line]

    def test_held_units_count_in_a_verdict(self):
        shapes = ":S sh:targetSubjectsOf :v ; sh:property [ sh:path :v ; sh:maxCount 1 ; sh:class :C ] ."
        units = [":c a :C ; sosa:resultTime 1", ":d a :C ; sosa:resultTime 100", ":e :v :d ; sosa:resultTime 101", ":e :v :c ; sosa:resultTime 102"]
        for options in [], ["--lateness=5s"], ["--hold-jump=10s"]:
            self.assertEqual(self.rejected(shapes, " .\n".join(units) + " .", *options), [5], options)

    def test_a_unit_is_judged_at_its_own_time(self):
        shapes = ':S sh:targetSubjectsOf :at ; sh:sparql [ sh:select """SELECT $this { $this :at ?t GRAPH <urn:weir:clock> { ?c ?p ?now } FILTER (?t > ?now) }""" ] .'
        units = ":a :at 2 ; sosa:resultTime 1 .\n:b :at 5 ; sosa:resultTime 5 .\n:c :at 9 ; sosa:resultTime 9 .\n:d :at 20 ; sosa:resultTime 10 ."
        self.assertEqual(self.rejected(shapes, units), [2, 5])

    def test_options_that_would_leave_the_shapes_idle_are_pointed_out(self):
        shapes, data = "--shapes=" + self.write("s.ttl", PUMP, SH), self.write("d.ttl", ":p a :Pump .")
        self.weir("--on-violation=reject", "-i", data, shapes, status=2)
        self.assertIn("put --shapes before the inputs", self.errors)
        self.weir("--only-rules=watch", shapes, "-r", self.write("watch.rq", WATCH), "-i", data)
        self.assertIn("--only-rules leaves out all these shapes", self.errors)

    def test_a_condition_that_cannot_see_entailments_is_warned_of(self):
        shapes = (":R sh:targetClass :C ; sh:rule [ sh:subject sh:this ; sh:predicate :k ; sh:object 1 ; sh:condition [ sh:class :E ] ] ,"
                  "[ sh:subject sh:this ; sh:predicate <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> ; sh:object :Z ; sh:order %d ] .")
        for order, expected in (0, []), (-1, [":a"]):
            self.assertEqual(self.concluded(shapes % order, ":a a :C ; :q 5 . :q rdfs:domain :E .", "SELECT ?s { ?s :k 1 }", "-E", "rhodf"), expected)
            self.assertEqual("do not see what -E entails" in self.errors, not expected)

    def test_why_shows_the_values_that_were_counted(self):
        shapes = self.write("s.ttl", ":S sh:targetNode :e ; sh:property [ sh:path :v ; sh:maxCount 1 ] .", SH)
        proof = self.weir("--shapes", shapes, "-i", self.write("d.ttl", ":e :v 1, 2 ."), "--why=?r sh:focusNode :e weir:violations")
        for value in 1, 2:
            self.assertIn(f":e :v {value}", proof)

    def test_a_server_loads_replaces_and_keeps_shapes(self):
        def nodes():
            return [row.split(",")[0][-1] for row in server.call("GET", "/violations?table", Accept="text/csv").splitlines()[1:]]
        server = self.serve("--state=state", "--changes")
        server.put("watch", WATCH)
        server.post(":a a :Pump . :b a :Valve .")
        self.assertRegex(server.call("PUT", "/shapes/plant", SH + ":S sh:targetClass 1 ; sh:class :C .", 400), "^plant:2:")
        server.call("PUT", "/shapes/plant", SH + PUMP, 201)
        wider = SH + PUMP + " :S sh:targetClass :Valve ."
        server.call("PUT", "/shapes/plant", wider, 200, Content_Type="text/turtle")
        self.assertEqual((nodes(), server.count("watch")), (["a", "b"], 2))
        for end in "kill", "stop":
            getattr(server, end)()
            server = self.serve("--state=state", "--changes")
            self.assertEqual((nodes(), server.count("watch"), server.call("GET", "/shapes/plant")), (["a", "b"], 2, wider))
        self.assertEqual([file["name"] for file in json.loads(server.call("GET", "/shapes"))], ["plant"])
        self.assertEqual([file["name"] for file in json.loads(server.call("GET", "/rules"))], ["watch"])
        self.assertIn("ValidationReport", server.call("GET", "/violations", Accept="text/turtle"))
        server.call("DELETE", "/shapes/plant", status=204)
        self.assertEqual((nodes(), server.count("watch")), ([], 4))
        server.call("GET", "/shapes/plant", status=404)

    def test_a_server_rejects_a_whole_post_and_says_why(self):
        server = self.serve("--state=state", "--shapes", self.write("s.ttl", PUMP, SH))
        server.post(":old a :Pump .")
        server.kill()
        server = self.serve("--state=state", "--on-violation=reject")
        reply = server.post(":a :serial 1 .\n:a a :Pump .\n:b a :Pump .", 400)
        self.assertRegex(reply, r"^events:4:1: .*\n +:b :serial: expected at least 1 value")
        self.assertEqual(server.query("SELECT ?s { ?s ?p ?o }"), [":old"])
        server.post(":a :serial 1 .\n:a a :Pump .")
        patch = "D <http://example.org/a> <http://example.org/serial> 1 .\n"
        server.call("POST", "/events", patch, 400, Content_Type="application/rdf-patch")
        self.assertEqual(server.query("SELECT ?o { :a :serial ?o }"), ["1"])


if __name__ == "__main__":
    unittest.main()
