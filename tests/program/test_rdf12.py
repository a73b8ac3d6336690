"""Triple terms beyond the W3C suites, RDF Patch, and RDF Messages."""
import json
import unittest

from serving import ServerTest, until

ALL = "SELECT ?s ?p ?o ?g { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } } ORDER BY ?g ?s ?p ?o"
DATA = ":a :p <<( :s :q <<( :t :q 'x\\n\"'@ar--rtl )>> )>> . :g { :b :p 'y'@en--ltr }"


class TripleTerms(ServerTest):
    def test_each_graph_format_reads_back_what_it_wrote(self):
        self.write("d.trig", DATA)
        self.weir("-i", "d.trig", "--dump=a.trig", "--dump=a.nq", "--patch-output=a.rdfp")
        answers = {self.weir("-i", name, "-q", self.write("q.rq", ALL), "--select-format=tsv") for name in ("d.trig", "a.trig", "a.nq", "a.rdfp")}
        self.assertEqual(len(answers), 1)
        self.assertIn('"x\\n\\""@ar--rtl )>> )>>', answers.pop())

    def test_json_ld_refuses_a_triple_term_and_keeps_a_direction(self):
        self.weir("-i", self.write("d.trig", DATA), "--dump=a.jsonld", status=1)
        self.assertIn("JSON-LD 1.1 cannot hold the triple term <<( ", self.errors)
        self.assertIn('"@direction":"ltr"', self.weir("-i", self.write("d.ttl", ":b :p 'y'@en--ltr ."), "--dump=-", "--construct-format=jsonld"))

    def test_nesting_is_limited_when_read_and_when_computed(self):
        self.weir("--max-nesting=1", "-i", self.write("d.trig", DATA), status=1)
        self.assertIn("--max-nesting", self.errors)
        self.weir("-r", self.write("r.rq", "# @maintained\nINSERT { ?s :p <<( ?s :p ?o )>> } WHERE { ?s :p ?o }"), "-i", "d.trig", status=1)
        self.assertIn("--max-nesting", self.errors)

    def test_only_a_declared_version_changes_an_old_meaning(self):
        for version, expected in ("", "true"), ('VERSION "1.2"', "false"):
            self.assertEqual(self.weir("-q", self.write("q.rq", version + " ASK { FILTER ('a'@en) }")).strip(), expected)

    def test_windows_patterns_and_shards_match_inside_triple_terms(self):
        self.write("e.trig", "".join(f":in{n} {{ :s{n % 2} :v {n} {{| :by :s{n % 2} ; sosa:resultTime {n} |}} }}\n" for n in range(1, 6)))
        pattern = "SELECT ?a ?b { WINDOW { EVENT { << ?s :v ?a >> :by ?s } NEXT EVENT { << ?s :v ?b >> :by ?s } } ('PT1M'^^xsd:duration, sliding) }"
        for options in [], ["--shards=2", "--partition-by=:by"]:
            rows = self.weir("-r", self.write("r.rq", pattern), *options, "--input-events=e.trig")
            self.assertEqual(rows.split(), ["a,b", "1,3", "2,4", "3,5"])
        window = "SELECT (SUM(?v) AS ?sum) FROM NAMED WINDOW :w ON :in [ELEMENTS 2 STEP 2] { WINDOW :w { ?s :v ?v {| :by ?s |} } }"
        self.assertEqual(self.weir("-r", self.write("r.rq", window), "--input-events=e.trig").split(), ["sum", "3", "7"])

    def test_a_template_says_when_it_cannot_make_a_triple_term(self):
        self.weir("-r", self.write("r.rq", "CONSTRUCT { :x :y <<( ?o :p ?s )>> } { ?s :p ?o }"), "-i", self.write("d.ttl", ":a :p 1 ."))
        self.assertIn("the template leaves out a quad whose subject is 1", self.errors)

    def test_why_not_shows_a_reified_triple_as_it_is_written(self):
        answer = self.weir("-r", self.write("n.rq", "SELECT * { << ?s :p 2 >> :c ?c }"), "-i", self.write("d.ttl", "<< :a :p 1 >> :c 1 ."), "--why-not=n")
        self.assertIn(" 0  << ?s :p 2 >>\n", answer)

    def test_a_proof_has_triple_terms(self):
        self.write("r.rq", "# @name wrap @maintained\nINSERT { :x :says <<( ?s :v ?o )>> } WHERE { ?s :v ?o }")
        proof = self.weir("-r", "r.rq", "-i", self.write("d.ttl", ":a :v 1 ."), "--why=:x :says <<( :a :v 1 )>>")
        self.assertEqual(proof, ":x :says <<( :a :v 1 )>>  by wrap\n  :a :v 1  asserted\n")

    def test_a_server_keeps_them_and_gives_them_in_results(self):
        server = self.serve("--state=state")
        server.put("all", "SELECT ?o { :a :p ?o }")
        server.post(DATA)
        before = server.query(ALL)
        self.assertEqual(server.results("all")[0]["bindings"]["o"]["value"]["object"]["value"]["object"]["its:dir"], "rtl")
        for end in "kill", "stop":
            getattr(server, end)()
            server = self.serve("--state=state")
            self.assertEqual(server.query(ALL), before)


class Patches(ServerTest):
    def changes(self, patch, *options, status=0):
        self.write("r.rq", "SELECT ?o { <urn:s> <urn:p> ?o }")
        return self.weir("--changes", "-r", "r.rq", *options, "-i", self.write("p.rdfp", patch.replace("%", "<urn:s> <urn:p>"), ""), status=status).split()[1:]

    def test_the_last_row_about_a_quad_decides(self):
        self.assertEqual(self.changes("A % 1 .\nTX .\nD % 1 .\nA % 1 .\nA % 2 .\nD % 2 .\nA % 3\nTC .\n"), ["+,1", "+,3"])

    def test_headers_prefixes_and_jena_s_terms(self):
        patch = 'H id <uuid:1> .\r\nTB .\r\nPA "x" <urn:x> .\r\nA % <_:a:b> <urn:x-arq:DefaultGraphNode> . # why\r\nA % true .\r\nTC .\r\nD % <_:a:b> .\r\n'
        self.assertEqual([row[:4] for row in self.changes(patch)], ["+,_:", "+,tr", "-,_:"])

    def test_a_broken_transaction_has_no_effect(self):
        for broken, line in ("TX .\nA % 1 .\nA % x:y .\nA % 1 .\nTC .\n", 3), ("TX .\nA % 1 .\n", 3), ("TC .\n", 1), ("Q % 1 .\n", 1):
            self.assertEqual(self.changes(broken + "TX .\nA % 2 .\nTC .\n", "--on-error=skip", status=1), ["+,2"])
            self.assertRegex(self.errors, f"^p.rdfp:{line}:")
        self.assertEqual(self.changes("TX .\nA % 1 .\n", status=1), [])
        self.assertIn("ends inside a transaction", self.errors)

    def test_a_file_mirrors_conclusions_expiry_and_blank_nodes(self):
        self.write("e.trig", ":A rdfs:subClassOf :B .\n" + "".join(f":e{n} {{ [] a :A ; sosa:resultTime {n} }}\n" for n in range(9)))
        self.weir("-E", "rhodf", "--ttl=3s", "-i", "e.trig", "--patch-output=log.rdfp", "--dump=a.nq")
        self.weir("-i", "log.rdfp", "--dump=b.nq")
        self.assertEqual(sorted(self.read("b.nq").replace("_:p_", "_:").splitlines()), sorted(self.read("a.nq").splitlines()))
        self.assertIn("\nD <_:", self.read("log.rdfp"))

    def test_one_server_mirrors_another_across_restarts(self):
        mirror = self.serve("--state=mirror")
        options = ["--state=source", f"--patch-output={mirror.url}/events"]
        source = self.serve(*options)
        source.put("double", "# @maintained\nINSERT { ?s :twice ?w } WHERE { ?s :v ?v BIND (2 * ?v AS ?w) }")
        source.post(DATA + " :a :v 1 . :b :v 2 .")
        source.kill()
        source = self.serve(*options)
        source.update("DELETE DATA { :a :v 1 }")
        source.update("INSERT DATA { :c :v 3 } ; CREATE GRAPH :g", 422)
        until(lambda: mirror.query(ALL) == source.query(ALL), "the mirror")
        self.assertEqual(mirror.query("SELECT ?w { ?s :twice ?w }"), ["4"])
        mirror.kill()
        self.assertEqual(self.serve("--state=mirror").query(ALL), source.query(ALL))

    def test_a_graph_is_not_written_under_a_patch_s_suffix(self):
        for option in "--dump=a.rdfp", "--construct-output=a.rdfp":
            self.weir("-i", self.write("d.ttl", ":a :p 1 ."), option, status=2)
            self.assertIn("only --patch-output writes RDF Patch", self.errors)

    def test_a_row_that_is_cut_off_has_no_effect(self):
        self.assertEqual(self.weir("--on-error=skip", "--input-rdfp=-", "--dump=a.nq", given=b"A <urn:s> <urn:p> 12", status=1) + self.read("a.nq"), "")
        self.assertIn("the input ends inside a row", self.errors)

    def test_the_blank_nodes_of_two_senders_stay_apart(self):
        mirror = self.serve()
        for value in 1, 2:
            self.weir("-i", self.write("d.ttl", f":s :v {value} {{| :by {value} |}} ."), f"--patch-output={mirror.url}/events")
        self.assertEqual(len(mirror.query("SELECT * { << :s :v ?v >> :by ?by }")), 2)

    def test_where_a_graph_is_needed_a_patch_is_refused(self):
        server = self.serve()
        server.call("PUT", "/data?default", "A <urn:s> <urn:p> 1 .", 415, Content_Type="application/rdf-patch")
        reply = server.call("POST", "/events", "A <urn:s> <urn:p> 1 .\nA <urn:s> <urn:p> 2 .", Content_Type="application/rdf-patch")
        self.assertEqual((json.loads(reply)["units"], server.call("GET", "/events")), (2, ""))


class Messages(ServerTest):
    def counts(self, name, text, option="--input-events", status=0):
        self.write("r.rq", "SELECT (COUNT(*) AS ?n) { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } } HAVING (COUNT(*) > 0)")
        return self.weir("-r", "r.rq", "--on-error=skip", option, self.write(name, text.replace("%", "<urn:s> <urn:p>"), ""), status=status).split()[1:]

    def test_a_message_is_a_unit_in_each_format(self):
        self.assertEqual(self.counts("m.nq", 'VERSION "1.2-messages"\n% "a" .\n% "b" <urn:g> .\nMESSAGE\nMESSAGE\n% "c" .\n'), ["2", "1"])
        self.assertEqual(self.counts("m.trig", '@version "1.1-messages" .\n% 1 . <urn:g> { % 2 } % 3 . @message .\n% "MESSAGE" . message'), ["3", "1"])
        self.assertEqual(self.counts("m.ttl", "# @message\n% 1 .\n% 2 .\n# @message 2\n% 3 .\n", "--input-messages"), ["2", "1"])

    def test_without_the_declaration_a_comment_is_a_comment_and_a_delimiter_says_what_is_missing(self):
        self.assertEqual(self.counts("m.ttl", "% 1 .\n% 2 .\n# @message\n"), ["1", "1"])
        for name in "m.ttl", "m.nt":
            self.counts(name, '% "a" .\nMESSAGE\n', status=1)
            self.assertIn('VERSION "1.2-messages"', self.errors)

    def test_a_broken_message_is_skipped_whole(self):
        for broken in "% 1 .\n% oops .\n% 'a MESSAGE b' .", "% 1 .\n<urn:g> { % 2", "% 1 .\n% 'open":
            self.assertEqual(self.counts("m.trig", f'VERSION "1.2-messages"\n{broken}\nMESSAGE\n% 1, 2, 3 .', status=1), ["3"])

    def test_a_message_is_processed_when_its_delimiter_has_come(self):
        process = self.start("-r", self.write("r.rq", "SELECT ?o { ?s ?p ?o }"), "--input-messages=-")
        process.stdin.write(b"<urn:s> <urn:p> 1 .\nMESSAGE\n")
        self.assertEqual([process.stdout.readline().strip() for _ in range(2)], [b"o", b"1"])


if __name__ == "__main__":
    unittest.main()
