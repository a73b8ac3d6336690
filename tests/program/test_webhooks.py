"""Results that go to an http address."""
import unittest

from receivers import Receiver
from serving import ServerTest, reading, until, values


class WebhookTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.rules = ["-r", self.write("all.rq", "SELECT ?v { GRAPH ?g { ?r :value ?v } }")]
        self.events = ["--input-events", self.write("e.trig", "".join(map(reading, range(1, 4))))]

    def test_a_run_posts_each_result_in_order(self):
        receiver = Receiver(self)
        self.weir(*self.rules, *self.events, f"--select-output={receiver.url}/hook.rdf?key=k", f"--credentials={receiver.url}=" + self.write("token", "sesame", ""))
        self.assertEqual([(result["id"], result["rule"]) for result in receiver.results()], [(1, "all"), (2, "all"), (3, "all")])
        self.assertEqual(values(receiver.results(), "v"), ["1", "2", "3"])
        self.assertEqual({(post.path, post.headers["Content-Type"], post.headers["Authorization"]) for post in receiver.posts},
                         {("/hook.rdf?key=k", "application/json", "Bearer sesame")})
        self.assertEqual(self.errors, "")

    def test_the_json_is_that_of_the_subscribers(self):
        receiver = Receiver(self)
        server = self.serve("--result-time", "--changes", "--rdf-operations=event", *(f"--{kind}-output={receiver.url}/" for kind in ("select", "ask", "construct")))
        server.put("mixed", "SELECT ?v { GRAPH ?g { ?r :value ?v } } ; ASK { GRAPH ?g { ?r :value 2 } } ; CONSTRUCT { ?r :was ?v } { GRAPH ?g { ?r :value ?v } }")
        server.post(reading(1) + reading(2))
        until(lambda: len(receiver.results()) == server.count("mixed"), "the results")
        self.assertEqual(sorted(receiver.results(), key=lambda result: result["id"]), server.results("mixed"))

    def test_what_only_a_file_can_have_is_refused(self):
        for option, cause in ("--select-output=%s/{rule}", "{rule} is for files"), ("--select-output-csv=%s", "without -csv"):
            self.weir(option % Receiver(self).url, status=2)
            self.assertIn(cause, self.errors)

    def test_retry_after_is_honoured(self):
        answers = [(204, {}), (429, {"Retry-After": "1"}), (500, {})]
        receiver = Receiver(self, lambda result: answers.pop(0) if answers else (200, {}))
        self.weir(*self.rules, *self.events, f"--select-output={receiver.url}/")
        self.assertEqual(values([post.result for post in receiver.posts], "v"), ["1", "2", "2", "2", "3"])
        self.assertGreaterEqual(receiver.posts[2].time - receiver.posts[1].time, 1)
        self.assertEqual(len(receiver.results()), 3)

    def test_a_final_refusal_is_set_aside(self):
        receiver = Receiver(self, lambda result: (422 if result["id"] == 2 else 200, {}))
        self.weir(*self.rules, *self.events, f"--select-output={receiver.url}/hook?key=sesame", status=1)
        self.assertEqual(values(receiver.results(), "v"), ["1", "3"])
        self.assertRegex(self.errors, r"/hook: a result of \d+ bytes is set aside: the receiver answered with status 422")
        self.assertNotIn("sesame", self.errors)

        server = self.serve(*self.rules, f"--select-output={receiver.url}/")
        server.post(reading(1) + reading(2) + reading(3))
        until(lambda: server.metric("outbox_messages") == 0, "the outbox to empty")
        self.assertEqual(server.metric(r"connector_set_aside_total\S+"), 1)

    def test_a_wrong_address_loses_nothing(self):
        receiver = Receiver(self, lambda result: (404, {}))
        server = self.serve(*self.rules, f"--select-output={receiver.url}/")
        server.post(reading(1))
        until(lambda: "status 404; check the address" in server.errors(), "a warning")
        receiver.answer = lambda result: (200, {})
        self.assertEqual(values(until(receiver.results, "the result"), "v"), ["1"])

    def test_a_receiver_that_is_down_holds_up_no_rule_of_a_run(self):
        receiver = Receiver(self)
        receiver.kill()
        copy = self.write("copy.rq", "CONSTRUCT { ?r :was ?v } { GRAPH ?g { ?r :value ?v } }")
        process = self.start(*self.rules, "-r", copy, "--construct-output-nt=-", f"--select-output={receiver.url}/", "--input-events=-")
        for number in range(3):
            process.stdin.write(b"PREFIX : <http://example.org/> PREFIX sosa: <http://www.w3.org/ns/sosa/>\n" + reading(number).encode())
            self.assertIn(f'"{number}"'.encode(), process.stdout.readline())
        receiver.start()
        process.stdin.close()
        self.assertEqual(process.wait(120), 0)
        self.assertEqual(values(receiver.results(), "v"), ["0", "1", "2"])

    def test_a_run_says_what_it_could_not_deliver(self):
        receiver = Receiver(self)
        receiver.kill()
        self.weir(*self.rules, *self.events, "--remote-timeout=300ms", f"--select-output=http://me:sesame@127.0.0.1:{receiver.port}/?key=sesame", status=1)
        self.assertIn("3 results were not delivered", self.errors)
        self.assertNotIn("sesame", self.errors)

    def test_the_outbox_outlasts_a_crash(self):
        receiver = Receiver(self)
        receiver.kill()
        options = ["--state=state", *self.rules, f"--select-output={receiver.url}/"]
        server = self.serve(*options)
        server.post("".join(map(reading, range(300))))
        self.assertEqual(server.count("all"), 300)
        server.kill()
        receiver.start()
        self.serve(*options)
        until(lambda: len(receiver.results()) == 300, "the results")
        self.assertEqual(values(receiver.results(), "v"), list(map(str, range(300))))


if __name__ == "__main__":
    unittest.main()
