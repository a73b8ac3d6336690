"""What the server's page offers, in Chromium."""
import gzip
import html
import json
import re
import unittest

from console import HOT, MARKUP, ConsoleTest, need
from services import VOCABULARY, observation, service
from serving import ServerTest, reading, until
from support import PREFIX

PAIR = "# @name pair\nSELECT ?a { WINDOW { EVENT { ?a :by :s } SEQ EVENT { ?b :by :t } } (\"PT1H\"^^xsd:duration, sliding) }\n"


class Features(ConsoleTest):
    def test_load_post_and_watch_through_a_tls_proxy(self):
        server = self.serve(environment={"WEIR_TOKEN": "s3cret"})
        server.headers = {"Authorization": "Bearer s3cret"}
        page = self.browse(self.proxy(server))
        page.shows("#status", "token")
        page.log_in("s3cret")
        page.shows("#event-count", "0")
        good = page.editor("rules")
        page.write("rules", good.replace(":by", "no:by"))
        page.click("#load")
        page.shows("#rules-message.error", 'hot:4:33: prefix "no:" is not declared')
        page.shows("#rules .remark.error", 'prefix "no:" is not declared')
        self.assertEqual(page.text("#rules .marked-error")[:3], "no:")
        page.photograph("error")

        page.write("rules", f"# @name {MARKUP.replace(' ', '/')}\n{good}")
        self.assertEqual((page.is_visible("#rules .remark"), page.text("#rules-message")), (False, ""))
        page.click("#load")
        page.shows("#rules-message", "Loaded 1 rule.")
        page.click("#events-tab")
        page.write("events", page.editor("events").replace(":boiler", f'"{MARKUP}"'))
        page.click("#post")
        page.shows("#results", f'?sensor = "{MARKUP}"\n?value = 42')
        page.shows("#event-count", "1")
        until(lambda: server.post(":g { [] :by :oven ; :value 99 }") and page.text("#event-rate") not in ("0", "–"), "a rate")
        page.shows("#results tr", "?sensor = :oven")
        page.photograph("results")
        page.click("#network-tab")
        page.shows("#network svg", "firings")
        self.assertEqual(page.js("performance.getEntriesByType('resource').filter(({ name }) => !name.startsWith(location.href)).length"), 0)

        server.stop()
        page.poll()
        page.shows("#status", "does not answer")
        page.click("#post")
        page.shows("#events-message", "The server did not answer. This may have been applied.")

    def test_it_opens_on_the_users_own_rules(self):
        server = self.serve("-r", self.write("mine.rq", HOT), "-E", "rdfs", "--repository", self.write("services.ttl", VOCABULARY + service("a1", "a")))
        self.assertEqual([file["name"] for file in json.loads(server.call("GET", "/rules"))], ["mine", "rdfs", "weir:services"])
        page = self.browse(server.url)
        self.assertEqual((page.text("#files [aria-current=true]"), page.editor("rules")), ("mine", PREFIX + HOT))
        page.click("#files [value=rdfs]")
        page.shows("#files [aria-current=true]", "rdfs")
        page.reload()
        page.shows("#files [aria-current=true]", "rdfs")
        page.wait("$('#entailment').checked")
        page.click("#load")
        page.agree("Replace “rdfs”")
        page.shows("#rules-message", "Loaded")
        self.assertEqual({file["name"] for file in json.loads(server.call("GET", "/rules")) if file["entailment"]}, {"rdfs"})
        page.click("#entailment")
        page.click("#load")
        page.shows("#question", "Replace “rdfs”")
        self.assertFalse(page.is_visible("#question-option"))
        page.click("#question-yes")
        page.shows("#rules-message", "Loaded")
        self.assertEqual([file["entailment"] for file in json.loads(server.call("GET", "/rules"))], [False] * 3)

    def test_it_opens_the_first_file_that_comes(self):
        server = self.serve()
        page = self.browse(server.url)
        server.put("late%20one%3F", HOT)
        page.shows("#files [aria-current=true]", "late one?")

    def test_the_editor_highlights_and_marks_warnings(self):
        page = self.browse(self.serve().url)
        page.write("rules", '# @name a\nPREFIX : <http://example.org/>\nSELECT ?typo { EVENT { ?r :v 4.5, """x " y""" } } # end')
        styled = dict(page.js("$$('#rules [class^=cm-]').map((span) => [span.textContent, span.className])"))
        self.assertEqual([styled[text] for text in ("# @name a", "SELECT", "EVENT", "?typo", "4.5", '"""x " y"""', "# end")],
                         ["cm-annotation", "cm-keyword", "cm-keyword", "cm-variable-2", "cm-number", "cm-string", "cm-comment"])
        self.assertNotEqual(*page.js("['.cm-keyword', '.cm-number'].map((kind) => getComputedStyle($('#rules ' + kind)).color)"))
        page.write("rules", PREFIX + "SELECT ?r { ?r :value ?value FILTER (?typo > 1) }")
        page.editor("rules", "focus()")
        self.browser.press_control_enter(page.tab)
        page.shows("#rules-message", "Loaded 1 rule.")
        page.shows("#rules .remark.warning", "?typo")

    def test_a_query_has_a_table_and_a_download(self):
        server = self.serve()
        server.post("".join(reading(number) for number in range(600)) + f':a :says "{MARKUP}"@en .')
        page = self.browse(server.url)
        page.click("#query-tab")

        def run(text, outcome):
            page.write("query", PREFIX + text)
            page.click("#run")
            page.shows("#query-message", outcome)
            return page.cells("#answer")

        def download(name, file):
            page.fill("#download-format", name)
            page.click("#download")
            return until(lambda: (self.browser.downloads / file).exists() and (self.browser.downloads / file).read_text(), "the download")

        table = run("SELECT ?r ?none ?value { GRAPH ?g { ?r :value ?value } OPTIONAL { ?r :no ?none } } ORDER BY ?value", "600 rows")
        self.assertEqual((table[:2], len(table)), ([["?r", "?none", "?value"], [":r0", "", "0"]], 501))
        page.photograph("query")
        page.click("#more-rows")
        self.assertEqual((page.cells("#answer")[-1], page.is_visible("#more-rows")), ([":r599", "", "599"], False))
        lines = download("CSV", "answer.csv").splitlines()
        self.assertEqual((lines[:2], len(lines)), (["r,none,value", "http://example.org/r0,,0"], 601))
        self.assertEqual(run("ASK { :a :says ?what }", "Answered"), [["answer"], ["true"]])
        self.assertEqual(run("CONSTRUCT WHERE { :a :says ?what }", "1 statement")[1], ["<http://example.org/a>", "<http://example.org/says>", f'"{MARKUP}"@en', ""])
        self.assertIn(MARKUP, html.unescape(download("RDF/XML", "answer.rdf")))
        run("SELECT ?s { ?s :says ?o FILTER (?é) }", "0 rows")
        page.shows("#query .remark.warning", "?é")
        self.assertEqual(run("SELECT { }", "query:2:8"), [])
        page.shows("#query .remark.error", "expected")

        page.write("query", "# delete\nPREFIX select: <http://example.org/#> INSERT DATA { <urn:a> <urn:b> 7 }")
        page.click("#run")
        page.agree("changes the live store")
        page.shows("#query-message", "Updated.")
        self.assertEqual(server.query("SELECT ?o { <urn:a> <urn:b> ?o }"), ["7"])

    def test_every_format_can_be_posted(self):
        server = self.serve("--rdf-operations=event")
        server.put("all", "SELECT ?value { { ?r :value ?value } UNION { GRAPH ?g { ?r :value ?value } } }")
        page = self.browse(server.url)
        page.click("#events-tab")
        page.fill("#row-base", "http://example.org/")
        formats = page.js("$$('#format option').map((option) => option.value)")
        self.assertEqual(formats, ["TriG", "Turtle", "N-Quads", "N-Triples", "RDF/XML", "JSON-LD", "CSV", "TSV", "JSON", "JSON Lines"])
        for number, name in enumerate(formats, 1):
            page.fill("#format", name)
            page.click("#post")
            page.shows("#result-range", f"of {number} from")
        self.assertEqual([row[2] for row in page.cells("#results")], ["?value = 42"] * 10)

        page.write("events", '{"value": 1}\n{"value": }')
        page.fill("#format", "CSV")
        page.fill("#format", "JSON Lines")
        page.click("#post")
        page.shows("#events-message.error", "events:2:")
        self.assertEqual(page.editor("events", "getCursor().line"), 1)

        content = list(gzip.compress(b"value\n77\n"))
        page.js(f"""(() => {{ const chosen = new DataTransfer(); chosen.items.add(new File([new Uint8Array({content})], "rows.csv.gz"));
                             $('#upload').files = chosen.files; $('#upload').dispatchEvent(new Event('change')); }})()""")
        page.shows("#results tr", "?value = 77")

    def test_an_event_request(self):
        server = self.serve()
        page = self.browse(server.url)
        page.click("#requests-tab")
        page.click("#deploy")
        page.shows("#request-message.error", "bridge")
        server.post(VOCABULARY + service("loop", "bridge", Accuracy=0.9))
        page.click("#deploy")
        page.shows("#request-message", "Deployed request 1 on http://example.org/loop.")
        server.post(VOCABULARY + observation(1, "loop", 41, 1))
        page.shows("#results", "= 41")
        page.click("#ask-once")
        page.shows("#request-message", "value 41")
        page.click("#requests [value=Plan]")
        page.shows("#request-message", ":loop")
        self.assertEqual(page.cells("#requests")[1][:2], ["1", "http://example.org/loop"])
        server.update(VOCABULARY + "DELETE WHERE { :loop ssn:observes ?p }")
        page.poll()
        page.shows("#requests", "violated")
        page.shows("#results tr", "violated")
        page.photograph("requests")
        page.click("#requests [value=End]")
        page.agree("End request 1?")
        page.shows("#request-message", "Ended request 1.")
        self.assertEqual(json.loads(server.call("GET", "/requests")), [])

    def test_shapes_and_their_violations(self):
        server = self.serve()
        server.post(":p1 a :Pump .")
        page = self.browse(server.url)
        self.assertFalse(page.is_visible("#violations-tab"))
        page.click("#shapes-tab")
        page.click("#load-shapes")
        page.shows("#shapes-message", 'Loaded "shapes"')
        page.click("#violations-tab")
        page.shows("#violations", "at least 1 value")
        self.assertEqual(page.cells("#violations")[1][:5], [":p1", ":serial", "", "at least 1 value", "sh:Violation"])
        page.photograph("shapes")
        server.post(":p1 :serial 1 .")
        page.shows("#violation-count", "The data conforms.")
        page.write("shapes", page.editor("shapes").replace("minCount 1", "minCount 'one'"))
        page.click("#load-shapes")
        page.shows("#shapes .remark", "sh:minCount must be an integer")
        page.click("#shape-files button")
        page.agree("discards them")
        page.wait("$('#shapes .CodeMirror').CodeMirror.getValue()", lambda text: "minCount 1" in text)
        page.click("#unload-shapes")
        page.shows("#shape-files", "No shapes are loaded.")
        page.wait("$('#violations-panel').hidden")

    def test_triple_terms_are_shown_whole(self):
        server = self.serve()
        server.post(":a :says <<( :b :p 'x y'@ar--rtl )>> .")
        page = self.browse(server.url)
        page.click("#query-tab")
        for query in "SELECT *", "CONSTRUCT WHERE":
            page.write("query", query + " { ?s ?p ?o }")
            page.click("#run")
            page.shows("#answer", "?o" if "*" in query else "object")
            self.assertEqual(page.cells("#answer")[1][2], '<<( <http://example.org/b> <http://example.org/p> "x y"@ar--rtl )>>')

    def test_channels_have_rates_and_the_network_zooms(self):
        server = self.serve("--rdf-operations=event")
        server.put("loop", "# @name again\nDELETE { GRAPH :alarms { ?r :seen true } } INSERT { GRAPH :alarms { ?r :done true } } WHERE { GRAPH :alarms { ?r :seen true } }")
        server.put("alarm", "# @name raise\nINSERT { GRAPH :alarms { ?r :seen true } } WHERE { GRAPH ?g { ?r :value ?v } "
                            "FILTER STRSTARTS(STR(?g), 'http://example.org/in-') } ;\n# @name quiet\nSELECT ?r { GRAPH :other { ?r :value ?v } }")
        page = self.browse(server.url)
        page.click("#channels-tab")
        page.shows("#channels svg", "raise")
        numbers = iter(range(10**6))

        def rates_under_load():
            server.post(reading(next(numbers)))
            boxes = page.js("$$('#channels g').map((box) => [...box.querySelectorAll('text')].map((line) => line.textContent))")
            rates = {box[0]: [re.sub(r"^[\d.,]*[1-9][\d.,]*", "some", line) for line in box if line.endswith("/s")] for box in boxes}
            return rates if rates["raise"] == ["some firings/s"] else None
        self.assertEqual(until(rates_under_load, "rates"), {
            ":in-…": ["some events/s"], "raise": ["some firings/s"], ":alarms": ["0 events/s", "some firings/s"], "again": ["some firings/s"],
            ":other": ["0 events/s"], "quiet": ["0 firings/s"], "output": ["0 firings/s"]})
        page.photograph("channels")
        page.click("#all-channels")
        page.wait("$('#channels').textContent", lambda text: "again" not in text and "raise" in text)

        page.click("#network-tab")
        page.shows("#network svg", "join #")
        width = "$('#network svg').getBoundingClientRect().width"
        before = page.js(width)
        for _ in range(3):
            page.click("#network-panel [value=in]")
        self.assertAlmostEqual(page.js(width) / before, 1.25**3, 2)
        place = page.js("($('#network').scrollLeft = 100, $('#network').scrollLeft)")
        page.click("#all-network")
        page.shows("#network svg", "again")
        self.assertEqual((place, page.js("$('#network').scrollLeft"), page.text("#network-panel .soft")), (100, 100, "195%"))
        page.js("$('#network').dispatchEvent(new WheelEvent('wheel', { deltaY: 100, ctrlKey: true }))")
        self.assertEqual(page.text("#network-panel .soft"), "156%")
        page.click("#network-panel [value=fit]")
        self.assertLessEqual(page.js(width), page.js("$('#network').clientWidth"))
        page.photograph("network")

    def test_a_numeric_result_is_plotted_over_time(self):
        server = self.serve()
        server.put("hot", "SELECT ?sensor ?at ?value (2 * ?value AS ?twice) { GRAPH ?g { ?r :by ?sensor ; :value ?value ; sosa:resultTime ?at } }")
        page = self.browse(server.url)
        page.click("#plot-tab")
        page.shows("#plot-note", "no number to plot")
        server.post("".join(reading(n, n + 0.5, "ab"[n % 2], f'"1970-01-01T01:0{n}:00+01:00"^^xsd:dateTime') for n in range(4)))
        page.shows("#plot-note", "?value over ?at: 4 points")
        lines = "Object.fromEntries(Chart.getChart('plot').data.datasets.map(({ label, data }) => [label, data.map(({ x, y }) => [x, y])]))"
        self.assertEqual(page.js(lines), {":a": [[0, 0.5], [120000, 2.5]], ":b": [[60000, 1.5], [180000, 3.5]]})
        self.assertIn("00:02:00", page.js("Chart.getChart('plot').scales.x.ticks.map(({ label }) => label)"))
        page.photograph("plot")
        for choice, value in {"value": "?twice", "time": "result number", "group": "(one line)"}.items():
            page.fill(f"#plot-{choice}", value)
        server.post(reading(4, 10, "a", '"1970-01-01T00:09:00Z"^^xsd:dateTime'))
        page.shows("#plot-note", "5 points")
        self.assertEqual(page.js(lines), {"?twice": [[1, 1], [2, 3], [3, 5], [4, 7], [5, 20]]})

    def test_a_server_without_warnings_and_patch(self):
        server = self.serve()
        server.put("hot", HOT)
        page = self.browse(self.proxy(server, "location = /weir/warnings { return 404; } if ($request_method = PATCH) { return 405; }"))
        self.assertEqual((page.is_visible("#warnings-tab"), page.text("#status")), (False, ""))
        page.type("rules", "# more")
        page.click("#load")
        page.agree("Replace “hot”")
        page.shows("#rules-message", "Loaded 1 rule.")
        self.assertEqual(server.call("GET", "/rules/hot"), PREFIX + HOT + "# more")

    def test_warnings_and_states_stay_text(self):
        server = self.serve()
        server.put("hot", HOT)
        warnings = [{"id": 1, "time": "2026-01-01T00:00:00Z", "level": "warning", "message": "first"},
                    {"id": 2, "time": "2026-01-01T00:00:01Z", "level": "error", "message": MARKUP}]
        files = [{"name": "hot", "rules": ["hot"], "states": [{"rule": "hot", "state": "running", "firings": 3, "failures": 0}]},
                 {"name": "other", "rules": ["bad"], "states": [{"rule": "bad", "state": "failed", "firings": 1, "failures": 2, "message": MARKUP}]}]
        loaded = {"rules": ["hot"], "kept": ["hot"], "dropped": [{"rule": MARKUP, "held": "3 partial matches"}]}
        page = self.browse(self.proxy(server, f"""location = /weir/warnings {{ if ($arg_after = 0) {{ return 200 '{json.dumps(warnings)}'; }} return 200 '[]'; }}
                                                  location = /weir/rules {{ return 200 '{json.dumps(files)}'; }}
                                                  if ($request_method = PATCH) {{ return 200 '{json.dumps(loaded)}'; }}"""))
        self.assertEqual(page.cells("#states")[1:], [["bad (in other)", "failed", "1", "2", MARKUP], ["hot", "running", "3", "0", ""]])
        page.shows("#warnings-tab", "Warnings (2)")
        page.click("#warnings-tab")
        page.poll()
        self.assertEqual(page.cells("#warnings"), [["2026-01-01T00:00:01Z", "error", MARKUP], ["2026-01-01T00:00:00Z", "warning", "first"]])
        self.assertEqual(page.text("#unread"), "")
        page.click("#load")
        page.agree("Replace “hot”")
        page.shows("#rules-message", f"Kept the state of hot.Dropped from {MARKUP}: 3 partial matches.")
        page.photograph("warnings")

    def test_the_servers_warnings(self):
        server = self.serve()
        server.put("early", "SELECT ?r { ?r :value ?value FILTER (?first > 1) }")
        page = self.browse(server.url)
        page.click("#warnings-tab")
        page.shows("#warnings", "?first")
        server.put("late", "SELECT ?r { ?r :value ?value FILTER (?second > 1) }")
        page.poll()
        self.assertEqual([(level, message.partition(":")[0]) for _, level, message in page.cells("#warnings")], [("warning", "late"), ("warning", "early")])

    def test_a_rule_that_reaches_a_limit_is_shown(self):
        server = self.serve("--max-firings=100")
        server.put("endless", "INSERT { :c :n ?next } WHERE { :c :n ?n BIND (?n + 1 AS ?next) }")
        page = self.browse(server.url)
        self.assertEqual(page.cells("#states")[1][:2], ["endless", "running"])
        server.post(":c :n 0 .")
        page.shows("#states .error", "endless")

    def test_an_edit_keeps_partial_matches_unless_the_user_says_not_to(self):
        server = self.serve("--rdf-operations=event")
        server.put("pairs", PAIR)
        server.post(reading(1))
        page = self.browse(server.url)
        page.write("rules", f"{PREFIX}{PAIR};\n# @name added\nSELECT ?r {{ ?r :no :thing }}")
        page.click("#load")
        page.agree("Replace “pairs”")
        page.shows("#rules-message", "Kept the state of pair.")
        server.post(reading(2, sensor="t") + reading(3))
        page.shows("#results", "?a = :r1")
        page.click("#load")
        page.click("#question-box")
        page.agree("Replace “pairs”")
        page.shows("#rules-message", "Dropped from pair: ")


class Routes(ServerTest):
    def test_the_views_need_the_token(self):
        server = self.serve(environment={"WEIR_TOKEN": "s3cret"})
        for view in "status", "results", "channels", "rete":
            server.call("GET", f"/page/network?view={view}", status=401)
            server.call("GET", f"/page/network?view={view}", Authorization="Bearer s3cret")

    def test_the_files_are_public(self):
        server = self.serve(environment={"WEIR_TOKEN": "s3cret"})
        self.assertIn("CodeMirror", server.call("GET", "/page/codemirror.js"))
        self.assertEqual(server.last.getheader("Content-Type"), "text/javascript; charset=utf-8")
        policy = server.last.getheader("Content-Security-Policy")
        self.assertTrue(policy.startswith("default-src 'none';") and "unsafe" not in policy, policy)
        server.call("GET", "/page/app.html", status=404)

    def test_the_views_are_bounded(self):
        server = self.serve()
        for query in "view=other", "view=results&after=-1", "view=results&count=x":
            server.call("GET", f"/page/network?{query}", status=400)

        server.put("hot", HOT)
        channels = json.loads(server.call("GET", "/page/network?view=channels"))
        for start in range(0, 3000, 1000):
            server.post("".join(reading(number, sensor="s" * 100) for number in range(start, start + 1000)))
        sample = json.loads(server.call("GET", f"/page/network?view=channels&after={channels['entry']}"))
        self.assertEqual((sample["units"], sample["sampled"], sample["isComplete"]), (3000, 1000, False))
        self.assertEqual([(box["title"], box.get("posted"), box.get("firings")) for box in sample["boxes"]],
                         [("hot", None, 3000), ("any named graph", 1000, None), ("output", None, 3000)])
        for query, numbers in {"": range(2001, 3001), "after=2998": [2999, 3000], "up-to=1001&count=3": [999, 1000, 1001], "after=5000": []}.items():
            lines = json.loads(server.call("GET", f"/page/network?view=results&file=hot&{query}"))["lines"]
            self.assertEqual([json.loads(line)["id"] for line in lines], list(numbers))


if __name__ == "__main__":
    need("chromium", "nginx", "openssl")
    unittest.main()
