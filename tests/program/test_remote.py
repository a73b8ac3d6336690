"""SERVICE, LOAD and remote inputs, against web servers of the test's own."""
import base64
import collections
import email.utils
import gzip
import http.server
import json
import os
import ssl
import threading
import time
import unittest

from certificates import make_certificates
from serving import ServerTest, free_port

ROWS = {"Content-Type": "application/sparql-results+json"}
TURTLE = {"Content-Type": "text/turtle"}
ONE_ROW = json.dumps({"head": {"vars": ["o"]}, "results": {"bindings": [{"o": {"type": "literal", "value": "far"}}]}})
ANSWER = 200, ROWS, ONE_ROW
DOCUMENT = 200, TURTLE, "<a> <urn:p> 1 ."
BASIC = "Basic " + base64.b64encode(b"reader:open/sesame").decode()

Seen = collections.namedtuple("Seen", "path headers port time")


class Web:
    """Gives these (status, headers, body) in turn, and then the last one again. A body may be a function that writes it."""

    def __init__(self, test, *replies, tls=None):
        waiting, self.seen = list(replies), []
        seen = self.seen

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                seen.append(Seen(self.path, self.headers, self.client_address[1], time.time()))
                status, headers, body = waiting.pop(0) if waiting[1:] else waiting[0]
                body = body.encode() if isinstance(body, str) else body
                self.send_response(status)
                for name, value in {**headers, **({"Connection": "close"} if callable(body) else {"Content-Length": len(body)})}.items():
                    self.send_header(name, value)
                self.end_headers()
                body(self.wfile) if callable(body) else self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        server = test.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.handle_error = lambda *_: None
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        test.addCleanup(server.shutdown)
        self.url = f"{'https://localhost' if tls else 'http://127.0.0.1'}:{server.server_port}"

    def authorizations(self):
        return [each.headers["Authorization"] for each in self.seen]


class RemoteTest(ServerTest):
    def ask(self, url, *options, **more):
        return self.weir(f"--allow-remote={url}", *options, "-q", self.write("q.rq", f"SELECT ?o {{ SERVICE <{url}/sparql> {{ ?s ?p ?o }} }}"), **more).split()[1:]

    def subjects(self, url, path, *options, **more):
        return self.weir(f"--allow-remote={url}", *options, "-r", self.write("r.rq", "SELECT ?s { ?s ?p ?o }"), "-i", url + path, **more).split()[1:]

    def load(self, url, path, *options, **more):
        return self.weir(f"--allow-remote={url}", *options, "-u", self.write("u.ru", f"LOAD <{url}{path}>"),
                         "-q", self.write("s.rq", "SELECT ?s { ?s ?p ?o }"), **more).split()[1:]


class Retries(RemoteTest):
    def test_a_busy_server_is_tried_again_when_it_says(self):
        web = Web(self, (429, {"Retry-After": 1}, ""), (503, {}, ""), ANSWER)
        self.assertEqual((self.ask(web.url), self.errors), (["far"], ""))
        self.assertGreaterEqual(web.seen[1].time - web.seen[0].time, 1)
        due = int(time.time()) + 2
        web = Web(self, (503, {"Retry-After": email.utils.formatdate(due, usegmt=True)}, ""), DOCUMENT)
        self.assertEqual(self.load(web.url, "/d"), [f"{web.url}/a"])
        self.assertGreaterEqual(web.seen[1].time, due - 0.1)
        web = Web(self, (429, {}, ""), DOCUMENT)
        self.assertEqual(self.subjects(web.url, "/d"), [f"{web.url}/a"])

    def test_retries_are_bounded(self):
        web = Web(self, (503, {}, "down for repairs"))
        self.ask(web.url, status=1)
        self.assertIn("status 503: down for repairs; it was tried 5 times", self.errors)
        self.assertEqual(len(web.seen), 5)
        web = Web(self, (500, {"Retry-After": 1}, ""))
        self.ask(web.url, status=1)
        self.assertEqual(len(web.seen), 1)

    def test_a_long_pause_fails_at_once_and_holds_for_later_calls(self):
        web = Web(self, (429, {"Retry-After": 900}, ""), ANSWER)
        server = self.serve(f"--allow-remote={web.url}")
        query = f"SELECT ?o {{ SERVICE <{web.url}/sparql> {{ ?s ?p ?o }} }}"
        self.assertIn("a pause of 900 s, which is beyond --remote-timeout", server.query(query, 422))
        self.assertIn("has asked for a pause", server.query(query, 422))
        self.assertEqual(len(web.seen), 1)


class Replies(RemoteTest):
    def test_the_servers_words_are_in_the_error(self):
        page = "<html><style>p { color: red }</style><body><h1>Bad</h1>\n<p>no such graph</p></body></html>"
        for headers, body, words in (({}, "Error SP030:\n syntax error\x1b", "Error SP030: syntax error?"), ({"Content-Type": "text/html"}, page, "Bad no such graph"),
                                     ({}, "word " * 100000, "word " * 81 + "...")):
            web = Web(self, (400, headers, body))
            for call in self.ask, lambda url, **more: self.load(url, "/d", **more), lambda url, **more: self.subjects(url, "/d", **more):
                call(web.url, status=1)
                self.assertIn(f"status 400: {words}\n", self.errors)

    def test_a_partial_reply_is_warned_of(self):
        for status, headers, cause in ((206, {}, "status 206"), (200, {"X-SPARQL-MaxRows": 1}, "at most 1 rows"),
                                       (200, {"X-SQL-State": "S1TAT", "X-SQL-Message": "RC...: Returning incomplete results"}, "Returning incomplete results")):
            web = Web(self, (status, {**ROWS, **headers}, ONE_ROW))
            self.assertEqual(self.ask(web.url), ["far"])
            self.assertRegex(self.errors, f"^warning: <{web.url}/sparql> says that its reply is partial .*{cause}")
        web = Web(self, (206, *DOCUMENT[1:]))
        for read in self.load, self.subjects:
            self.assertEqual(read(web.url, "/d"), [f"{web.url}/a"])
            self.assertIn("is partial", self.errors)

    def test_only_whole_replies_that_parse_are_kept(self):
        web = Web(self, (200, ROWS, ONE_ROW[:30]), (206, ROWS, ONE_ROW), (206, ROWS, ONE_ROW), ANSWER)
        server = self.serve(f"--allow-remote={web.url}")
        query = f"SELECT ?o {{ SERVICE <{web.url}/sparql> {{ ?s ?p ?o }} }}"
        self.assertIn(f"<{web.url}/sparql>", server.query(query, 422))
        self.assertEqual([server.query(query) for _ in range(5)], [["far"]] * 5)
        self.assertEqual((len(web.seen), server.errors().count("is partial")), (4, 1))

    def test_a_connection_is_reused(self):
        web = Web(self, ANSWER, (503, {}, "busy"), (307, {"Location": "/other"}, "moved"), ANSWER)
        rule = self.write("r.rq", f"SELECT ?o {{ ?s :p ?v SERVICE <{web.url}/sparql> {{ ?s ?p ?o }} }}")
        rows = self.weir(f"--allow-remote={web.url}", "-r", rule, "-i", self.write("d.ttl", "".join(f":s{n} :p 1 .\n" for n in range(5))))
        self.assertEqual((rows.split()[1:], len(web.seen), len({each.port for each in web.seen})), (["far"] * 5, 7, 1))

    def test_compressed_replies(self):
        web = Web(self, (200, {**ROWS, "Content-Encoding": "gzip"}, gzip.compress(ONE_ROW.encode())))
        self.assertEqual(self.ask(web.url), ["far"])
        self.assertIn("gzip", web.seen[0].headers["Accept-Encoding"])
        web = Web(self, (200, {**ROWS, "Content-Encoding": "gzip"}, gzip.compress(ONE_ROW.encode() + b" " * 3000000)))
        self.ask(web.url, "--max-service-size=1M", status=1)
        self.assertIn("--max-service-size", self.errors)
        packed = gzip.compress(DOCUMENT[2].encode())
        for headers in {"Content-Encoding": "gzip"}, {"Content-Type": "application/gzip"}:
            web = Web(self, (200, headers, packed))
            self.assertEqual(self.subjects(web.url, "/d.ttl.gz"), [f"{web.url}/a"])

    def test_the_base_is_the_address_that_answered(self):
        moved = 301, {"Location": "../new/model"}, ""
        for read in self.load, self.subjects:
            web = Web(self, moved, DOCUMENT)
            self.assertEqual(read(web.url, "/old/model"), [f"{web.url}/new/a"])
        web = Web(self, moved, (200, {}, "SELECT (<a> AS ?x) {}"))
        self.assertEqual(self.weir(f"--allow-remote={web.url}", "-q", f"{web.url}/old/q.rq").split(), ["x", f"{web.url}/new/a"])

    def test_the_format_is_that_of_the_option_or_the_type_or_the_suffix(self):
        xml = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Bag rdf:about="a"/></rdf:RDF>'
        plain = 200, {"Content-Type": "text/plain"}, xml
        for path, *replies in ("/d.owl", DOCUMENT), ("/d.owl", plain), ("/d.ttl", (302, {"Location": "d.rdf"}, ""), plain), ("/d.owl", (302, {"Location": "blob"}, ""), plain):
            for read in self.load, self.subjects:
                web = Web(self, *replies)
                self.assertEqual(read(web.url, path), [f"{web.url}/a"])
        web = Web(self, (200, TURTLE, xml))
        self.assertEqual(self.weir(f"--allow-remote={web.url}", f"--input-rdf={web.url}/d.ttl", "-q", "s.rq").split(), ["s", f"{web.url}/a"])

    def test_a_live_input_may_be_quiet_after_its_headers(self):
        def late(stream):
            time.sleep(2.5)
            stream.write(b"<a> <urn:p> 1 .\n")

        web = Web(self, (200, TURTLE, late))
        self.assertEqual(self.subjects(web.url, "/live", "--remote-timeout=2s"), [f"{web.url}/a"])
        self.load(web.url, "/live", "--remote-timeout=100ms", status=1)
        self.assertIn("--remote-timeout", self.errors)


class Secrets(RemoteTest):
    def test_a_password_in_an_address_is_sent_and_never_shown(self):
        for reply in DOCUMENT, (404, {}, "who is reader:open/sesame?"), (200, TURTLE, "<a> <b> ."), (206, *DOCUMENT[1:]):
            for read in self.load, self.subjects:
                web = Web(self, reply)
                good = reply[2] == DOCUMENT[2]
                got = read(web.url.replace("//", "//reader:open%2Fsesame@"), "/d", status=0 if good else 1)
                self.assertEqual((got, web.authorizations()), ([f"{web.url}/a"] * good, [BASIC]))
                self.assertNotIn("sesame", self.errors)

    def test_no_message_has_a_password(self):
        web = Web(self, (200, {}, "SELECT * { ?s ?p ?o } # <a>"))
        host = f"reader:{'long' * 30}sesame@127.0.0.1:{free_port()}"
        allow = f"--allow-remote=http://{host}"
        service = f"SELECT * {{ SERVICE <http://{host}/> {{ ?s ?p ?o }} }}"
        for status, *options in ((1, "-i", f"http://{host}/d"), (1, allow, "-i", f"http://{host}/d"), (1, allow, "-r", f"http://{host}"),
                                 (1, allow, "-i", "http://reader:open/sesame@127.0.0.1/d"), (2, f"http://{host}/d"), (2, "-i", f"other://{host}/d"),
                                 (2, "serve", f"--late-output=http://{host}/d"), (2, "-i", "nats://reader:sesame,x@127.0.0.1/d"),
                                 (1, allow, "-q", self.write("a.rq", service)), (1, "-q", self.write("b.rq", service.replace("?o }", "}"))),
                                 (0, "explain", "-r", self.write("c.rq", service.replace("{ SERVICE", "{ ?s :p ?v SERVICE"))), (0, "explain", "--pass=all", "-r", "c.rq"),
                                 (0, "-r", "c.rq", "--why-not=c"),
                                 (0, f"--allow-remote={web.url}", "--time=-", "--stats", "-r", web.url.replace("//", "//reader:sesame@"))):
            output = self.weir(*options, status=status)
            self.assertNotRegex(output + self.errors, "sesame|longlong", options)

    def test_credentials_from_a_file_or_the_environment(self):
        web = Web(self, ANSWER)
        self.write("password", "reader:open/sesame\n", "")
        self.ask(web.url, f"--credentials={web.url}=password")
        self.ask(web.url, f"--credentials={web.url}/sparql=env:KEY", f"--credentials={web.url}=password", env={**os.environ, "KEY": "t0ken"})
        self.ask(web.url, f"--credentials={web.url}=env:KEY", env={**os.environ, "KEY": "Bearer a:b"})
        self.ask(web.url, f"--credentials={web.url}/other=password", f"--credentials={web.url[:-1]}=password")
        self.assertEqual(web.authorizations(), [BASIC, "Bearer t0ken", "Bearer a:b", None])
        self.ask(Web(self, (401, {}, "")).url, status=1)
        self.assertIn("--credentials", self.errors)
        self.write("two", "sesame\nsesame\n", "")
        for value, words in (("password", "expected the start"), ("https://=password", "expected the start"), (f"{web.url}=missing", "cannot read"),
                             (f"{web.url}=env:WEIR_UNSET", "no variable"), (f"{web.url}=two", "one line")):
            self.weir(f"--credentials={value}", status=2)
            self.assertIn(words, self.errors)
            self.assertNotIn("sesame", self.errors)

    def test_credentials_do_not_follow_a_redirect_to_another_server(self):
        self.write("password", "reader:open/sesame", "")
        for user in "", "reader:open%2Fsesame@":
            other = Web(self, DOCUMENT)
            web = Web(self, (302, {"Location": "/next"}, ""), (302, {"Location": f"{other.url}/d"}, ""))
            self.subjects(web.url.replace("//", "//" + user), "/d", f"--allow-remote={other.url}", *([] if user else [f"--credentials={web.url}=password"]))
            self.assertEqual((web.authorizations(), other.authorizations()), ([BASIC, BASIC], [None]))

    def test_a_state_has_no_secret(self):
        web = Web(self, DOCUMENT, ANSWER)
        server = self.serve("--state=state", f"--allow-remote={web.url}", f"--credentials={web.url}=env:KEY",
                            "-i", web.url.replace("//", "//reader:sesame@") + "/d", environment={"KEY": "sesame"})
        server.update(f"INSERT {{ :s :p ?o }} WHERE {{ SERVICE <{web.url}/sparql> {{ ?s ?p ?o }} }}")
        self.assertEqual(server.query("SELECT ?o { ?s ?p ?o } ORDER BY STR(?o)"), ["1", "far"])
        server.stop()
        self.assertNotIn(b"sesame", (self.folder / "state/weir.db").read_bytes() + server.errors().encode())

    def test_an_authority_and_a_client_certificate(self):
        make_certificates(self.folder)
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=self.folder / "ca.pem")
        tls.load_cert_chain(self.folder / "server.pem")
        tls.verify_mode = ssl.CERT_REQUIRED
        web = Web(self, ANSWER, tls=tls)
        self.assertEqual(self.ask(web.url, "--ca-file=ca.pem", "--client-certificate=client.pem"), ["far"])
        self.ask(web.url, "--ca-file=ca.pem", status=1)
        self.ask(web.url, "--client-certificate=client.pem", status=1)
        self.assertIn("--ca-file", self.errors)
        self.weir("--client-certificate=ca.pem", status=2)
        self.assertIn("has no private key", self.errors)


if __name__ == "__main__":
    unittest.main()
