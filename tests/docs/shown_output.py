"""Says whether the output that the manual shows for a command is the one that it printed.

Each shown line must be a printed line, and each printed line must be shown. Words, columns, names
and counts must be the same. These may differ:

  - spacing, and empty lines;
  - times, percentages and other numbers with a decimal point;
  - the ids of processes and threads, also in the file names that tracelet makes up;
  - the place of a line that has a time, since tables are sorted by time, and of one that starts
    with `tracelet:`, since stderr overtakes stdout;
  - rows of the span `tracelet: journal`, which only a busy machine has;
  - whatever the block's pattern `varies` matches, which is removed from both sides first.

`...` within a shown line stands for any text. As a line of its own, it allows further lines.
"""

import re

MASKS = [(r"[-+]?\b\d+(\.\d+)? ?(ns|us|ms|s|min|h)\b", "<time>"),
         (r"[-+]?\b\d+(\.\d+)?%", "<percent>"),
         (r"[-+]?\b\d+(\.\d+)+(e[-+]\d+)?", "<number>"),
         (r"\b\d+/\d+\b|(?<=\()\d+(?=\))|\b\d{8}-\d{6}-\d+", "<id>")]


def masked_lines(text, varies):
    for line in text.splitlines():
        line = " ".join(line.split())
        for pattern in varies:
            line = re.sub(pattern, "", line)
        for pattern, mask in MASKS:
            line = re.sub(pattern, mask, line)
        if line.strip() and not line.endswith("tracelet: journal"):
            yield " ".join(line.split())


def matches(shown, printed):
    return re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed) is not None


def may_move(line):
    return "<time>" in line or line.startswith("tracelet:")


def differences(shown_text, printed_text, varies=()):
    shown = list(masked_lines(shown_text, varies))
    printed = list(masked_lines(printed_text, varies))
    lines = [line for line in shown if line != "..."]
    unclaimed = list(printed)
    found = []
    # A line with `...` chooses last, or it might take the only partner of another.
    for line in sorted(lines, key=lambda line: "..." in line):
        partner = next((other for other in unclaimed if matches(line, other)), None)
        if partner is None:
            found.append(f"shown, but not printed: {line}")
        else:
            unclaimed.remove(partner)
    if "..." not in shown:
        found += [f"printed, but not shown: {line}" for line in unclaimed]
    if found:
        return found
    rest = iter(printed)
    for line in lines:
        if not may_move(line) and not any(matches(line, other) for other in rest):
            return [f"printed in another place: {line}"]
    return []
