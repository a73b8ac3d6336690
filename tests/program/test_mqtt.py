"""MQTT as an input and an output, against a real broker."""
import csv
import json
import random
import re
import shlex
import shutil
import sqlite3
import subprocess
import time
import unittest

from certificates import make_certificates
from mosquittos import MOSQUITTO, Mosquitto, Relay
from receivers import Receiver
from serving import ServerTest, until, values
from support import ROOT, shell, skip_all


def statements(numbers):
    return [f"<urn:s> <urn:p> {number} ." for number in numbers]


class MqttTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.rules = ["-r", self.write("all.rq", "SELECT ?o { ?s <urn:p> ?o }")]

    def worker(self, url, *options):
        return self.serve("--state=state", *self.rules, f"--input-events={url}/in", *options)

    def assertRead(self, worker, numbers):
        until(lambda: worker.count("all") >= len(numbers), "the messages")
        self.assertEqual(values(worker.results("all"), "o"), list(map(str, numbers)))

    def test_wildcards_topics_and_malformed_messages(self):
        broker = Mosquitto(self)
        rules = self.write("t.rq", "PREFIX weir: <urn:weir:> SELECT ?topic ?v { ?row weir:topic ?topic ; :v ?v }")
        process = self.start("-r", rules, "--row-base=http://example.org/", "--rdf-operations=event", f"--input-json={broker.url}/plant/+/#")
        broker.await_subscriptions()
        broker.send("plant/a/heat", '{"v": 1, "inner": {"v": 9}}', "{broken", options=["-V", "5", "-D", "publish", "content-type", "text/plain"])
        broker.send("elsewhere/a", '{"v": 2}')
        broker.send("plant/b", "")
        broker.send("plant/b", '{"v": 3}')
        self.assertEqual([process.stdout.readline().strip() for _ in range(3)], [b"topic,v", b"plant/a/heat,1", b"plant/b,3"])
        self.assertIn(b"/plant/a/heat#2:1:", process.stderr.readline())

    def test_a_bad_header_costs_only_its_message(self):
        broker = Mosquitto(self)
        process = self.start("-r", self.write("v.rq", "SELECT ?v { ?row :v ?v }"), "--row-base=http://example.org/", f"--input-csv={broker.url}/in")
        broker.await_subscriptions()
        for text in "2", "v,v", "v\n3":
            broker.send("in", text)
        self.assertEqual([process.stdout.readline().strip() for _ in range(2)], [b"v", b"3"])
        self.assertIn(b"expected a header", process.stderr.readline())

    def test_the_topic_outlasts_a_restart(self):
        broker = Mosquitto(self)
        options = ["--state=state", f"--input-trig={broker.url}/#"]
        server = self.serve(*options)
        broker.await_subscriptions()
        broker.send("a/b", "<urn:g> { <urn:s> <urn:p> [ <urn:q> 1 ] }")
        query = "SELECT ?s ?t { GRAPH ?g { ?s <urn:weir:topic> ?t } }"
        self.assertEqual(until(lambda: server.query(query), "the message"), ["urn:s,a/b"])
        server.kill()
        self.assertEqual(self.serve(*options).query(query), ["urn:s,a/b"])

    def test_results_are_published_and_a_large_one_is_set_aside(self):
        broker = Mosquitto(self, "allow_anonymous true\nmax_packet_size 1000")
        heard = broker.listen("out")
        texts = [*map(str, range(50)), "x" * 2000, "last"]
        events = self.write("e.ttl", "\n".join(statements(f'"{text}"' for text in texts)))
        self.weir(*self.rules, "--input-events", events, f"--select-output={broker.url}/out", status=1)
        self.assertIn("is set aside: it is larger than the broker takes", self.errors)
        until(lambda: "last" in heard.read_text(), "the results")
        self.assertEqual(values(map(json.loads, heard.read_text().splitlines()), "o"), texts[:50] + ["last"])

    def test_publish_sends_rules_and_events_to_a_worker(self):
        broker = Mosquitto(self)
        worker = self.serve("--state=state", f"--input-events={broker.url}/in")
        broker.await_subscriptions()
        self.weir("publish", f"--to={broker.url}/in", *self.rules, "-i", self.write("e.ttl", "\n".join(statements([1, 2]))))
        until(lambda: "all" in worker.call("GET", "/rules"), "the rules")
        self.assertRead(worker, [1, 2])

    def test_the_session_keeps_what_comes_meanwhile(self):
        for is_old in False, True:
            with self.subTest(is_old=is_old):
                broker = Mosquitto(self)
                options = [f"--state=state{is_old}", *self.rules, f"--input-events={Relay(self, broker, is_old).url}/in"]
                worker = self.serve(*options)
                broker.await_subscriptions()
                broker.send("in", *statements([1, 2]))
                self.assertRead(worker, [1, 2])
                until(lambda: broker.log.read_text().count("Received PUBACK") == 2, "the acknowledgements")
                worker.kill()
                broker.send("in", *statements([3, 4]))
                worker = self.serve(*options)
                self.assertRead(worker, [1, 2, 3, 4])
                self.assertNotIn("warning", worker.errors())

    def test_a_lost_session_is_warned_of(self):
        broker = Mosquitto(self)
        worker = self.worker(broker.url)
        broker.await_subscriptions()
        broker.kill()
        (broker.folder / "mosquitto.db").unlink(missing_ok=True)
        broker.start()
        until(lambda: "the broker has not kept weir's session" in worker.errors(), "a warning")
        broker.send("in", *statements([1]))
        self.assertRead(worker, [1])

    def test_a_message_is_acknowledged_only_when_it_is_stored(self):
        broker = Mosquitto(self)
        relay = Relay(self, broker)
        worker = self.worker(relay.url)
        broker.await_subscriptions()
        lock = sqlite3.connect(next((self.folder / "state").glob("*.db")), timeout=60, isolation_level=None)
        lock.execute("BEGIN IMMEDIATE")
        broker.send("in", *statements([1]))
        until(lambda: worker.call("GET", "/health").strip() != "ok", "the worker to meet the lock")
        self.assertEqual(relay.acknowledgements, 0)
        worker.kill()
        lock.close()
        self.assertRead(self.worker(relay.url), [1])
        until(lambda: relay.acknowledgements == 1, "the acknowledgement")

    def test_what_was_stored_but_not_acknowledged_is_not_taken_again(self):
        broker = Mosquitto(self)
        relay = Relay(self, broker)
        worker = self.worker(relay.url)
        broker.await_subscriptions()
        broker.send("in", *statements([1]))
        until(lambda: relay.acknowledgements == 1, "the acknowledgement")
        relay.swallows = True
        broker.send("in", *statements([2]))
        until(lambda: relay.acknowledgements == 2, "the acknowledgement")
        worker.kill()
        relay.swallows = False
        broker.send("in", *statements([2, 3]))
        self.assertRead(self.worker(relay.url), [1, 2, 2, 3])

    def test_tls_and_passwords(self):
        make_certificates(self.folder)
        subprocess.run(["mosquitto_passwd", "-b", "-c", "users", "me", "sesame"], cwd=self.folder, check=True)
        broker = Mosquitto(self, "password_file users\ncafile ca.pem\ncertfile server.pem\nkeyfile server.pem\nrequire_certificate true")
        url = f"mqtts://localhost:{broker.port}"
        trust, certificate, login = "--ca-file=ca.pem", "--client-certificate=client.pem", f"--credentials={url}=" + self.write("login", "me:sesame", "")
        publish = ["publish", "--remote-timeout=1s", "-i", self.write("e.ttl", statements([1])[0])]
        for options, words in [([f"--to={url}/in", certificate, login], "give --ca-file"), ([f"--to={url}/in", trust, certificate], "--credentials"),
                               ([f"--to=mqtts://me:wrong-sesame@localhost:{broker.port}/in", trust, certificate], "does not accept this user"),
                               ([f"--to=mqtts://me:sesame@127.0.0.1:{broker.port}/in", trust, certificate], "host name")]:
            self.weir(*publish, *options, status=1)
            self.assertIn(words, self.errors)
            self.assertNotIn("sesame", self.errors)
        worker = self.worker(url, trust, certificate, login)
        broker.await_subscriptions()
        self.weir(*publish, f"--to={url}/in", trust, certificate, login, "--remote-timeout=60s")
        self.assertRead(worker, [1])

    def test_malformed_addresses(self):
        for option, words in [("--input-events=mqtt://host", "expected mqtt://HOST[:PORT]/TOPIC"), ("--input-events=mqtt://host/a/#/b", "one whole level"),
                              ("--select-output=mqtt://host/a/+", "cannot have the wildcards"), ("--input-events=mqtt://me:ses/ame@host/a", "--credentials")]:
            self.weir(*self.rules, option, status=2)
            self.assertIn(words, self.errors)
            self.assertNotIn("ame", self.errors)

    def test_the_building_example_runs_from_mqtt_to_a_webhook(self):
        broker, receiver = Mosquitto(self, "allow_anonymous true\nautosave_on_changes false"), Receiver(self)
        shutil.copytree(ROOT / "examples/building", self.folder, dirs_exist_ok=True)
        command, publish = re.findall(r"```sh\n(.*?)```", self.read("README.md").partition("## From MQTT")[2], re.S)
        self.start(*shlex.split(command.replace("\\\n", "").replace("mqtt://127.0.0.1:1883", broker.url).replace("http://127.0.0.1:8080", receiver.url))[1:])
        broker.await_subscriptions()
        self.assertEqual(shell(f"{publish.strip()} -h 127.0.0.1 -p {broker.port}", self.folder).returncode, 0)
        expected = [(row["time"], row["rule"], row["handler"][1:]) for row in csv.DictReader(self.read("expected.csv").splitlines())]
        until(lambda: len(receiver.results()) >= len(expected), "the alarms")
        self.assertEqual([(result["time"], result["rule"], result["bindings"]["handler"]["value"].rpartition("/")[2]) for result in receiver.results()], expected)

    def test_nothing_is_lost_whatever_is_killed(self):
        dice, broker, receiver = random.Random(19), Mosquitto(self), Receiver(self)
        options = [broker.url, f"--select-output={receiver.url}/"]
        worker = self.worker(*options)
        broker.await_subscriptions()
        for start in range(0, 720, 40):
            broker.send("in", *statements(range(start, start + 40)))
            victim = dice.choice([worker, broker, receiver])
            if victim is broker:
                broker.settle()
            time.sleep(dice.random() / 20)
            victim.kill()
            time.sleep(dice.random() / 20)
            if victim is worker:
                worker = self.worker(*options)
            else:
                victim.start()
        until(lambda: "719" in values(receiver.results(), "o"), "the last result")
        self.assertEqual(list(dict.fromkeys(values(receiver.results(), "o"))), list(map(str, range(720))))
        self.assertEqual(receiver.results(), worker.results("all")[:len(receiver.results())])


if __name__ == "__main__":
    if not MOSQUITTO:
        skip_all("mosquitto is not installed")
    unittest.main()
