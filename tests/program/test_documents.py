"""The commands of the examples, the README and the tutorial give what those say."""
import csv
import re
import unittest

from serving import ServerTest
from support import ROOT, shell


class Documents(ServerTest):
    def test_examples(self):
        commands = [(readme.parent, *line) for readme in ROOT.glob("examples/*/README.md")
                    for line in re.findall(r"^((?:weir|\./).*)  # (\S+)$", readme.read_text(), re.M)]
        self.assertGreater(len(commands), 10)
        for folder, command, expected in commands:
            with self.subTest(f"{folder.name}: {command}"):
                run = shell(command, folder)
                self.assertEqual((run.returncode, run.stdout.decode()), (0, (folder / expected).read_bytes().decode()))
                self.assertNotIn(b"warning", run.stderr)

    def test_readme(self):
        readme = (ROOT / "README.md").read_text()
        output = shell("weir " + re.search(r"^scripts/run (.*)", readme, re.M)[1], ROOT).stdout.decode()
        self.assertEqual(output, (ROOT / "examples/agents/expected/network.txt").read_text())

    def test_readme_server(self):
        words = re.search(r"^scripts/run serve (.*)", (ROOT / "README.md").read_text(), re.M)[1].replace("examples", f"{ROOT}/examples")
        self.assertIn("annotate", self.serve(*words.split()).call("GET", "/rules"))

    def test_the_pages_with_commands(self):
        for page, count in ("tutorial", 6), ("shapes", 4), ("rdf12", 1), ("changes", 2):
            steps = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", (ROOT / f"docs/{page}.md").read_text(), re.S)
            self.assertGreaterEqual(len(steps), count)
            for command, expected in steps:
                run = shell(f"set -e; exec 2>&1; export LC_ALL=C\n{command}", self.folder)
                self.assertEqual((run.returncode, run.stdout.decode().split()), (0, expected.split()), command)

    def test_recipes(self):
        steps = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", (ROOT / "docs/recipes.md").read_text(), re.S)
        self.assertGreater(len(steps), 10)
        for command, expected in steps[1:]:
            run = shell(f"set -e; exec 2>&1\n{steps[0][0]}{command}", self.folder)
            self.assertEqual((run.returncode, run.stdout.decode().split()), (0, expected.split()), command)

    def test_the_building_s_rules_find_exactly_the_planted_faults(self):
        for seed, more in (2, ""), (3, "--shards=2 --partition-by=sosa:madeBySensor --skip-rules=daily"):
            run = shell(f"./generate.py --days=4 --seed={seed} --faults={self.folder}/faults.csv |"
                        f"weir --background=model.ttl {more} -f building.options -i -", ROOT / "examples/building")
            self.assertEqual((run.returncode, run.stderr), (0, b""))
            found = [(row["rule"], row["sensor"]) for row in csv.DictReader(run.stdout.decode().splitlines()) if row["rule"] != "daily"]
            self.assertEqual(sorted(found), sorted(map(tuple, list(csv.reader(self.read("faults.csv").splitlines()))[1:])))

    def test_every_option_is_in_the_manual(self):
        manual = (ROOT / "docs/command-line.md").read_text()
        self.assertEqual([name for name in re.findall(r"^  (?:-\w, )*(--[\w-]+)", self.weir("--help"), re.M) if name not in manual], [])


if __name__ == "__main__":
    unittest.main()
