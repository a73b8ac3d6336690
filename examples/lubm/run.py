#!/usr/bin/env python3
"""Answers the 14 LUBM queries under OWL 2 RL, and prints how many answers each has."""
import argparse
import collections
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import time

import generate

HERE = pathlib.Path(__file__).resolve().parent
SUFFIXES = {".owl", ".rdf", ".ttl", ".trig", ".nt", ".nq", ".gz", ".xz", ".zst"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default="1", help="a number of universities to generate, or a folder of Lehigh's files")
    parser.add_argument("--stream", action="store_true", help="add, answer and retract one block, or RDF/XML file, at a time")
    arguments = parser.parse_args()
    built = HERE.parents[1] / "build/weir"
    weir = os.environ.get("WEIR") or (str(built) if built.exists() else shutil.which("weir"))
    if weir is None:
        parser.error("weir is neither built nor installed")
    with tempfile.NamedTemporaryFile("w", suffix=".trig") as generated:
        if arguments.data.isdigit():
            generate.write(int(arguments.data), generated.file)
            generated.flush()
            files = [generated.name]
        else:
            files = sorted(str(path) for path in pathlib.Path(arguments.data).glob("*") if path.suffix.lower() in SUFFIXES)
        if not files:
            parser.error(f"{arguments.data} is neither a number nor a folder with RDF files")
        option = "--input-events=" if arguments.stream else "--input-document="
        command = [weir, "-E", "owl2rl", f"--background={HERE}/ontology.ttl", f"--rules={HERE}/queries.rq", "--select-format=tsv"]
        start = time.monotonic()
        with subprocess.Popen(command + [option + name for name in files], stdout=subprocess.PIPE) as run:
            counts = collections.Counter(line.split(b"\t", 1)[0] for line in run.stdout or [])
    if run.returncode == 0:
        for number in range(1, 15):
            print(f"q{number}", counts[b'"q%d"' % number])
        print(f"{time.monotonic() - start:.2f} s", file=sys.stderr)
    return run.returncode


if __name__ == "__main__":
    sys.exit(main())
