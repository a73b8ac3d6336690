"""Pipes, signals and threads."""
import json
import os
import select
import signal
import time
import unittest

from support import PREFIX, ROOT, ProgramTest

THREADS = ["--threads=1", "--threads=2"]


class Streams(ProgramTest):
    def read_until(self, process, wanted):
        """The input stays open, so this only returns if nothing is held back."""
        text = b""
        while wanted.encode() not in text:
            self.assertTrue(select.select([process.stdout], [], [], 60)[0], f"no {wanted} after {text}")
            text += (more := os.read(process.stdout.fileno(), 65536))
            self.assertTrue(more)
        return text

    def test_a_block_s_results_appear_at_its_last_byte(self):
        self.write("r.rq", "SELECT ?o { GRAPH ?g { ?s :p ?o } }")
        for threads in THREADS:
            process = self.start(threads, "-r", "r.rq", "--input-events=-")
            process.stdin.write(PREFIX.encode())
            for word in ("first", "second"):
                process.stdin.write(f":g {{ :a :p '{word}' }}".encode())
                self.read_until(process, word)

    def test_a_file_beside_many_terms_gives_its_units_and_errors_in_turn(self):
        """Then it is read an event ahead, which a pipe never is."""
        self.write("many.ttl", "".join(f":s{n} :limit {n} . " for n in range(6000)))
        self.write("r.rq", "SELECT ?v { GRAPH ?g { ?s :p ?v } ?s :limit ?v }")
        blocks = [f":g{n} {{ :s{n} :p {n}{' , 0' * (40 if n == 2 else 0)} }}" for n in range(1, 7)]
        self.write("e.trig", "\n".join([*blocks[:3], ":bad { :s1 :p }", ":worse { , }", *blocks[3:], ":cut { :s1 :p 1"]))
        for threads in THREADS:
            arguments = [threads, "--background=many.ttl", "-r", "r.rq"]
            self.assertEqual(self.weir(*arguments, "--input-events=e.trig", status=1).split(), ["v", "1", "2", "3"])
            skipping = [*arguments, "--on-error=skip"]
            self.assertEqual(self.weir(*skipping, "--input-events=e.trig", status=1).split(), ["v", *"123456"])
            errors = self.errors
            self.weir(*skipping, "--input-events=-", given=self.read("e.trig").encode(), status=1)
            self.assertEqual(errors, self.errors.replace("<stdin>", "e.trig"))

    def test_standard_input_is_not_held_back_beside_many_terms(self):
        self.write("many.ttl", "".join(f":s{n} :limit {n} . " for n in range(6000)))
        self.write("r.rq", "SELECT ?o { GRAPH ?g { ?s :p ?o } }")
        self.write("-", "")
        process = self.start("--background=many.ttl", "-r", "r.rq", "--input-events=-")
        process.stdin.write(f"{PREFIX} :g {{ :a :p 'first' }}".encode())
        self.read_until(process, "first")

    def test_a_document_beside_many_terms_keeps_its_place(self):
        self.write("many.ttl", "".join(f":s{n} :limit {n} . " for n in range(6000)))
        self.write("shapes.ttl", "PREFIX sh: <http://www.w3.org/ns/shacl#> :S sh:targetSubjectsOf :p ; sh:class :C .")
        self.write("d.ttl", "\n:a :p 1 .")
        for threads in THREADS:
            self.weir(threads, "--shapes=shapes.ttl", "--on-violation=reject", "--background=many.ttl", "--input-document=d.ttl",
                      status=1)
            self.assertRegex(self.errors, r"d\.ttl:\d+:1: ")

    def test_a_signal_leaves_well_formed_output(self):
        self.write("r.rq", "SELECT ?o { ?s :p ?o }")
        for threads, number in zip(THREADS, (signal.SIGINT, signal.SIGTERM)):
            process = self.start(threads, "-r", "r.rq", "-i", "-", "--select-format=json")
            process.stdin.write(f"{PREFIX} :a :p 'done' . :a :p 'half".encode())
            text = self.read_until(process, "done")
            process.send_signal(number)
            self.assertEqual(len(json.loads(text + process.stdout.read())["results"]["bindings"]), 1)
            self.assertEqual(process.wait(), -number)

    def test_a_full_disk_and_a_closed_pipe_are_errors(self):
        self.write("r.rq", "SELECT * { ?s ?p ?o }")
        for threads, count in [(THREADS[0], 1), (THREADS[0], 9000), (THREADS[1], 9000)]:
            self.write("d.ttl", "".join(f":a :p {n} .\n" for n in range(count)))
            self.weir(threads, "-r", "r.rq", "-i", "d.ttl", "--select-output=/dev/full", status=1)
            self.assertIn("No space left", self.errors)
            reader, writer = os.pipe()
            os.close(reader)
            self.weir(threads, "-r", "r.rq", "-i", "d.ttl", stdout=writer, status=1)
            os.close(writer)
            self.assertIn("Broken pipe", self.errors)

    def test_the_wall_clock_reports_an_absence_on_a_silent_stream(self):
        self.write("r.rq", "SELECT ?x { WINDOW { EVENT ?a { ?e :starts ?x } SEQ NOT EVENT ?b { ?f :ends ?x } } ('PT0.3S'^^xsd:duration, sliding) }")
        for threads in THREADS:
            process = self.start(threads, "--clock=wall", "-r", "r.rq", "--input-events=-")
            self.read_until(process, "x")
            process.stdin.write(f"{PREFIX} :g {{ :e :starts 'overdue' ; sosa:resultTime {time.time():.3f} }}".encode())
            self.read_until(process, "overdue")

    def test_threads_never_change_the_output(self):
        self.write("r.rq", "SELECT * { GRAPH ?g { ?s ?p ?o } } ; CONSTRUCT { [] :about ?o } WHERE { GRAPH ?g { ?s :p ?o } }")
        self.write("d.trig", "".join(f":g{n} {{ [] :p {n} ; {'oops' if n % 997 == 0 else ''}:q 'x{n}' }}\n" for n in range(12000)))
        runs = [(self.weir(threads, "--on-error=skip", "-r", "r.rq", "--input-events=d.trig", status=1), self.errors) for threads in THREADS]
        self.assertTrue(runs[0] == runs[1])
        self.write("d.ttl", "".join(f":s{n} <http://swat.cse.lehigh.edu/onto/univ-bench.owl#teachingAssistantOf> :c{n % 700} ;"
                                    f"<http://swat.cse.lehigh.edu/onto/univ-bench.owl#takesCourse> :c{n % 900} .\n" for n in range(6000)))
        self.write("r.rq", "SELECT * { ?s a ?c }")
        runs = [self.weir(threads, "-E", "owl2rl", "--background", ROOT / "examples/lubm/ontology.ttl", "-r", "r.rq", "--input-document=d.ttl")
                for threads in THREADS]
        self.assertTrue(runs[0] == runs[1] and "Student" in runs[0])


if __name__ == "__main__":
    unittest.main()
