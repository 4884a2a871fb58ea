"""How large the report of ten million spans is, and how soon Chromium opens and pans it.

Usage: page.py BIN_DIR, with `chromium` on the path. It draws without a GPU.
"""

import json
import os
import pathlib
import re
import statistics
import subprocess
import sys

# It runs in the page. A frame with nothing to do shows the screen's own pace.
DRIVER = """<script>(async () => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => done(performance.now())));
  const box = document.getElementById('lanes-box');
  const press = (key) => box.dispatchEvent(new KeyboardEvent('keydown', {key}));
  async function frames(act) {
    const times = [await frame()];
    for (let at = 0; at < 120; ++at) times.push(await (act(at), frame()));
    return times.slice(1).map((time, at) => time - times[at]);
  }
  await frame();
  const opened = await frame();
  box.scrollIntoView();
  const idle = await frames(() => {});
  press('w');
  const panning = await frames((at) => press(at % 2 ? 'a' : 'd'));
  console.log('timed ' + JSON.stringify({opened, idle, panning}));
})();</script>"""


def in_chromium(page: pathlib.Path) -> str:
    """What the driver has printed."""
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update",
             "--window-size=1400,1000", "--enable-logging=stderr", "--remote-debugging-port=0",
             f"--user-data-dir={page.parent}/profile"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")  # root cannot have one
    with subprocess.Popen(["timeout", "120", "chromium", *flags, page.as_uri()],
                          stderr=subprocess.PIPE, text=True) as browser:
        try:
            for line in browser.stderr or []:
                if found := re.search(r"timed (\{.*\})", line):
                    return found[1]
        finally:
            browser.terminate()
    raise RuntimeError("Chromium ended without the times")


def main() -> None:
    folder, page = sys.argv[1], pathlib.Path("page.html").resolve()
    print("| Threads | Page | Opens in | A frame while panning: median; 95% | × an idle frame |")
    print("|--:|--:|--:|--:|--:|")
    for threads in "1", "16":
        subprocess.run([f"{folder}/benchmark-nested", "10000000", threads], check=True,
                       env={"TRACELET_OUTPUT": "page.tracelet", "TRACELET_LIMIT": "1G"})
        subprocess.run([f"{folder}/tracelet", "report", "page.tracelet", "-o", page], check=True)
        size = page.stat().st_size
        page.write_text(page.read_text() + DRIVER)
        times = json.loads(in_chromium(page))
        usual, idle = statistics.median(times["panning"]), statistics.median(times["idle"])
        late = statistics.quantiles(times["panning"], n=20)[-1]
        print(f"| {threads} | {size / 1e6:.1f} MB | {times['opened'] / 1000:.2f} s | "
              f"{usual:.0f} ms; {late:.0f} ms | {usual / idle:.2f} |")


if __name__ == "__main__":
    main()
