"""Checks the manual: its commands and their output, its links, and its Python and CMake snippets.

Usage: commands.py ROOT BIN_DIR [PYTHON PYTHONPATH] [PAGE.md...]

The `sh` and `console` blocks of a page run in order, in a scratch folder that is like the checkout.
A command must exit with 0, or with 1 from `tracelet diff`, `compare` and `tensors`. Where a console
block shows output below a command, that must be its stdout and stderr, by the rule in
shown_output.py. One stall can change a cause or a verdict, so a page whose output differs gets
three tries. A comment before a block changes how it is checked:

  <!-- given: COMMANDS -->       runs first, to make the block's inputs
  <!-- needs: PROGRAM -->        skips it, visibly, without that program; `python` is the package
  <!-- needs: python MODULE -->  the same without that module
  <!-- varies: PATTERN -->       text that depends on timing; single spaces stand between its words
  <!-- tested by: FILE -->       leaves it to that test, where it needs more than a scratch folder
"""

import dataclasses
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

sys.dont_write_bytecode = True
import shown_output  # noqa: E402

ROOT, BIN = pathlib.Path(sys.argv[1]).resolve(), sys.argv[2]
PYTHON = [word for word in sys.argv[3:] if not word.endswith(".md")]
PAGES = [pathlib.Path(word).name for word in sys.argv[3:] if word.endswith(".md")]
PATH = f"{BIN}:{os.environ['PATH']}"
TRIES = 3
BLOCK = re.compile(r"((?:^<!-- .* -->\n)*)^```(\w+)\n((?:.*\n)*?)```$", re.M)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)
PRELUDE = """set -e
ulimit -c 0
tracelet() {
  command tracelet "$@" && return
  local status=$?
  [[ $status == 1 && $1 == @(diff|compare|tensors) ]] || return $status
}
trap 'kill $(jobs -p) 2>/dev/null || :' EXIT
exec 9>&2
BASH_XTRACEFD=9
set -x
"""


@dataclasses.dataclass
class Step:
    command: str
    shown: str = ""
    varies: tuple = ()


def squeezed(text):
    return re.sub(r"\s+", "", text)


def sources(*patterns):
    return squeezed("".join(p.read_text() for pattern in patterns for p in ROOT.glob(pattern)))


def is_available(need):
    program, _, module = need.partition(" ")
    if program != "python":
        return shutil.which(program, path=PATH) is not None
    if not PYTHON or not module:
        return bool(PYTHON)
    find = f"import importlib.util as u; assert u.find_spec({module!r})"
    return subprocess.run([PYTHON[0], "-c", find], stderr=subprocess.DEVNULL).returncode == 0


def steps_of(page):
    for comments, language, text in BLOCK.findall(page.read_text()):
        def notes(key):
            return re.findall(f"<!-- {key}: (.*) -->", comments)

        if language not in ("sh", "console"):
            continue
        if tests := notes("tested by"):
            assert (ROOT / tests[0]).is_file(), f"{page}: no {tests[0]}"
            continue
        if missing := [need for need in notes("needs") if not is_available(need)]:
            print(f"Skipped in {page.name}: what needs {missing[0]}")
            continue
        yield from map(Step, notes("given"))
        if language == "sh":
            yield Step(text)
        else:
            for command, shown in COMMAND.findall(text):
                yield Step(command, shown.strip(), tuple(notes("varies")))


def run(steps, folder):
    """Leaves the output of step N in checks/N, if it shows any. Gives the log if a step fails."""
    for name in ("docs", "include", "single_include", "tests"):
        (folder / name).symlink_to(ROOT / name)
    checks = folder / "checks"
    checks.mkdir()
    settings = {key: value for key, value in os.environ.items() if not key.startswith("TRACELET")}
    settings.update(zip(["MANUAL_PYTHON", "PYTHONPATH"], PYTHON), PATH=f"{checks}:{PATH}")
    # A file and no shell function, so that `tracelet record` finds it too.
    (checks / "python").write_text('#!/bin/sh\nexec "$MANUAL_PYTHON" -B "$@"\n')
    (checks / "python").chmod(0o755)
    script = "\n".join(f"{{ {step.command}\n}} >'{checks}/{n}' 2>&1" if step.shown else step.command
                       for n, step in enumerate(steps))
    with tempfile.TemporaryFile("w+") as log:
        done = subprocess.run(["bash", "-c", PRELUDE + script], cwd=folder, env=settings,
                              stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=200)
        if done.returncode == 0:
            return None
        log.seek(0)
        outputs = sorted(checks.glob("[0-9]*"), key=lambda path: int(path.name))
        last = f"The last output to compare was:\n{outputs[-1].read_text()}" if outputs else ""
        return f"a command failed:\n{log.read()[-2000:]}{last[-2000:]}"


def failures_of_output(steps, folder):
    for n, step in enumerate(steps):
        printed = (folder / f"checks/{n}").read_text() if step.shown else ""
        if found := shown_output.differences(step.shown, printed, step.varies):
            yield "\n  ".join([f"$ {step.command}", *found, f"It printed:\n{printed}"])


def failures_of_commands(page):
    steps = list(steps_of(page))
    for _ in range(TRIES):
        with tempfile.TemporaryDirectory() as name:
            if log := run(steps, pathlib.Path(name)):
                return [log]
            failures = list(failures_of_output(steps, pathlib.Path(name)))
        if not failures:
            break
        print(f"A try of {page.name} differed at {failures[0].splitlines()[0]}")
    return failures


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
    assert any(BLOCK.search(page.read_text()) for page in pages)
    if unknown := set(PAGES) - {page.name for page in pages}:
        sys.exit(f"no such page: {', '.join(sorted(unknown))}")
    failures = [f"{page.name}: {failure}" for page in pages if not PAGES or page.name in PAGES
                for check in (failures_of_links, failures_of_snippets, failures_of_commands)
                for failure in check(page)]
    sys.exit("\n".join(failures) or 0)


main()
