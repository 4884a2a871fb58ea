"""Checks the manual: runs its commands, and finds its links, and its Python and CMake snippets.

Usage: commands.py ROOT BIN_DIR [PYTHON PYTHONPATH]

The `sh` and `console` blocks of a page run in order, in a scratch folder that is like the checkout.
A command must exit with 0, or with 1 from `tracelet diff` and `tensors`, so nothing depends on a
time. A comment before a block changes that:

  <!-- given: COMMANDS -->   runs first, to make the block's inputs
  <!-- needs: PROGRAM -->    skips it, visibly, without that program; `python` is the package
  <!-- tested by: FILE -->   leaves it to that test, where it needs more than a scratch folder
"""

import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

ROOT, BIN = pathlib.Path(sys.argv[1]), sys.argv[2]
PYTHON = sys.argv[3:]
PATH = f"{BIN}:{os.environ['PATH']}"
BLOCK = re.compile(r"((?:^<!-- .* -->\n)*)^```(\w+)\n((?:.*\n)*?)```$", re.M)
PRELUDE = """set -e
tracelet() { command tracelet "$@" || { [ $? = 1 ] && [[ $1 == @(diff|tensors) ]]; }; }
python() { "$MANUAL_PYTHON" -B "$@"; }
trap 'kill $(jobs -p) 2>/dev/null || :' EXIT
set -x
"""


def squeezed(text):
    return re.sub(r"\s+", "", text)


def sources(*patterns):
    return squeezed("".join(p.read_text() for pattern in patterns for p in ROOT.glob(pattern)))


def script_of(page):
    lines = []
    for comments, language, text in BLOCK.findall(page.read_text()):
        notes = re.findall(r"<!-- ([a-z ]+): (.*) -->", comments)
        if language not in ("sh", "console"):
            continue
        if tests := [value for key, value in notes if key == "tested by"]:
            assert (ROOT / tests[0]).is_file(), f"{page}: no {tests[0]}"
            continue
        if missing := [value for key, value in notes if key == "needs"
                       and not (PYTHON if value == "python" else shutil.which(value, path=PATH))]:
            print(f"Skipped: what needs {missing[0]}")
            continue
        lines += [value for key, value in notes if key == "given"]
        lines += [text] if language == "sh" else re.findall(r"^\$ (.*)", text, re.M)
    return "\n".join(lines)


def failures_of_commands(page):
    settings = {key: value for key, value in os.environ.items() if not key.startswith("TRACELET")}
    settings.update(zip(["MANUAL_PYTHON", "PYTHONPATH"], PYTHON), PATH=PATH)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        for name in ("docs", "include", "single_include", "tests"):
            os.symlink(ROOT / name, f"{folder}/{name}")
        done = subprocess.run(["bash", "-c", PRELUDE + script_of(page)], cwd=folder, env=settings,
                              stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=200)
        log.seek(0)
        return [log.read()[-2000:]] if done.returncode != 0 else []


def failures_of_snippets(page):
    known = {"python": sources("docs/examples/**/*.py", "tests/python/*.py",
                               "tests/runtimes/*.py"),
             "cmake": sources("tests/**/CMakeLists.txt", "docs/examples/**/CMakeLists.txt")}
    return [f"no test has this line: {line}"
            for _, language, text in BLOCK.findall(page.read_text()) if language in known
            for line in text.splitlines() if squeezed(line.split("  #")[0]) not in known[language]]


def failures_of_links(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", BLOCK.sub("", path.read_text()), re.M)
        return {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}

    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"the link {link} leads nowhere"


def main():
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    assert any(map(script_of, pages))
    failures = [f"{page.name}: {failure}" for page in pages
                for check in (failures_of_links, failures_of_snippets, failures_of_commands)
                for failure in check(page)]
    sys.exit("\n".join(failures) or 0)


main()
