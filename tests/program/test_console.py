"""The server's page, in Chromium."""
import base64
import json
import os
import pathlib
import shutil
import signal
import subprocess
import unittest
import urllib.request

from serving import ServerTest, until
from support import skip_all

import websocket

MARKUP = "<img src=x onerror=window.injected=1>"


class Console(ServerTest):
    def browse(self, url):
        profile = self.folder / "profile"
        browser = self.enterContext(subprocess.Popen(
            ["chromium", "--headless", *(["--no-sandbox"] if os.geteuid() == 0 else []), "--disable-gpu", "--disable-background-networking",
             "--disable-component-update", "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1300,1000",
             "--remote-debugging-port=0", f"--user-data-dir={profile}", "about:blank"], stderr=subprocess.DEVNULL, start_new_session=True))
        self.addCleanup(os.killpg, browser.pid, signal.SIGKILL)
        port = until(lambda: (profile / "DevToolsActivePort").exists() and (profile / "DevToolsActivePort").read_text().split(), "Chromium")[0]
        tab = until(lambda: [tab for tab in json.load(urllib.request.urlopen(f"http://127.0.0.1:{port}/json")) if tab["type"] == "page"], "a tab")[0]
        self.link = websocket.create_connection(tab["webSocketDebuggerUrl"], suppress_origin=True, timeout=120)
        self.addCleanup(self.link.close)
        self.send("Page.navigate", url=url)

    def send(self, method, **parameters):
        self.link.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        return json.loads(self.link.recv()).get("result", {})

    def js(self, code):
        return self.send("Runtime.evaluate", expression=f"{{ const $ = (s) => document.querySelector(s); {code} }}",
                         returnByValue=True).get("result", {}).get("value")

    def shows(self, selector, text):
        until(lambda: text in (self.js(f"$({json.dumps(selector)})?.textContent") or ""), f"{text} in {selector}")

    def test_load_post_and_watch(self):
        server = self.serve(environment={"WEIR_TOKEN": "s3cret"})
        self.browse(server.url)
        self.shows("#status", "token")
        self.js("$('#token').value = 's3cret'; $('#login button').click()")
        self.shows("#network", "No rules")

        self.js("window.good = $('#rules').value; $('#rules').value = good.replace(':by', 'no:by'); $('#load').click()")
        self.shows("#rules-message.error", 'hot:4:33: prefix "no:" is not declared')
        self.assertEqual(self.js("const e = document.activeElement; e.value.slice(e.selectionStart, e.selectionEnd)")[:3], "no:")

        self.js(f"$('#rules').value = '# @name {MARKUP.replace(' ', '/')}\\n' + good.replace('# @name', ''); $('#load').click()")
        self.shows("#rules-message", "Loaded 1 rule.")
        self.js(f"$('#event').value = $('#event').value.replace(':boiler', '\"{MARKUP}\"'); $('#post').click()")
        self.shows("#results", f"?sensor = {MARKUP}\n?value = 42")
        self.shows("#events", "1")
        self.shows("#network svg", "1 firing")
        self.shows("#files", "hot")
        server.headers = {"Authorization": "Bearer s3cret"}
        until(lambda: server.post(":g { [] :by :oven ; :value 99 }") and self.js("$('#event-rate').textContent") != "0", "a rate")
        self.shows("#results tr", "oven")
        if "WEIR_SCREENSHOT" in os.environ:
            pathlib.Path(os.environ["WEIR_SCREENSHOT"]).write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))
        self.assertEqual(self.js("document.images.length + (window.injected ?? 0)"), 0)
        self.assertEqual(self.js("performance.getEntriesByType('resource').filter((r) => !r.name.startsWith(location.origin)).length"), 0)
        self.js("$('#unload').click()")
        self.shows("#network", "No rules")


if __name__ == "__main__":
    if not shutil.which("chromium"):
        skip_all("chromium is not installed")
    unittest.main()
