"""The code of the manual, the docstrings and the notebook runs, and the stub fits the native module."""
import ast
import contextlib
import doctest
import inspect
import io
import json
import pathlib
import re

import weir
from support import ROOT, PackageTest, values


def run_cell(source, names):
    """Returns the value of the last line, as a notebook shows it."""
    statements = ast.parse(source).body
    last = statements.pop().value if isinstance(statements[-1], ast.Expr) else ast.Constant(None, lineno=1, col_offset=0)
    exec(compile(ast.Module(statements, []), "cell", "exec"), names)
    return eval(compile(ast.Expression(last), "cell", "eval"), names)


def public(names):
    return {name for name in names if not name.startswith("_")}


class Documents(PackageTest):
    def test_the_manual(self):
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
        self.assertGreater(len(blocks), 3)
        exec("".join(blocks), {})

    def test_every_option_is_in_the_manual_and_the_docstring(self):
        manual = (ROOT / "docs/python.md").read_text()
        for name in inspect.signature(weir.Engine).parameters:
            self.assertIn(f"`{name}`", manual)
            self.assertIn(f" {name}: ", weir.Engine.__doc__)

    def test_docstrings(self):
        self.assertEqual(doctest.testmod(weir), (0, 4))
        for name in weir.__all__:
            owner = getattr(weir, name)
            members = [getattr(owner, member) for member in public(vars(owner))]
            self.assertEqual([each for each in (owner, *members) if not inspect.getdoc(each)], [])

    def test_the_notebook(self):
        cells = json.loads((ROOT / "examples/notebook/pumps.ipynb").read_text())["cells"]
        names = {}
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            shown = [run_cell("".join(cell["source"]), names) for cell in cells if cell["cell_type"] == "code"]
        alarms, means, network = (value for value in shown if value is not None)
        self.assertEqual(values(alarms, "celsius"), [85, 65])
        self.assertIn("<td>http://example.org/south</td>", alarms._repr_html_())
        self.assertEqual(list(means["mean"]), [165, 165, 130, 138])
        self.assertIn("rdfs9", printed.getvalue())
        self.assertIn("&lt;svg", network._repr_html_())

    def test_the_stub(self):
        stub = ast.parse(pathlib.Path(weir.__file__).with_name("_native.pyi").read_text())
        stated = {node.name: public(getattr(member, "name", None) or member.target.id for member in node.body)
                  for node in stub.body if isinstance(node, ast.ClassDef)}
        for name in "Options", "PushOptions", "Inbox", "Bridge":
            self.assertEqual(stated[name], public(vars(getattr(weir._native, name))))
