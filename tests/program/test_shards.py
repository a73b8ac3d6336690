"""--shards gives the results of one engine."""
import random
import signal
import subprocess
import unittest

from support import PREFIX, ProgramTest

KEY = "--partition-by=:by"
READING = "?r :by ?s ; :value ?v"
CLOCK = "GRAPH <urn:weir:clock> { <urn:weir:clock> <urn:weir:now> ?now }"
RULES = {
    "filter": f"SELECT ?r ?v ?room {{ GRAPH ?g {{ {READING} }} ?s :in ?room FILTER (?v > 6) }}",
    "terms": "SELECT ?r ?n (isBlank(?r) AS ?b) { GRAPH ?g { ?r :by ?s ; :note ?n } }",
    "background": "SELECT ?s { ?s a :Device }",
    "keyless": "SELECT ?n { GRAPH ?g { ?e :notice ?n } }",
    "window": f"SELECT ?s (SUM(?v) AS ?n) FROM NAMED WINDOW :w ON :in- [RANGE 20s STEP 5s] {{ WINDOW :w {{ {READING} }} }} GROUP BY ?s",
    "notices": "SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON :notice- [RANGE 30s] { WINDOW :w { ?e :notice ?v } }",
    "timeout": "SELECT ?r { WINDOW { EVENT ?x { ?r :by ?s ; :value 1 } SEQ NOT EVENT ?y { ?q :by ?s } } ('PT2S'^^xsd:duration, sliding) }",
    "clock": f"SELECT DISTINCT ?r ?s {{ GRAPH ?g {{ ?r :by ?s ; :value 2 ; sosa:resultTime ?t }} {CLOCK} FILTER (?now >= ?t + 3) }}",
}
ALARMS = f"""# @name held @for 2s
SELECT ?s {{ GRAPH ?g ON :in- {{ {READING} }} ?s a :Device FILTER (?v > 3) }} ;
# @name next
SELECT ?s ?v {{ EVENT {{ {READING} }} NEXT EVENT {{ ?q :by ?s ; :value ?w FILTER (?w = ?v) }} }} ;
# @name run
SELECT ?s ?v {{ WINDOW {{ EVENT {{ {READING} FILTER (?v > PREV(?v)) }} REPEAT 3 TO * SAME (?s) }} ('PT9S'^^xsd:duration, sliding) }} ;
# @name last
SELECT (MEDIAN(?v) AS ?m) FROM NAMED WINDOW :w ON :in- [ELEMENTS 4 STEP 3 BY :by] {{ WINDOW :w {{ ?r :value ?v }} }} ;
# @name session
SELECT (STDEV(?v) AS ?m) FROM NAMED WINDOW :w ON :in- [SESSION 3s BY :by] {{ WINDOW :w {{ ?r :value ?v }} }}"""

ENDLESS = ("SELECT ?r { GRAPH ?g { ?r :slow ?n } " + " ".join(f"VALUES ?{name} {{ {' '.join(map(str, range(300)))} }}" for name in "abcde") +
           " FILTER (?a + ?b + ?c + ?d + ?e + ?n < 0) }")


def stream(seed, count, disorder=0):
    dice = random.Random(seed)
    lines = []
    for n in range(count):
        time = f"sosa:resultTime {n // 3 - dice.randint(0, disorder)}"
        note = dice.choice(["", "", "; :note 'warm'@EN-gb", "; :note 'x'^^:code", "; :note 1.50"])
        subject = dice.choice([f":r{n}", f":r{n}", f"_:r{n}"])
        lines.append(f":notice-{n} {{ :e{n} :notice {n} ; {time} }}" if dice.random() < 0.05 else
                     f":in-{n} {{ {subject} :by :s{dice.randrange(7)} ; :value {dice.randrange(9)} {note} ; {time} }}")
    return "\n".join(lines)


class Shards(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("rooms.ttl", ":Sensor rdfs:subClassOf :Device . " + "".join(f":s{n} a :Sensor ; :in :room{n % 2} . " for n in range(7)))
        self.write("all.rq", " ;\n".join(f"# @name {name}\n{rule}" for name, rule in RULES.items()))
        self.write("filter.rq", RULES["filter"])
        self.write("events.trig", stream(0, 100))

    def compare(self, *arguments, shards=3, status=0):
        """Returns the lines, which are those of one engine in an order that is the same on each run."""
        one = self.weir(*arguments, status=status).splitlines()
        errors = self.errors
        many = self.weir(KEY, f"--shards={shards}", *arguments, status=status)
        self.assertEqual([line for line in self.errors.splitlines() if 'rule "notices" may gather' not in line], errors.splitlines())
        self.assertEqual(sorted(many.splitlines()), sorted(one))
        self.assertEqual(self.weir(KEY, f"--shards={shards}", *arguments, status=status), many)
        return one

    def test_rules_of_each_kind_agree_on_random_streams(self):
        for seed, (count, disorder, options) in enumerate([(5000, 0, []), (600, 0, ["--changes"]), (600, 4, ["--lateness=4s"])]):
            with self.subTest(seed):
                self.write("events.trig", stream(seed, count, disorder))
                lines = self.compare("-E", "rdfs", "--background=rooms.ttl", "-r", "all.rq", "--ttl=10s", *options, "-i", "events.trig",
                                     shards=2 + seed)
                self.assertEqual([name for name in RULES if not any(name in line.split(",")[:2] for line in lines)], [])

    def test_units_of_changing_shapes_arrive_as_they_were_written(self):
        dice = random.Random(3)
        values = [":s1", ":s2", ":by", "_:a", "_:b", "[]", "[ :in _:a ]", "'s1'", "'s1'@en", "'s1'@ar--rtl", "''", "1", "1.0", "'1'^^:code", "true",
                  "<<( :s1 :in _:a )>>", "<<( :s2 :in <<( :s1 :in 'x'@en )>> )>>", "( 1 :s1 )", f":{'long' * 80}"]
        lines = []
        for n in range(5000):
            size = 600 if n % 2000 == 7 else dice.randrange(1, 5)
            statements = [f"{dice.choice([':r', f':r{n}', '_:a'])} {dice.choice([':by', ':by', ':note', 'a'])} {dice.choice(values)} ." for _ in range(size)]
            lines.append(f"{dice.choice([f':in-{n}', f':in-{n}', f'_:g{n}'])} {{ {' '.join(statements)} }}")
        self.write("events.trig", "\n".join(lines))
        self.write("every.rq", "SELECT * { GRAPH ?g { ?s ?p ?o } }")
        for shards, option in (2, "--input-events"), (7, "--input"):
            with self.subTest(option):
                self.assertGreater(len(self.compare("--select-format=tsv", "-r", "every.rq", f"{option}=events.trig", shards=shards)), 10_000)

    def test_merged_inputs_go_by_their_times(self):
        for name, first in ("even.trig", 0), ("odd.trig", 1):
            self.write(name, "".join(f":in-{n} {{ :r{n} :by :s{n % 7} ; :value {n % 9} ; "
                                     f"sosa:resultTime '2026-01-01T00:{n // 60:02}:{n % 60:02}Z'^^xsd:dateTime }}\n" for n in range(first, 400, 2)))
        self.write("window.rq", RULES["window"])
        self.assertGreater(len(self.compare("-r", "window.rq", "--merge", "--input-events=even.trig", "--input-events=odd.trig")), 500)
        self.assertNotIn("late", self.errors)
        self.write("values.rq", f"SELECT ?r {{ GRAPH ?g {{ {READING} }} }}")
        self.assertEqual(self.weir(KEY, "--shards=2", "-r", "values.rq", "--merge", "--input-events=even.trig", "--input-events=odd.trig").split()[1:],
                         [f"http://example.org/r{n}" for n in range(400)])

    def test_a_unit_too_far_ahead_is_refused_with_its_time(self):
        self.write("events.trig", "".join(f":in-{n} {{ :r{n} :by :s{n} ; :value 8 ; sosa:resultTime {time} }}\n" for n, time in enumerate([1, 9999.5, 2])))
        self.write("values.rq", f"SELECT ?r {{ GRAPH ?g {{ {READING} }} }}")
        self.assertEqual(len(self.compare("-r", "values.rq", "--max-jump=1m", "--on-error=skip", "--input-events=events.trig", status=1)), 3)
        self.assertIn("9999.5, is too far ahead", self.errors)

    def test_a_signal_ends_a_run_whose_shards_are_all_in_long_steps(self):
        self.write("slow.rq", ENDLESS)
        self.write("events.trig", "".join(f":in-{n} {{ :r :by :s{n} ; :slow 1 }}\n" for n in range(200)))
        process = self.start(KEY, "--shards=32", "-r", "slow.rq", "--input-events=events.trig")
        with self.assertRaises(subprocess.TimeoutExpired):
            process.wait(3)
        process.send_signal(signal.SIGINT)
        self.assertIn(process.wait(120), (130, -signal.SIGINT))

    def test_every_shard_stops_at_the_time_of_each_unit(self):
        self.write("events.trig", stream(2, 600, 4))
        self.write("clock.rq", RULES["clock"].replace("DISTINCT", ""))
        self.assertGreater(len(self.compare("-r", "clock.rq", "--lateness=4s", "-i", "events.trig", shards=4)), 30)

    def test_a_blank_node_that_background_gives_rise_to_comes_once(self):
        self.write("make.rq", "CONSTRUCT { [] :about ?s } WHERE { ?s a :Sensor }")
        self.assertEqual(self.weir(KEY, "--shards=3", "--construct-format=nq", "-r", "make.rq", "--background=rooms.ttl").count("\n"), 7)

    def test_blank_nodes_of_different_shards_differ(self):
        self.write("make.rq", "CONSTRUCT { [] :about ?r } WHERE { GRAPH ?g { ?r :by ?s } }")
        lines = self.weir(KEY, "--shards=3", "--construct-format=nq", "-r", "make.rq", "--input-events=events.trig").splitlines()
        self.assertEqual(len({line.split()[0] for line in lines}), self.read("events.trig").count(":by"))

    def test_a_query_and_a_dump_see_all_shards(self):
        self.write("count.rq", f"SELECT ?room (COUNT(*) AS ?n) {{ GRAPH ?g {{ {READING} }} ?s :in ?room }} GROUP BY ?room")
        self.assertEqual(len(self.compare("--background=rooms.ttl", "-i", "events.trig", "-q", "count.rq")), 3)
        self.assertGreater(len(self.compare("--construct-format=nq", "--background=rooms.ttl", "-i", "events.trig", "--dump=-")), 300)

    def test_the_units_before_a_malformed_one_count(self):
        self.write("events.trig", stream(0, 100) + "\n:in-x { :r :by }")
        self.assertGreater(len(self.compare("--background=rooms.ttl", "-r", "filter.rq", "--input-events=events.trig", status=1)), 10)

    def test_a_failure_in_a_shard_ends_the_run(self):
        self.write("loop.rq", "INSERT { GRAPH ?g { ?r :value ?w } } WHERE { GRAPH ?g { ?r :by :s3 ; :value ?v } BIND (?v + 1 AS ?w) }")
        self.weir(KEY, "--shards=2", "--max-firings=100", "-r", "loop.rq", "--input-events=events.trig", status=1)
        self.assertEqual(self.errors.count("--max-firings"), 1)

    def test_a_failure_ends_the_run_although_other_shards_are_stuck_in_later_units(self):
        self.write("loop.rq", "INSERT { GRAPH ?g { ?r :value ?w } } WHERE { GRAPH ?g { ?r :value ?v } BIND (?v + 1 AS ?w) }")
        self.write("slow.rq", ENDLESS)
        later = "".join(f":in-{n} {{ :r :by :t{n} ; {':slow' if n > 2100 else ':quick'} 1 }}\n" for n in range(2300))
        for key in range(4):
            self.write("events.trig", f":in {{ :r :by :s{key} ; :value 1 }}\n{later}")
            self.weir(KEY, "--shards=2", "--max-firings=200000", "-r", "loop.rq", "-r", "slow.rq", "--input-events=events.trig", status=1)
            self.assertIn("--max-firings", self.errors)

    def test_a_warning_comes_once_and_only_if_it_holds_for_all_shards(self):
        self.write("typo.rq", "SELECT ?r { GRAPH ?g { ?r :by ?s ; :Value ?v } } ; SELECT ?r { GRAPH ?g { ?r :by :s1 } }")
        self.compare("-r", "typo.rq", "--input-events=events.trig")
        self.assertEqual(self.errors.count("warning"), 1)

    def test_results_come_while_a_pipe_is_open_and_a_signal_ends_the_run(self):
        process = self.start(KEY, "--shards=2", "--background=rooms.ttl", "-r", "filter.rq", "--input-events=-")
        process.stdin.write(f"{PREFIX} :in-1 {{ :r1 :by :s1 ; :value 8 }}\n".encode())
        self.assertEqual([process.stdout.readline() for _ in range(2)][1], b"http://example.org/r1,8,http://example.org/room1\r\n")
        process.send_signal(signal.SIGINT)
        self.assertIn(process.wait(120), (130, -signal.SIGINT))

    def test_misuse_is_named(self):
        for arguments, remedy in [(["--shards=2"], "--partition-by"), (["serve", KEY, "--shards=2"], "start a worker"),
                                  ([KEY, "--shards=2", "--clock=wall"], "--clock=wall"), ([KEY, "--shards=0"], "--shards")]:
            self.weir(*arguments, "-r", "filter.rq", status=2)
            self.assertIn(remedy, self.errors)

    def test_alarms(self):
        self.write("events.trig", stream(5, 1500, 1))
        lines = self.compare("-E", "rdfs", "--background=rooms.ttl", "--latest-by=:by", "--changes", "--result-time", "-r", self.write("alarms.rq", ALARMS),
                             "--lateness=1s", "-i", "events.trig")
        self.assertEqual({line.split(",")[2] for line in lines[1:]}, {"held", "next", "run", "last", "session"})


if __name__ == "__main__":
    unittest.main()
