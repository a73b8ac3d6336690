"""What the tests of the program share."""
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
WEIR = os.environ.get("WEIR", str(ROOT / "build/weir"))
SUITES = pathlib.Path(os.environ.get("WEIR_SUITES", ROOT.parent / "shared"))
PREFIX = ("PREFIX : <http://example.org/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> "
          "PREFIX sosa: <http://www.w3.org/ns/sosa/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n")


def skip_all(reason):
    print(f"SKIPPED: {reason}")
    sys.exit(77)


def shell(command, folder):
    """Runs a command of the documentation, in which weir is on the path."""
    environment = dict(os.environ, PATH=f"{pathlib.Path(WEIR).parent}:{os.environ['PATH']}", WEIR=WEIR, PYTHONDONTWRITEBYTECODE="1")
    return subprocess.run(["bash", "-c", command], cwd=folder, env=environment, capture_output=True, check=False)


class ProgramTest(unittest.TestCase):
    """Each test has an empty folder to work in."""

    maxDiff = None

    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text, prefix=PREFIX):
        (self.folder / name).write_text(prefix + text)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def weir(self, *arguments, status=0, given=b"", **options):
        options.setdefault("stdout", subprocess.PIPE)
        run = subprocess.run([WEIR, *map(str, arguments)], cwd=self.folder, input=given, stderr=subprocess.PIPE, timeout=600,
                             check=False, **options)
        self.errors = run.stderr.decode()
        self.assertEqual(run.returncode, status, self.errors)
        return (run.stdout or b"").decode()

    def start(self, *arguments):
        process = self.enterContext(subprocess.Popen([WEIR, *arguments], cwd=self.folder, stdin=subprocess.PIPE,
                                                     stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0))
        self.addCleanup(process.kill)
        return process
