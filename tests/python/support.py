"""What the tests of the Python package share."""
import pathlib
import subprocess
import sys
import tempfile
import textwrap
import unittest
import warnings

import weir

ROOT = pathlib.Path(__file__).resolve().parents[2]
PREFIX = ("PREFIX : <urn:> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX sosa: <http://www.w3.org/ns/sosa/> "
          "PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n")
VALUES = "SELECT ?v { ?s <urn:v> ?v }"


def values(rows, variable="v"):
    return [row[variable].value for row in rows]


def numbers(count):
    """A unit for each."""
    return "".join(f"<urn:s{number}> <urn:v> {number} .\n" for number in range(count))


class PackageTest(unittest.TestCase):
    """Each test has an empty folder, and fails on a warning of the engine that it does not expect."""

    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", weir.EngineWarning)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run_script(self, script):
        run = subprocess.run([sys.executable, "-B", "-c", textwrap.dedent(script)], cwd=self.folder, capture_output=True, text=True, timeout=600, check=False)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return run.stdout
