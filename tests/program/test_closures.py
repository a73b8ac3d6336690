"""Transitive closures cost about as many derivations as they have pairs. These tests count, and do not time."""
import unittest

from support import ProgramTest

SIZE = 300
KEY = ":mail a owl:InverseFunctionalProperty .\n"
TRANSITIVE = ":p a owl:TransitiveProperty .\n"
CHAIN = "".join(f":n{n} :p :n{n + 1} .\n" for n in range(SIZE - 1))
MAILS = "".join(f":n{n} :mail :m .\n" for n in range(SIZE))
ALL_PAIRS = "".join(f":n{a} owl:sameAs :n{b} .\n" for a in range(SIZE) for b in range(a))


class Closures(ProgramTest):
    def check(self, data, pattern, pairs, deleted=""):
        owl = "PREFIX owl: <http://www.w3.org/2002/07/owl#>\n"
        self.write("d.trig", owl + data)
        self.write("u.ru", owl + f"DELETE DATA {{ {deleted} }}")
        self.write("q.rq", owl + f"SELECT (COUNT(*) AS ?n) {{ {pattern} FILTER (?a != ?b) }}")
        for option in ("--input=d.trig", "--input-document=d.trig"):
            with self.subTest(option):
                self.assertEqual(self.weir("--stats", "-E", "owl2rl", option, "-u", "u.ru", "-q", "q.rq").split(), ["n", str(pairs)])
                derivations = sum(int(line.split()[1]) for line in self.errors.splitlines()[1:-1])
                # The links of a chain are asserted, and need no derivation.
                self.assertTrue(pairs - SIZE <= derivations < 40 * pairs, derivations)

    def test_a_chain(self):
        self.check(TRANSITIVE + CHAIN, "?a :p ?b", SIZE * (SIZE - 1) // 2)

    def test_a_chain_in_a_named_graph(self):
        for data in (f"{TRANSITIVE} :g {{ {CHAIN} }}", f":g {{ {TRANSITIVE} {CHAIN} }}"):
            self.check(data, "GRAPH :g { ?a :p ?b }", SIZE * (SIZE - 1) // 2)

    def test_a_symmetric_chain(self):
        self.check(":p a owl:SymmetricProperty .\n" + TRANSITIVE + CHAIN, "?a :p ?b", SIZE * (SIZE - 1))

    def test_a_clique_by_a_shared_key(self):
        self.check(KEY + MAILS, "?a owl:sameAs ?b", SIZE * (SIZE - 1))
        self.check(f"{KEY} :g {{ {MAILS} }}", "GRAPH :g { ?a owl:sameAs ?b }", SIZE * (SIZE - 1))

    def test_a_clique_that_loses_an_edge_or_its_first_member(self):
        ring = (CHAIN + f":n{SIZE - 1} :p :n0 .").replace(":p", "owl:sameAs")
        self.check(ring, "?a owl:sameAs ?b", SIZE * (SIZE - 1), ":n5 owl:sameAs :n6")
        self.check(KEY + MAILS, "?a owl:sameAs ?b", (SIZE - 1) * (SIZE - 2), ":n0 :mail :m")

    def test_a_clique_given_with_all_its_pairs(self):
        self.check(f"{{ {ALL_PAIRS} }}", "?a owl:sameAs ?b", SIZE * (SIZE - 1))


if __name__ == "__main__":
    unittest.main()
