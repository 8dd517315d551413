"""Runs carob-feeds as a user would, against feeds that this test serves on loopback."""

import http.server
import json
import os
import signal
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

PROGRAM = Path(os.environ["CAROB_BIN_DIR"]) / "carob-feeds"
TIMEOUT = 60


class FeedHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        replies = self.server.replies[self.path]
        status, entries = replies.pop(0) if len(replies) > 1 else replies[0]
        body = json.dumps(entries).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def create_entries(*ids):
    return [{"id": id, "title": f"Title {id}"} for id in ids]


class Feeds(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "TMPDIR": str(self.home)}
        self.log = self.home / "log"

    def run_client(self, *arguments, status=0, **variables):
        result = subprocess.run([PROGRAM, *arguments], env=self.environment | variables, capture_output=True,
                                encoding="utf-8", timeout=TIMEOUT)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr if status else result.stdout

    def serve_feeds(self, replies):
        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), FeedHandler))
        server.replies = replies
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def write_configuration(self, **options):
        (self.home / ".config").mkdir(exist_ok=True)
        (self.home / ".config/carob-feeds.json").write_text(json.dumps(options))

    def start_daemon(self):
        daemon = self.enterContext(subprocess.Popen([PROGRAM, "serve"], env=self.environment,
                                                    stderr=self.enterContext(self.log.open("w"))))
        self.addCleanup(daemon.kill)
        return daemon

    def wait_for_text(self, path, text):
        deadline = time.monotonic() + TIMEOUT
        while not path.exists() or text not in path.read_text():
            self.assertLess(time.monotonic(), deadline, self.log.read_text())
            time.sleep(0.01)

    def test_demonstration(self):
        status, refresh, entry = self.run_client().splitlines()
        self.assertEqual((status, refresh, json.loads(entry)["title"]), ("2 entries", "1 new entry", "Émile"))
        self.assertEqual(list(self.home.iterdir()), [])

    def test_usage_errors(self):
        self.assertIn("--concurrency", self.run_client("serve", "--concurrency", "0", status=2))
        self.assertIn("carob-feeds/control", self.run_client("status", status=1))

    def test_daemon_life_cycle(self):
        replies = {"/a": [(503, None), (200, create_entries(1, 2))], "/b": [(200, create_entries(1))],
                   "/invalid": [(200, [{"id": 1}])]}
        origin = self.serve_feeds(replies)
        hook = ["tee", "-a", str(self.home / "hook")]
        self.write_configuration(feed=[f"{origin}/a", f"{origin}/invalid"], hook=hook)
        daemon = self.start_daemon()
        self.wait_for_text(self.home / "hook", "Title 2")
        self.wait_for_text(self.log, "title")
        self.assertEqual(self.run_client("status", LANG="de_AT.UTF-8"), "2 Einträge\n")

        self.write_configuration(feeds=[])
        self.wait_for_text(self.log, "did you mean 'feed'?")
        self.write_configuration(feed=[f"{origin}/a", f"{origin}/b"], hook=hook)
        self.wait_for_text(self.home / "hook", "/b#1")
        replies["/a"] = [(200, [{"id": 2, "title": "Edited"}, *create_entries(3)])]
        self.assertEqual(self.run_client("refresh"), "1 new entry\n")
        self.assertEqual((self.home / "hook").read_text().count("title"), 4)

        daemon.kill()
        daemon.wait()
        self.write_configuration(feed=[f"{origin}/b"])
        daemon = self.start_daemon()
        self.wait_for_text(self.log, "synchronized")
        self.assertEqual(self.run_client("status"), "4 entries\n")
        self.assertEqual(json.loads(self.run_client("query", "edit")), {"id": f"{origin}/a#2", "title": "Edited"})
        daemon.send_signal(signal.SIGTERM)
        self.assertEqual(daemon.wait(TIMEOUT), 0, self.log.read_text())
        self.assertFalse((self.home / ".local/share/carob-feeds/control").exists())


if __name__ == "__main__":
    unittest.main()
