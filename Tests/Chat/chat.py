"""Runs carob-chat as its users do. Arguments: the program, and 1 if it was built with NATS."""
import json
import os
import re
import resource
import selectors
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

CHAT, HAS_NATS = sys.argv[1], sys.argv[2] == "1"
NATS = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin")
TIMEOUT = 120


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)
    return result


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=TIMEOUT)
        self.file = self.socket.makefile("rb")
        self.send, self.line = self.socket.sendall, self.file.readline

    def stats(self):
        self.send(b"/stats\n")
        return self.line()

    def close(self):
        self.file.close()
        self.socket.close()


class Chat(unittest.TestCase):
    def start(self, *command):
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def serve(self, *arguments):
        server = self.start(CHAT, "--port", "0", *arguments)
        server.port = int(re.fullmatch(r"listening on 127\.0\.0\.1:(\d+)\n", server.stdout.readline())[1])
        return server

    def join(self, server, count):
        clients = [Client(server.port) for _ in range(count)]
        for client in clients:
            self.addCleanup(client.close)
        wait_for(lambda: clients[-1].stats().startswith(b"clients: %d," % count))
        return clients

    def stop(self, server, number=signal.SIGTERM):
        server.send_signal(number)
        self.assertEqual(server.wait(TIMEOUT), 0)
        self.assertEqual(server.stderr.read(), "")

    def test_relays_to_the_others_and_answers_commands(self):
        server = self.serve()
        ann, bob = self.join(server, 2)
        ann.send("héllo %s {}\r\n".encode() + b"\xff\x00\n\n")
        said = ["héllo %s {}\n".encode(), b"\xff\x00\n", b"\n"]
        self.assertEqual([bob.line() for _ in said], said)
        self.assertEqual(ann.stats(), b"clients: 2, lines: 3\n")
        bob.send(b"/history\n")
        self.assertEqual([bob.line() for _ in said], said)
        ann.send(b"last words")
        ann.close()
        self.assertEqual(bob.line(), b"last words\n")
        self.stop(server)
        self.assertEqual(bob.line(), b"")

    def test_ends_cleanly_on_a_signal_straight_after_starting(self):
        for number in (signal.SIGTERM, signal.SIGINT):
            self.stop(self.serve(), number)

    def test_names_what_is_wrong_with_its_arguments(self):
        busy = str(self.serve().port)
        for arguments, status, text in [(["--port"], 2, "needs a value"), (["--port=80x"], 2, "'80x'"),
                                        (["--port", "65536"], 2, "65535"), (["-x"], 2, "'-x'"),
                                        (["--port", busy], 1, busy + ": address already in use")]:
            result = subprocess.run([CHAT, *arguments], capture_output=True, text=True, timeout=TIMEOUT)
            self.assertEqual(result.returncode, status)
            self.assertIn(text, result.stderr)

    def test_an_endless_line_drops_only_its_sender(self):
        server = self.serve()
        ann, bob = self.join(server, 2)
        with self.assertRaises(ConnectionError):
            for _ in range(1000):
                ann.send(b"x" * 100_000)
        wait_for(lambda: bob.stats() == b"clients: 1, lines: 0\n")
        self.stop(server)

    def test_a_thousand_clients_lose_no_line(self):
        count = 1000
        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
        server = self.serve()
        clients = self.join(server, count)
        lines = [b"%04d" % index for index in range(count)]
        for client, line in zip(clients, lines):
            client.send(line + b"\n")
        for index, client in enumerate(clients):
            self.assertEqual(sorted(client.file.read(5 * (count - 1)).split()), lines[:index] + lines[index + 1:])
        self.stop(server)

    def test_a_client_that_stops_reading_neither_stalls_the_others_nor_grows_memory(self):
        server = self.serve()
        _, speaker, reader = self.join(server, 3)
        count, filler = 10_000, b"x" * 10_000 + b"\n"
        flood = threading.Thread(target=lambda: [speaker.send(b"%d" % index + filler) for index in range(count)])
        flood.start()
        for index in range(count):
            self.assertTrue(reader.line() == b"%d" % index + filler, index)
        flood.join()
        self.assertEqual(reader.stats(), b"clients: 2, lines: %d\n" % count)
        status = Path(f"/proc/{server.pid}/status").read_text()
        kilobytes = {name: int(size) for name, size in re.findall(r"(\w+):\s+(\d+) kB", status)}
        is_sanitized = kilobytes["VmSize"] > 1 << 30
        if not is_sanitized:
            self.assertLess(kilobytes["VmHWM"], 60_000)
        self.stop(server)

    def start_nats(self, port):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        nats = self.start(NATS, "-a", "127.0.0.1", "-p", str(port), "--ports_file_dir", directory.name)
        ports = wait_for(lambda: "".join(file.read_text() for file in Path(directory.name).iterdir()))
        nats.url = json.loads(ports)["nats"][0]
        return nats

    def exchange(self, speaker, hearer):
        """Lines are lost until both servers have reconnected, so it probes first."""
        with selectors.DefaultSelector() as selector:
            selector.register(hearer.socket, selectors.EVENT_READ)
            wait_for(lambda: speaker.send(b"probe\n") or selector.select(0.1))
        speaker.send(b"one \xff\ntwo\n")
        self.assertEqual(next(line for line in iter(hearer.line, None) if line != b"probe\n"), b"one \xff\n")
        self.assertEqual(hearer.line(), b"two\n")

    @unittest.skipUnless(HAS_NATS and NATS, "needs nats.c and nats-server")
    def test_two_servers_share_a_room_across_a_restart_of_nats(self):
        nats = self.start_nats(-1)
        servers = [self.serve("--nats", nats.url) for _ in range(2)]
        (ann,), (bob,) = (self.join(server, 1) for server in servers)
        for restarts in (True, False):
            self.exchange(ann, bob)
            self.exchange(bob, ann)
            if restarts:
                nats.kill()
                nats.wait()
                nats = self.start_nats(nats.url.rsplit(":")[-1])
        self.assertRegex(bob.stats(), b"^clients: 1,")  # His own lines did not come back.
        for server in servers:
            self.stop(server)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
