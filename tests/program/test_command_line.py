import csv
import gzip
import io
import json
import lzma
import pathlib
import subprocess
import unittest
from xml.etree import ElementTree

from support import PREFIX, WEIR, ProgramTest


class CommandLine(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("r.rq", "SELECT ?o { ?s :p ?o }")
        self.write("d.ttl", ":a :p 1 . :a :p 2 .")

    def test_the_whole_line_is_checked_before_anything_runs(self):
        self.write("out.csv", "kept", prefix="")
        for arguments, status, message in [
                (["--rdf-operations=add:exeute"], 2, "not an operation"), (["--system=ls"], 2, "--system"), (["d.ttl"], 2, "no option"),
                (["--ttl"], 2, "takes a value"), (["--compat=instans"], 2, "before any file"), (["-E", "owl"], 2, "owl2rl"),
                (["--skip-rules=nope", "-E", "rdfs"], 2, "nope"), (["-i", "r.rq"], 2, "format"), (["--dump=d.ttl"], 2, "overwrite"),
                (["--why=:a :p"], 2, "--why"), (["-r", self.write("w.rq", "ASK { WINDOW :w {} }")], 1, "not declared"),
                (["--select-output-append=out.json"], 2, "appended"),
                (["-i", "missing.ttl"], 1, "missing.ttl"), (["-r", "d.ttl"], 1, "d.ttl:2:1:")]:
            with self.subTest(arguments):
                self.weir("--select-output=out.csv", "-r", "r.rq", "-i", "d.ttl", *arguments, status=status)
                self.assertIn(message, self.errors)
                self.assertEqual(self.read("out.csv"), "kept")

    def test_compressed_inputs_and_upper_case_suffixes(self):
        first, second = (PREFIX + ":a :p 1 .\n").encode(), b":a :p 2 .\n"

        def zstd(data):
            return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout

        for name, pack in [("D.TTL.GZ", gzip.compress), ("d.n3.xz", lzma.compress), ("d.trig.zst", zstd)]:
            data = pack(first) + pack(second)
            (self.folder / name).write_bytes(data)
            self.assertEqual(self.weir("-r", "r.rq", "-i", name), "o\r\n1\r\n2\r\n")
            self.assertEqual(self.weir("-r", "r.rq", "-i", "-", given=data), "o\r\n1\r\n2\r\n")
            self.weir("-r", "r.rq", "-i", "-", given=data[:-3], status=1)
            self.assertIn("cut off", self.errors)

    def test_each_result_format_keeps_text_as_text(self):
        texts = ["=1+1", 'a,"b"\r\n\tc', "<i>&amp;", "-x", "é😀"]
        self.write("d.ttl", "".join(f":a :p {json.dumps(text, ensure_ascii=False)} .\n" for text in texts) + ":a :p -5 .")

        def output(name):
            return self.weir("-r", "r.rq", "-i", "d.ttl", f"--select-format={name}")

        def cells(text):
            return [row[0] for row in csv.reader(io.StringIO(text, newline=""))]

        self.assertEqual(cells(output("csv")), ["o", *texts, "-5"])
        self.assertEqual(cells(output("excel")), ["\ufeffo", "'=1+1", texts[1], texts[2], "'-x", texts[4], "-5"])
        self.assertEqual([row["o"]["value"] for row in json.loads(output("json"))["results"]["bindings"]], [*texts, "-5"])
        self.assertEqual([json.loads(line)["o"]["value"] for line in output("jsonl").splitlines()], [*texts, "-5"])
        self.assertEqual([node.text for node in ElementTree.fromstring(output("xml")).iterfind(".//{*}literal")], [*texts, "-5"])
        self.assertEqual(len(output("tsv").splitlines()), 7)
        self.assertEqual(len(output("table").splitlines()), 8)

    def test_rules_share_a_header_or_get_a_file_each(self):
        self.write("two.rq", "# @name ../up\nSELECT ?s ?rule { ?s :p 1 } ;\n# @name none\nSELECT ?o { ?s :q ?o }")
        self.assertEqual(self.weir("-r", "two.rq", "-i", "d.ttl"), "_rule,s,rule,o\r\n../up,http://example.org/a,,\r\n")
        self.weir("-r", "two.rq", "-i", "d.ttl", "-q", "r.rq", "--select-output={rule}.tsv")
        self.assertEqual([self.read(name) for name in ("%2E.%2Fup.tsv", "none.tsv", "r.tsv")],
                         ["?s\t?rule\n<http://example.org/a>\t\n", "?o\n", "?o\n1\n2\n"])

    def test_appending_writes_one_header(self):
        for _ in range(2):
            self.weir("-r", "r.rq", "-i", "d.ttl", "--select-output-append=out.csv")
        self.assertEqual(self.read("out.csv"), "o\r\n1\r\n2\r\n1\r\n2\r\n")

    def test_ask(self):
        self.write("ask.rq", "ASK { ?s :p 2 }")
        self.assertEqual(self.weir("-q", "ask.rq"), "false\n")
        self.weir("-r", "ask.rq", "-i", "d.ttl", "--ask-output-srx=out")
        self.assertEqual(ElementTree.fromstring(self.read("out")).find("{*}boolean").text, "true")

    def test_options_from_a_file_and_inputs_that_take_turns(self):
        self.write("e.ttl", ":b :p 3 . :b :p 4 .")
        self.write("options", "\ufeff# INSTANS style\r\n\r\nrules=r.rq\r\nnoexecute\r\ninput d.ttl\r\ninput=e.ttl\r\nexecute\r\n"
                   "select-output-csv=out\r\ntime=times\r\nname=mine", prefix="")
        self.weir("-d", self.folder, "-f", "options")
        self.assertEqual(self.read("out").split(), ["o", "1", "3", "2", "4"])
        self.assertEqual(self.weir("-f", self.write("old", "# CR\rrules=r.rq\r", prefix="")), "o\r\n")
        self.assertRegex(self.read("times"), r"mine at [\d.]+ s: Done\n$")

    def test_instans_compatibility(self):
        self.write("old.rq", "BASE <http://example.org/>\nCONSTRUCT { GRAPH ?g { ?s <q> ?n } }\n"
                   "WHERE { ?s <p> true BIND (IRI('Out-1') AS ?g) BIND (xsd:string(?g) AS ?n) }", prefix="")
        self.write("d.ttl", ":a :p TRUE .")
        self.assertEqual(self.weir("--compat=instans", "-r", "old.rq", "-i", "d.ttl", "--construct-format=nq"),
                         '<http://example.org/a> <http://example.org/q> "Out-1" <http://example.org/Out-1> .\n')

    def test_one_weir_reads_another_s_events_whole(self):
        self.write("make.rq", "CONSTRUCT { GRAPH :g { ?s :q ?o } GRAPH :h { ?s :r 0 } } WHERE { ?s :p ?o }")
        self.write("count.rq", "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g")
        made = self.weir("-r", "make.rq", "--input-document=d.ttl")
        self.assertEqual(self.weir("-r", "count.rq", "--input-events=-", given=made.encode()).split(),
                         ["g,n", "http://example.org/g,2", "http://example.org/h,1"])

    def test_graph_dump_and_late_output(self):
        self.write("e.ttl", ":a sosa:resultTime 5 . :b sosa:resultTime 4 .")
        self.weir("-g", "urn:g", "-i", "e.ttl", "--late-output=late.nq", "--dump=all.nq")
        self.assertRegex(self.read("late.nq"), r"^<http://example.org/b> .* <urn:g> \.\n$")
        self.assertEqual(self.read("all.nq").count("<urn:g>"), 2)

    def test_rule_libraries(self):
        self.write("e.trig", ":in- a <urn:weir:NewestOnly> . :out- a <urn:weir:Consumed> .\n" + "".join(
            f":{name} {{ [] :v 1 ; sosa:resultTime {time} ; :w 2 }}\n" for name, time in [("in-1", 1), ("out-1", 1), ("other", 1), ("in-3", 3), ("in-2", 2)]))
        self.write("q.rq", "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g ORDER BY ?g")
        self.assertEqual(self.weir("-r", "keep-newest", "-r", "consume", "-i", "e.trig", "-q", "q.rq").split(),
                         ["g,n", "http://example.org/in-3,3", "http://example.org/other,3"])
        self.assertIn("pdstar", self.weir("entailment"))
        self.write("mine.rq", self.weir("entailment", "rhodf"), prefix="")
        self.weir("check", "-E", "mine.rq")

    def test_check_runs_nothing(self):
        self.assertEqual(self.weir("check", "-r", "r.rq", "-i", "d.ttl") + self.errors, "")
        self.weir("check", "-i", self.write("bad.nt", "<a:s> <a:p> 1 .", prefix=""), status=1)
        self.assertIn("bad.nt:1:13:", self.errors)

    def test_running_out_of_memory_names_the_flag(self):
        if b"__asan_init" in pathlib.Path(WEIR).read_bytes():
            self.skipTest("a sanitizer has its own allocator")
        self.write("d.ttl", "".join(f":a :p {n} .\n" for n in range(1000)))
        self.write("q.rq", "SELECT DISTINCT * { ?s :p ?a , ?b , ?c }")
        self.weir("--max-memory=100M", "-i", "d.ttl", "-q", "q.rq", status=1)
        self.assertIn("--max-memory", self.errors)


if __name__ == "__main__":
    unittest.main()
