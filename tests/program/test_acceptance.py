"""The acceptance cases and the published data, which are not part of the project."""
import collections
import subprocess
import sys
import unittest

from support import ROOT, SUITES, WEIR, ProgramTest, skip_all

LUBM = SUITES / "data/lubm"


class Acceptance(ProgramTest):
    def test_cases(self):
        subprocess.run([sys.executable, SUITES / "check", WEIR, "firing", "errors", "sparql", "entailment", "time", "field", "alarms", "json",
                        "shapes"], check=True)

    def test_faults(self):
        subprocess.run([sys.executable, SUITES / "faults/run", WEIR, "answers", "state", "server", "nats", "remote"], check=True)

    def test_lehigh_s_answers(self):
        theirs = [f"--background={LUBM}/univ-bench.owl", *(f"--rules={LUBM}/queries/q{n}.rq" for n in range(1, 15))]
        restated = [f"--background={ROOT}/examples/lubm/ontology.ttl", f"--rules={ROOT}/examples/lubm/queries.rq"]
        for rules, option in [(theirs, "--input"), (theirs, "--input-events"), (restated, "--input-document")]:
            self.weir("-E", "owl2rl", *rules, f"{option}={LUBM}/lubm1.trig.xz", "--select-output={rule}.csv")
            for number in range(1, 15):
                with self.subTest(option=option, query=number):
                    expected = (LUBM / f"answers/q{number}.csv").read_text().splitlines()[1:]
                    self.assertTrue(collections.Counter(self.read(f"q{number}.csv").splitlines()[1:]) == collections.Counter(expected))

    def test_close_friends_on_instans_s_locations(self):
        path = SUITES / "data/events/5actors1000events.ttl"
        output = self.weir("-b", "http://example.org/", "-r", ROOT / "examples/close-friends/rules.rq", "-i", path, "--construct-format=nt")
        self.write("q.rq", "PREFIX event: <http://purl.org/NET/c4dm/event.owl#> PREFIX geo: <http://www.w3.org/2003/01/geo/wgs84_pos#>\n"
                   "SELECT ?who ?lat ?long (<urn:weir:seconds>(?at) AS ?time) {\n"
                   "?e event:agent ?who ; event:place [ geo:lat ?lat ; geo:long ?long ] ; event:time [ <http://purl.org/NET/c4dm/timeline.owl#at> ?at ] }")
        places, near, meetings = {}, set(), 0
        for line in self.weir("-b", "http://example.org/", "-r", "q.rq", "-i", path).split()[1:]:
            who, *numbers = line.split(",")
            place = [float(number) for number in numbers]
            if who in places and places[who][2] >= place[2]:
                continue
            places[who] = place
            for other, there in places.items():
                pair, distance = frozenset((who, other)), max(abs(place[0] - there[0]), abs(place[1] - there[1]))
                if distance > 0.02:
                    near.discard(pair)
                elif other != who and distance < 0.01 and abs(place[2] - there[2]) < 900 and pair not in near:
                    near.add(pair)
                    meetings += 1
        self.assertGreater(meetings, 5)
        self.assertEqual(output.count("/since>"), meetings)


if __name__ == "__main__":
    if not (SUITES / "check").exists():
        skip_all(f"{SUITES} is not there")
    unittest.main()
