"""Starting MQTT brokers, and talking to them."""
import os
import shutil
import socket
import subprocess
import threading

from serving import free_port, until

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")


class Mosquitto:
    """A broker that stores each change at once, so that it survives being killed."""

    def __init__(self, test, config="allow_anonymous true", login=()):
        self.test, self.port, self.login = test, free_port(), login
        self.url, self.folder = f"mqtt://127.0.0.1:{self.port}", test.folder / f"mosquitto{self.port}"
        self.folder.mkdir()
        self.log = self.folder / "log"
        (self.folder / "conf").write_text(
            f"user root\npersistence true\npersistence_location {self.folder}/\nautosave_on_changes true\nautosave_interval 1\n"
            f"max_queued_messages 0\nlog_type all\nlistener {self.port} 127.0.0.1\n{config}\n")
        self.start()

    def start(self):
        with self.log.open("w") as log:
            self.process = self.test.enterContext(subprocess.Popen([MOSQUITTO, "-c", self.folder / "conf"], cwd=self.test.folder, stderr=log))
        self.test.addCleanup(self.process.kill)
        until(lambda: " running" in self.log.read_text() or self.process.poll() is not None, "the broker")
        assert self.process.poll() is None, self.log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def settle(self):
        """Waits until the broker has stored all that it has acknowledged, which it does just afterwards."""
        for _ in range(2):
            self.send("unread", "x")

    def await_subscriptions(self, count=1):
        until(lambda: self.log.read_text().count("Sending SUBACK") >= count, "a subscription")

    def send(self, topic, *lines, options=()):
        subprocess.run(["mosquitto_pub", "-h", "127.0.0.1", "-p", str(self.port), *self.login, "-q", "1", "-t", topic, *options,
                        *(["-m", lines[0]] if len(lines) == 1 else ["-l"])], input="".join(f"{line}\n" for line in lines), text=True, check=True)

    def listen(self, topic):
        """A file that gets a line for each message."""
        before, path = self.log.read_text().count("Sending SUBACK"), self.folder / f"heard{free_port()}"
        with path.open("w") as lines:
            process = self.test.enterContext(subprocess.Popen(
                ["mosquitto_sub", "-h", "127.0.0.1", "-p", str(self.port), *self.login, "-q", "1", "-t", topic], stdout=lines))
        self.test.addCleanup(process.kill)
        self.await_subscriptions(before + 1)
        return path


class Relay:
    """Stands before a broker. It counts a client's PUBACKs and can swallow them, and can refuse MQTT 5 as an old broker does."""

    def __init__(self, test, broker, refuses_version_5=False):
        self.broker, self.refuses_version_5, self.swallows, self.acknowledgements = broker, refuses_version_5, False, 0
        self.listener = test.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.url = f"mqtt://127.0.0.1:{self.listener.getsockname()[1]}"
        self.spawn(self.accept)

    @staticmethod
    def spawn(work, *arguments):
        def run():
            try:
                work(*arguments)
            except (OSError, IndexError):
                pass
        threading.Thread(target=run, daemon=True).start()

    def accept(self):
        while True:
            self.spawn(self.serve, self.listener.accept()[0])

    def serve(self, client):
        with client, client.makefile("rb") as packets, socket.create_connection(("127.0.0.1", self.broker.port)) as broker:
            self.spawn(self.answer, broker, client)
            while head := packets.read(2):
                while head[-1] & 128:
                    head += packets.read(1)
                body = packets.read(sum((byte & 127) << 7 * place for place, byte in enumerate(head[1:])))
                if head[0] == 0x10 and body[6] == 5 and self.refuses_version_5:
                    return client.sendall(b"\x20\x02\x00\x01")
                self.acknowledgements += head[0] == 0x40
                if head[0] != 0x40 or not self.swallows:
                    broker.sendall(head + body)

    @staticmethod
    def answer(broker, client):
        while data := broker.recv(65536):
            client.sendall(data)
        client.shutdown(socket.SHUT_RDWR)
