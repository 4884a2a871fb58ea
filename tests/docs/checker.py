"""Tests commands.py itself: it must take a page that shows the real output, and no other."""

import pathlib
import subprocess
import sys
import tempfile
import unittest

PRINTED = """\
calls    total  self%  name
   40   185 ms  82.9%  choose
   40  37.2 ms  16.7%  predict
Percentiles are exact.
Still open on 22/23
"""


def check(shown, *pages, comment="", command="cat docs/printed"):
    with tempfile.TemporaryDirectory() as name:
        root = pathlib.Path(name)
        (root / "docs").mkdir()
        (root / "docs/printed").write_text(PRINTED)
        (root / "docs/other.md").write_text("")
        (root / "README.md").write_text(f"{comment}\n```console\n$ {command}\n{shown}```\n")
        checker = pathlib.Path(__file__).with_name("commands.py")
        return subprocess.run([sys.executable, checker, root, root, *pages], text=True,
                              capture_output=True)


def swapped(first, second):
    lines = PRINTED.splitlines(keepends=True)
    lines[first], lines[second] = lines[second], lines[first]
    return "".join(lines)


class Checker(unittest.TestCase):
    def test_times_ids_and_the_order_of_rows_may_differ(self):
        for shown in (PRINTED.replace("185 ms  82.9%", "1.20 us -3%").replace("22/23", "7/7"),
                      swapped(1, 2), "calls ... name\n...\n"):
            self.assertEqual(check(shown).stderr, "")

    def test_nothing_else_may(self):
        for shown, message in [(PRINTED.replace("choose", "chose"), "not printed"),
                               (PRINTED.replace("40", "41"), "not printed"),
                               (PRINTED.replace("self%", ""), "not printed"),
                               (PRINTED.replace("82.9%", "83 ms"), "not printed"),
                               (PRINTED + "40 1 ms 1% choose\n", "not printed"),
                               ("calls ... nome\n...\n", "not printed"),
                               (PRINTED.replace("Percentiles are exact.", ""), "not shown"),
                               (swapped(0, 3), "another place")]:
            done = check(shown)
            self.assertEqual(done.returncode, 1, shown)
            self.assertIn(message, done.stderr)

    def test_varies_frees_only_what_it_matches(self):
        comment = r"<!-- varies: ^\d+ -->"
        self.assertEqual(check(PRINTED.replace("40", "41"), comment=comment).returncode, 0)
        self.assertEqual(check(PRINTED.replace("choose", "chose"), comment=comment).returncode, 1)

    def test_a_command_must_succeed_even_if_its_output_is_right(self):
        self.assertIn("a command failed", check(PRINTED, command="cat docs/printed; false").stderr)

    def test_pages_can_be_chosen(self):
        self.assertEqual(check("wrong\n", "other.md").returncode, 0)
        self.assertEqual(check("wrong\n", "README.md").returncode, 1)
        self.assertIn("no such page", check(PRINTED, "missing.md").stderr)


unittest.main()
