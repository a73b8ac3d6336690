"""The page of --rete-html, in Chromium."""
import html
import json
import re
import shutil
import subprocess
import unittest

from support import ProgramTest, skip_all

RULE = """SELECT ?s { ?s :p '</script><img src=x onerror="window.injected=1"> &amp; \\\\N {title}' }"""
NAME = "<b>&lt;</b>"
PROBE = """<script>
  [...document.querySelectorAll("button.rule")].at(0).click();
  document.getElementById("show-rete").click();
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  const boxes = [...document.querySelectorAll("#rete-view .node")].map((node) => node.getBoundingClientRect());
  const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  document.body.textContent = JSON.stringify({
    title: document.title, names: texts("button.rule"), text: texts("#text")[0], lit: texts("#rete-view .node.lit"),
    channels: texts("#flow-view .node.lit"), shared: texts(".shared").length, foreign: texts("img, b").length + (window.injected ?? 0),
    overlaps: boxes.some((a) => boxes.some((b) => overlap(a, b))),
    letterHeight: document.querySelector("#rete-view text").getBoundingClientRect().height });
</script>"""


class Page(ProgramTest):
    def test_choosing_a_rule_shows_its_text_and_lights_its_nodes(self):
        self.write("r.rq", f"# @name {NAME}\n{RULE} ;\n{RULE}")
        self.weir("-n", NAME, "-r", "r.rq", "-E", "owl2rl", "-i", self.write("d.ttl", ":a :p 1 ."), "--rete-html=page.html")
        self.assertNotRegex(self.read("page.html"), r"<(script|link|img)[^>]* (src|href)=")
        self.write("probe.html", self.read("page.html") + PROBE, prefix="")
        dom = subprocess.run(["chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1400,900",
                              "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.folder}/profile", "--dump-dom",
                              (self.folder / "probe.html").as_uri()], capture_output=True, text=True, timeout=300, check=True).stdout
        seen = json.loads(html.unescape(re.search(r"<body[^>]*>(\{.*\})", dom, re.S)[1]))
        self.assertEqual((seen["title"], seen["names"][0], seen["text"], seen["foreign"]), (NAME, NAME, RULE, 0))
        self.assertIn("cax-sco", seen["names"])
        self.assertEqual(len(seen["lit"]), 2)
        self.assertIn("</script><img", "".join(seen["lit"]))
        self.assertIn("0 firings", "".join(seen["lit"]))
        self.assertIn("default graph", "".join(seen["channels"]))
        self.assertGreater(seen["shared"], 0)
        self.assertFalse(seen["overlaps"])
        self.assertGreater(seen["letterHeight"], 8)


if __name__ == "__main__":
    if not shutil.which("chromium"):
        skip_all("chromium is not installed")
    unittest.main()
