"""The page that `graph --html` writes, driven in headless Chromium from a local file."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import unittest

from harness import CORPUS, CommandCase, build_shop_archive

CHROMIUM = shutil.which("chromium")
if not CHROMIUM:
    sys.exit(77)

DRIVER = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const current = () => all(".current").filter(line => line.checkVisibility()).map(line => line.textContent);
function find(text) {
  all("#search")[0].value = text;
  all("#search")[0].dispatchEvent(new Event("input"));
  return all("#results a");
}
document.documentElement.dataset.result = JSON.stringify((() => { %s })());
</script>"""


class Page(CommandCase):
    def browse(self, file, script):
        """Runs `script` after the page's own script, and returns its result."""
        page = self.write_file("page.html", self.get_text("graph", "--html", file) + DRIVER % script)
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            f"--user-data-dir={self.directory}/profile",
        ]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        dom = subprocess.run(
            [CHROMIUM, *flags, "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=300, check=True
        )
        return json.loads(html.unescape(re.search(r'data-result="([^"]*)"', dom.stdout)[1]))

    def test_search_results_and_links_reveal_their_targets(self):
        result = self.browse(
            self.write_file("shop", build_shop_archive()),
            """
            const found = find("LIMA"), paths = found.map(link => link.lastChild.textContent);
            found[0].click();
            const value = current();
            find("30.0")[0].click();
            all("main a").find(link => link.textContent === "→ Customer").click();
            const shared = current(), opened = all(".current")[0].parentNode.textContent;
            all("#collapse")[0].click();
            return [paths, value, shared, opened.includes("Oslo"), current(), find("nowhere").length];""",
        )
        self.assertEqual(result, [["orders.1.by.city"], ['city: "Lima"'], ["by: Customer"], True, [], 0])

    def test_markup_is_escaped_and_long_lists_load_in_batches(self):
        markup = "<!--<script></script><img src=x onerror=alert(1)>"
        result = self.browse(
            self.write_file("<b>&amp;", json.dumps({markup: markup, "list": list(range(2000))})),
            """
            const leaf = all(".leaf")[0].textContent;
            find("700")[0].click();
            const rows = all(".leaf").length;
            find("1999")[0].click();
            return [document.title, all("img, b").length, leaf, rows < 1500, current()];""",
        )
        self.assertEqual(result, ["<b>&amp;", 0, f'{markup}: "{markup}"', True, ["1999: 1999"]])

    @unittest.skipUnless(CORPUS.is_dir(), "needs the sample files")
    def test_each_link_of_the_largest_real_archive_leads_to_its_object(self):
        largest = max((CORPUS / "archives").iterdir(), key=lambda path: path.stat().st_size)
        links, broken_link_count = self.browse(
            largest,
            """
            find("NSTableView").forEach(link => link.click());
            const links = all("main a");
            return [links.length, links.filter(link => (link.click(), !current()[0]?.endsWith(link.textContent.slice(2)))).length];""",
        )
        self.assertGreater(links, 10)
        self.assertEqual(broken_link_count, 0)


if __name__ == "__main__":
    unittest.main()
