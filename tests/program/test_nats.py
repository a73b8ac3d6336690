"""Streams that are set up in other ways, mishaps of NATS servers, and their security."""
import json
import os
import re
import shutil
import time
import unittest

from brokers import NATS, Broker
from certificates import make_certificates, make_nats_operator
from serving import ServerTest, free_port, until
from support import skip_all


def statements(values):
    return "".join(f':s :p "{value}" .\n' for value in values)


class NatsTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.rules = ["-r", self.write("all.rq", "SELECT ?o { ?s ?p ?o }")]

    def worker(self, *options, state="state"):
        return self.serve(f"--state={state}", *self.rules, *options)

    def writer(self, broker, **more):
        return self.worker(f"--select-output={broker.url}/out", "--rdf-operations=event", **more)

    def reader(self, url, *options):
        return self.worker(f"--input-events={url}/in", *options)

    def cluster(self, size, config=""):
        routes = [f"127.0.0.1:{free_port()}" for _ in range(size)]
        nodes = [Broker(self, f"{config}\ncluster {{ name: test, listen: {route}, routes: {json.dumps([f'nats://{each}' for each in routes])} }}") for route in routes]
        until(lambda: all("metadata leader" in node.log.read_text() for node in nodes), "an election")
        return nodes

    def run_with(self, values, *options, **more):
        return self.weir(*self.rules, "--input-events", self.write("e.ttl", statements(values)), *options, **more)

    def assertRead(self, worker, values):
        until(lambda: worker.count("all") >= len(values), "the messages")
        self.assertEqual([result["bindings"]["o"]["value"] for result in worker.results("all")], list(values))

    def assertSent(self, worker, broker, values):
        until(lambda: worker.metric("outbox_messages") == 0, "the outbox to empty")
        self.assertEqual(broker.values("out"), list(values))

    def awaitWarning(self, worker, words):
        until(lambda: words in worker.errors(), f"a warning with {words}")


class Output(NatsTest):
    def test_triple_terms_and_patches_pass_through_a_broker(self):
        broker = Broker(self)
        broker.stream("in")
        broker.stream("log")
        self.weir("publish", f"--to={broker.url}/in", "-i", self.write("e.ttl", ":s :p <<( :a :b 'c'@ar--rtl )>> ."))
        first = self.worker(f"--input={broker.url}/in", f"--patch-output={broker.url}/log", state="first")
        second = self.worker(f"--input={broker.url}/log", state="second")
        until(lambda: second.count("all") == 1, "the patch")
        self.assertEqual(second.results("all")[0]["bindings"]["o"]["value"]["object"]["its:dir"], "rtl")
        first.update("CLEAR DEFAULT")
        until(lambda: second.query("SELECT * { ?s ?p ?o }") == [], "the deletion")

    def test_a_result_that_is_never_taken_is_set_aside(self):
        broker = Broker(self, "max_payload: 8192")
        for number, (settings, size, reason) in enumerate((({"max_msg_size": 4096}, 5000, "message size exceeds maximum allowed"), ({}, 8190, "max_payload of 8192"),
                                                           ({"max_bytes": 4096, "discard": "new"}, 5000, "maximum bytes exceeded"))):
            broker.stream("out", **settings)
            worker = self.writer(broker, state=f"state{number}")
            values = ["x" * size, "a", "y" * size, "b", "c"]
            worker.post(statements(values))
            self.assertSent(worker, broker, "abc")
            self.assertEqual((worker.errors().count("is set aside"), worker.errors().count(reason)), (2, 2))
            self.assertRead(worker, values)
            sink = f'{{role="sink",address="{broker.url}/out"}}'
            self.assertEqual([worker.metric(f"connector_{name}{re.escape(sink)}") for name in ("messages_total", "set_aside_total", "lag_messages")], [3, 2, 0])
            self.run_with(values, f"--select-output={broker.url}/out", status=1)
            self.assertEqual(broker.values("out"), list("abcabc"))
            self.assertIn("2 results were set aside", self.errors)
            self.weir("publish", f"--to={broker.url}/out", "-i", self.write("e.ttl", statements(values[:1])), status=1)
            self.assertIn(reason, self.errors)
            broker.call("STREAM.DELETE.out")

    def test_a_result_that_is_set_aside_takes_none_of_its_partition_with_it(self):
        broker = Broker(self)
        broker.call("STREAM.CREATE.in", name="in", subjects=["in.*"], max_msg_size=1024)
        options = ["-r", self.write("copy.rq", "CONSTRUCT { ?s :q ?o } { ?s :p ?o }"), f"--construct-output={broker.url}/in",
                   "--partition-by=http://example.org/by", "--partitions=2"]
        good = [f"{number}\\n}}\\n" for number in range(3000)]
        events = statements([*good[:100], "x" * 2000, *good[100:]])
        self.weir(*options, "--input-events", self.write("e.ttl", events), status=1)
        self.assertIn("2 results were set aside", self.errors)
        worker = self.serve(*options, "--rdf-operations=event")
        worker.post(events)
        until(lambda: worker.metric("outbox_messages") == 0, "the outbox to empty")
        self.assertEqual(worker.errors().count("is set aside"), 2)
        self.assertRead(self.reader(broker.url, "--partition=1"), [value.replace("\\n", "\n") for value in good] * 2)

    def test_a_full_stream_keeps_the_order(self):
        broker = Broker(self)
        broker.stream("out")
        worker = self.writer(broker)
        worker.post(statements("a"))
        self.assertSent(worker, broker, "a")
        # The short results would fit where the long ones do not.
        broker.stream("out", "UPDATE", max_bytes=3000, discard="new")
        values = ["b" * 1500, "c" * 1500, "d", "e" * 1500, "f"]
        worker.post(statements(values))
        self.awaitWarning(worker, "no room: maximum bytes exceeded")
        self.assertEqual((broker.values("out"), worker.metric("outbox_messages")), (["a", values[0]], 4))
        worker.kill()
        worker = self.writer(broker)
        broker.stream("out", "UPDATE", discard="new")
        self.assertSent(worker, broker, ["a", *values])

    def test_a_short_work_queue_is_filled_in_order(self):
        broker = Broker(self)
        broker.stream("out", retention="workqueue", max_msgs=3, discard="new")
        values = [str(number) for number in range(30)]
        self.writer(broker).post(statements(values))
        got = []
        while len(got) < len(values):
            got.append(until(lambda: broker.values("out"), "a result")[0])
            broker.call("STREAM.MSG.DELETE.out", seq=len(got), no_erase=True)
        self.assertEqual(got, values)

    def test_one_output_does_not_hold_up_another(self):
        broker = Broker(self)
        broker.stream("out")
        options = ["-r", self.write("copy.rq", "CONSTRUCT { ?s :q ?o } { ?s :p ?o }"), "--rdf-operations=event", f"--select-output={broker.url}/out"]
        worker = self.worker(*options, f"--construct-output=nats://127.0.0.1:{free_port()}/copies")
        worker.post(statements(range(300)))
        until(lambda: worker.metric("outbox_messages") == 300, "the rows to go out")
        worker.kill()
        self.weir("serve", "--listen=127.0.0.1:0", "--state=state", *options, status=1)
        self.assertIn("--construct-output needs", self.errors)
        self.assertSent(self.worker(*options, f"--construct-output={broker.url}/copies"), broker, map(str, range(300)))
        self.assertEqual(broker.state("weir-copies")["messages"], 300)

    def test_a_work_queue_after_an_outage(self):
        broker = Broker(self)
        broker.stream("out", retention="workqueue", duplicate_window=10**8, max_consumers=1)
        broker.call("CONSUMER.DURABLE.CREATE.out.theirs", stream_name="out", config={"durable_name": "theirs", "ack_policy": "explicit"})
        worker = self.writer(broker)
        worker.post(statements("a"))
        self.assertSent(worker, broker, "a")
        broker.stop()
        worker.post(statements("bc"))
        worker.kill()
        # The copy is of a worker that has sent them, and died before it could note that.
        shutil.copytree(self.folder / "state", self.folder / "copy")
        worker = self.writer(broker)
        broker.start()
        self.assertSent(worker, broker, "abc")
        time.sleep(0.2)
        broker.stop()
        broker.start()
        worker = self.writer(broker, state="copy")
        worker.post(statements("d"))
        self.assertSent(worker, broker, "abcd")

    def test_a_stream_that_confirms_nothing_is_named(self):
        broker = Broker(self)
        broker.stream("out", no_ack=True)
        self.run_with("a", f"--select-output={broker.url}/out", "--remote-timeout=0s", status=1)
        self.assertIn("no_ack", self.errors)


class Input(NatsTest):
    def test_streams_that_forget_what_is_acknowledged(self):
        for retention in "workqueue", "interest":
            broker = Broker(self)
            broker.stream("in", retention=retention, max_consumers=1)
            options = f"--input-events={broker.url}/in"
            worker = self.worker(options, state=retention)
            until(lambda: broker.state("in")["consumer_count"], "a consumer")
            sent = []
            for number, end in enumerate(("kill", "stop", "kill", "kill")):
                values = [f"{number}-{each}" for each in range(40)]
                sent += values
                broker.send("in", *values[:30])
                getattr(worker, end)()
                broker.send("in", *values[30:])
                if number == 2:
                    broker.stop()
                    broker.start()
                worker = self.worker(options, state=retention)
            self.assertRead(worker, sent)
            until(lambda: broker.state("in")["messages"] == 0, "the acknowledgements")
            self.assertNotIn("dropped", worker.errors())

    def test_what_an_interest_stream_gave_to_a_worker_that_died_comes_first(self):
        broker = Broker(self)
        broker.stream("in", retention="interest")
        worker = self.reader(broker.url)
        name, = until(lambda: broker.call("CONSUMER.NAMES.in")["consumers"], "a consumer")
        worker.stop()
        broker.send("in", "a", "b", "c")
        for _ in range(2):
            broker.request(f"$JS.API.CONSUMER.MSG.NEXT.in.{name}")
        self.assertRead(self.reader(broker.url), "abc")

    def test_a_run_without_a_state_empties_a_work_queue(self):
        broker = Broker(self)
        broker.stream("in", retention="workqueue")
        broker.send("in", *range(100))
        reader = self.start(*self.rules, f"--input-events={broker.url}/in")
        self.assertEqual([reader.stdout.readline().strip() for _ in range(101)], [b"o", *(b"%d" % number for number in range(100))])
        until(lambda: broker.state("in")["messages"] == 0, "the acknowledgements")

    def test_a_limit_on_consumers(self):
        broker = Broker(self)
        broker.stream("in", max_consumers=1)
        for count, value in enumerate("abc", 1):
            worker = self.reader(broker.url)
            broker.send("in", value)
            self.assertRead(worker, "abc"[:count])
            # The consumer of a worker that has died is made to stay, so that only its removal lets the next one in.
            worker.kill()
            config = broker.call("CONSUMER.LIST.in")["consumers"][0]["config"]
            broker.call(f"CONSUMER.DELETE.in.{config['durable_name']}")
            broker.call(f"CONSUMER.DURABLE.CREATE.in.{config['durable_name']}", stream_name="in", config={**config, "inactive_threshold": 0})
        self.weir(*self.rules, f"--input-events={broker.url}/in", "--remote-timeout=0s", status=1)
        self.assertIn("maximum consumers limit reached; remove another", self.errors)

    def test_a_stream_that_is_restored_from_an_older_copy(self):
        for retention, is_running, later in ("limits", True, "defg"), ("limits", False, "d"), ("limits", False, "defg"), ("workqueue", False, "defg"), ("interest", False, "defg"):
            broker = Broker(self)
            broker.stream("in", retention=retention)
            options, state = f"--input-events={broker.url}/in", f"state{broker.port}"
            worker = self.worker(options, state=state)
            until(lambda: broker.state("in")["consumer_count"], "a consumer")
            worker.stop()
            broker.send("in", "a")
            broker.stop()
            shutil.copytree(broker.folder, self.folder / "copy")
            broker.start()
            broker.send("in", "b", "c")
            worker = self.worker(options, state=state)
            self.assertRead(worker, "abc")
            if not is_running:
                worker.stop()
            broker.stop()
            shutil.rmtree(broker.folder)
            (self.folder / "copy").rename(broker.folder)
            broker.start()
            broker.send("in", *later)
            if not is_running:
                worker = self.worker(options, state=state)
            self.assertRead(worker, "abc" + later)
            self.assertIn("restored from an older copy since message 3 was read, and is read from message 2", worker.errors())
            worker.stop()
            worker = self.worker(options, state=state)
            broker.send("in", "z")
            self.assertRead(worker, "abc" + later + "z")
            self.assertNotIn("warning", worker.errors())

    def test_streams_are_made_on_a_cluster_of_two(self):
        nodes = self.cluster(2)
        self.run_with("ab", f"--select-output={nodes[0].url}/out", "--remote-timeout=2m")
        self.assertEqual((nodes[1].values("weir-out"), nodes[1].call("STREAM.INFO.weir-out")["config"]["num_replicas"]), (["a", "b"], 2))

    def test_headers_are_validated(self):
        broker = Broker(self)
        broker.stream("in")
        wrong = [{"Weir_Base": b"http://example.org/a b>"}, {"Weir_Base": b"relative/"}, {"Weir_Base": b"http://example.org/\xff"}, {"Weir_Scope": b"%dx" % 2**62},
                 {"Weir_Scope": b"7"}, {"Weir_Clock": b"soon"}, {"Weir_Kind": b"other"}, {"Content_Type": b"image/png"}, {"Weir_Kind": b"rules", "Weir_Name": b"%ff"}]
        for headers in wrong:
            broker.send("in", "wrong", **headers)
        broker.send("in", "right", Weir_Base=b"http://user:sesame@example.org/")
        self.write("all.rq", "SELECT ?s ?o { ?s ?p ?o }")
        worker = self.reader(broker.url)
        self.assertRead(worker, ["right"])
        self.assertEqual((worker.results("all")[0]["bindings"]["s"]["value"], worker.errors().count("is not understood; expected")), ("http://example.org/s", len(wrong)))
        reader = self.start(*self.rules, "--on-error=skip", f"--input-events={broker.url}/in")
        self.assertEqual([reader.stdout.readline() for _ in range(2)], [b"s,o\r\n", b"http://example.org/s,right\r\n"])


class Security(NatsTest):
    def restricted(self, **users):
        """A server with a user for each set of permissions."""
        listed = [{"user": name, "password": "sesame", "permissions": permissions} for name, permissions in users.items()]
        broker = Broker(self, f"authorization: {json.dumps({'users': [{'user': 'all', 'password': 'all'}, *listed]})}", **{"user": "all", "pass": "all"})
        broker.stream("in")
        broker.stream("out")
        return broker, lambda name: broker.url.replace("//", f"//{name}:sesame@")

    def test_a_missing_permission_is_named(self):
        denied = ["out", "$JS.API.STREAM.NAMES", "$JS.API.STREAM.INFO.in", "$JS.API.CONSUMER.DURABLE.CREATE.in.>", "$JS.API.CONSUMER.MSG.NEXT.in.>", "$JS.ACK.in.>"]
        broker, url_of = self.restricted(deaf={"subscribe": {"deny": ["_INBOX.>"]}}, **{f"u{n}": {"publish": {"deny": [subject]}} for n, subject in enumerate(denied)})
        broker.send("in", "a")
        for user, words in ("deaf", 'subscribe to "_INBOX.>"'), *((f"u{n}", f'publish to "{subject}"') for n, subject in enumerate(denied)):
            worker = self.worker(f"--input-events={url_of(user)}/in", f"--select-output={url_of(user)}/out", state=user)
            self.awaitWarning(worker, f"the user may not {words}")
            self.assertNotIn("sesame", worker.errors())
            worker.kill()

    def test_the_least_permissions_for_an_output(self):
        broker, url_of = self.restricted(least={"publish": {"allow": ["out", "$JS.API.STREAM.NAMES"]}, "subscribe": {"allow": ["_INBOX.>"]}})
        self.run_with("abc", f"--select-output={url_of('least')}/out")
        self.assertEqual((broker.values("out"), self.errors), (list("abc"), ""))

    def assertWorks(self, url, *options, **more):
        """As an output, as an input, and for a worker."""
        self.weir("publish", f"--to={url}/in", "-i", self.write("e.ttl", statements("a")), *options, **more)
        worker = self.serve(*self.rules, f"--input-events={url}/in", f"--select-output={url}/out", *options, environment=more.get("env"))
        until(lambda: worker.count("all") > 0 and worker.metric("outbox_messages") == 0, "a result to go out")
        worker.stop()
        self.assertNotIn("sesame", self.errors + worker.errors())

    def assertRefused(self, url, words, *options):
        self.run_with("a", f"--select-output={url}/out", "--remote-timeout=0s", *options, status=1)
        self.assertIn(words, self.errors)
        self.assertNotIn("sesame", self.errors)

    def test_tls(self):
        make_certificates(self.folder)
        self.assertRefused(Broker(self).url.replace("nats:", "tls:"), "needs a server that requires TLS")
        port = Broker(self, 'tls { cert_file: "server.pem", key_file: "server.pem" }').port
        for scheme in "tls", "nats":
            self.assertWorks(f"{scheme}://localhost:{port}", "--ca-file=ca.pem")
            self.assertRefused(f"{scheme}://localhost:{port}", "--ca-file")
            self.assertRefused(f"{scheme}://127.0.0.1:{port}", "mismatch", "--ca-file=ca.pem")
        port = Broker(self, 'tls { cert_file: "server.pem", key_file: "server.pem", ca_file: "ca.pem", verify: true }').port
        self.assertWorks(f"tls://localhost:{port}", "--ca-file=ca.pem", "--client-certificate=client.pem")
        self.assertRefused(f"tls://localhost:{port}", "--client-certificate", "--ca-file=ca.pem")

    def test_the_other_members_of_a_cluster_get_the_same_name_and_token(self):
        make_certificates(self.folder)
        nodes = self.cluster(3, 'tls { cert_file: "server.pem", key_file: "server.pem" }, authorization { token: sesame }')
        url = f"tls://localhost:{nodes[0].port}"
        worker = self.worker(f"--select-output={url}/out", "--ca-file=ca.pem", f"--credentials={url}={self.write('token', 'sesame', '')}")
        for value in "ab":
            worker.post(statements(value))
            until(lambda: worker.metric("outbox_messages") == 0, "the result to go out")
            nodes[0].stop()
        self.assertEqual((worker.count("all"), "set aside" in worker.errors()), (2, False))

    def test_tokens_and_passwords(self):
        url = Broker(self, "authorization { token: sesame }").url
        self.assertWorks(url, f"--credentials={url}=env:KEY", env={**os.environ, "KEY": "sesame"})
        self.assertWorks(url.replace("//", "//sesame@"))
        self.assertRefused(url, "--credentials")
        self.assertRefused(url, "--credentials", f"--credentials={url}={self.write('wrong', 'sesame2', '')}")
        url = Broker(self, """authorization { user: reader, password: 'open/"sesame",@' }""").url
        self.write("password", 'reader:open/"sesame",@', "")
        self.assertWorks(url, f"--credentials={url}=password")

    def test_a_credentials_file(self):
        config, seed = make_nats_operator(self.folder)
        url = Broker(self, config).url
        self.assertWorks(url, f"--credentials={url}=user.creds")
        self.assertRefused(url, "--credentials")
        self.weir("--credentials=https://127.0.0.1=user.creds", status=2)
        self.assertNotIn(seed, self.errors)


if __name__ == "__main__":
    if not NATS:
        skip_all("nats-server is not installed")
    unittest.main()
