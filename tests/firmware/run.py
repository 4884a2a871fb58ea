"""Builds firmware for one board, runs it under QEMU, and checks what the command reads of it.

usage: run.py microbit|mps2-an386 TRACELET FOLDER
"""

import json
import re
import subprocess
import sys
import unittest
from collections import Counter
from pathlib import Path

BOARD, TRACELET, FOLDER = sys.argv[1], str(Path(sys.argv[2]).resolve()), Path(sys.argv[3])
HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
EXAMPLE = ROOT / "docs/examples/firmware"
CORE = {"microbit": ["-mcpu=cortex-m0plus", "-DBOARD_MICROBIT"], "mps2-an386": ["-mcpu=cortex-m4"]}
# An instruction takes 64 ns, so an interrupt comes at the same one in each run.
QEMU = f"qemu-system-arm -M {BOARD} -display none -monitor none -icount shift=6,sleep=off"


def call(*command):
    done = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def build(name, source, *flags):
    call("arm-none-eabi-g++", "-std=c++20", "-Os", "-mthumb", *CORE[BOARD], "-fno-exceptions",
         "-fno-rtti", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections",
         "--specs=nano.specs", "-nostartfiles", "-T", EXAMPLE / "memory.ld", "-Werror", "-Wall",
         "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wsign-conversion", "-Wno-psabi",
         *flags, "-I", ROOT / "include", "-I", EXAMPLE, source, EXAMPLE / "board.cpp", "-o", name)
    return name


def dump(path):
    return f"dump binary memory {path} 0x20000000 0x20004000"


def debug(program, *commands, qemu=""):
    """The debugger speaks to QEMU through a pipe."""
    target = (f"target remote | {QEMU} {qemu} -serial file:serial.bin -kernel {program} "
              "-gdb stdio -S")
    # QEMU may be gone before the debugger has acknowledged its last answer.
    end = ["python", "import contextlib",
           "with contextlib.suppress(gdb.error): gdb.execute('kill')", "end"]
    (FOLDER / "commands").write_text("\n".join([target, *commands, *end, ""]))
    call("gdb-multiarch", "-nx", "-batch", "-x", "commands", program)


def run_to_halt(program, qemu=""):
    debug(program, "break halt", "continue", dump("ram.bin"), qemu=qemu)


class Trace:
    def __init__(self, path):
        self.said = call(TRACELET, "convert", path, "-o", "read.json").stderr
        whole = json.loads((FOLDER / "read.json").read_text())
        self.other = whole["otherData"]
        self.events = [e for e in whole["traceEvents"] if e["ph"] != "M"]
        self.threads = {e["tid"]: e["args"]["name"] for e in whole["traceEvents"]
                        if e["name"] == "thread_name"}

    def named(self, name):
        return [e for e in self.events if e["name"] == name]

    def numbers(self, name, key):
        return [e["args"][key] for e in self.named(name)]

    def unfinished(self):
        return sorted(e["name"] for e in self.events if "tracelet.unfinished" in e.get("args", {}))

    def recorded(self):
        return len(self.events) + self.other["overwritten_events"]


def inside(inner, outer):
    return outer["ts"] <= inner["ts"] and inner["ts"] + inner["dur"] <= outer["ts"] + outer["dur"]


def sizes(program):
    text, data, bss = map(int, call("arm-none-eabi-size", program).stdout.split()[6:9])
    return text + data, data + bss


class Firmware(unittest.TestCase):
    def check_run(self, trace, events_besides_samples):
        self.assertEqual(trace.other["dropped_events"], 0)
        self.assertNotIn("truncated", trace.other)
        samples = trace.numbers("sample", "number")
        self.assertEqual(samples, list(range(samples[0], samples[-1] + 1)))
        self.assertEqual(trace.recorded(), events_besides_samples + samples[-1] + 1)
        timelines = {e["name"]: trace.threads[e["tid"]] for e in trace.events}
        self.assertEqual([timelines[name] for name in ("dense", "report", "sample")],
                         ["network", "task 2", "IRQ 8"])
        [run] = trace.named("run")
        for frame in trace.named("inference")[1:-1]:
            self.assertTrue(inside(frame, run))
            layers = [e["args"]["layer"] for e in trace.named("dense") if inside(e, frame)]
            self.assertEqual(layers, [0, 1, 2])

    def test_example(self):
        run_to_halt(build("example.elf", EXAMPLE / "main.cpp"))
        sent, crashed = Trace("serial.bin"), Trace("ram.bin")
        self.check_run(sent, 1 + 200 * 6)
        self.assertEqual(sent.unfinished(), ["run"])
        self.assertEqual(sent.numbers("inference", "frame")[-1], 199)
        # The timer is another clock than SysTick, which wrapped more than fifty times.
        last = sent.named("sample")[-1]
        self.assertGreater(last["ts"], 50_000)
        self.assertAlmostEqual(last["ts"] / (last["args"]["number"] + 1), 237, delta=2)
        self.assertTrue(any(inside(sample, layer) for sample in sent.named("sample")
                            for layer in sent.named("dense")))

        self.check_run(crashed, 1 + 200 * 6 + 4)
        self.assertEqual(crashed.unfinished(), ["dense", "inference", "run"])
        self.assertEqual(crashed.numbers("dense", "layer")[-1], 1)
        self.assertEqual(crashed.threads[crashed.named("fault")[0]["tid"]], "HardFault")

    def test_every_event(self):
        run_to_halt(build("events.elf", HERE / "events.cpp", "-I", ROOT / "single_include"))
        trace = Trace("ram.bin")
        self.assertEqual(trace.events, Trace(HERE / "image-1.bin").events)
        self.assertEqual(trace.other["metadata"], {"layers": 3, "model": "keyword"})

    def test_unoptimized(self):
        run_to_halt(build("events.elf", HERE / "events.cpp", "-O0"))
        self.assertEqual(Trace("ram.bin").events, Trace(HERE / "image-1.bin").events)

    def test_systick_started_afresh(self):
        run_to_halt(build("restart.elf", HERE / "restart.cpp"))
        trace = Trace("ram.bin")
        first, second = (e["dur"] for e in trace.named("wait"))
        self.assertAlmostEqual(second / first, 1, delta=0.05)
        self.assertAlmostEqual(trace.named("run")[0]["dur"] / (first + second), 1, delta=0.05)
        self.assertEqual(trace.numbers("arena", "live"), [100])

    def test_tick_handler_reads_the_flag(self):
        for flags in ([], ["-DREADS_FLAG"]):
            run_to_halt(build("rtos.elf", HERE / "rtos.cpp", *flags))
            trace = Trace("ram.bin")
            for name in ("idle", "busy"):
                self.assertAlmostEqual(trace.named(name)[0]["dur"], 100_000, delta=100)

    def test_unprivileged_task(self):
        is_m0 = BOARD == "microbit"  # it has no such mode, and no cycle counter
        for clock in ["systick"] if is_m0 else ["systick", "dwt"]:
            run_to_halt(build("rtos.elf", HERE / "rtos.cpp", "-DUNPRIVILEGED", f"-DCLOCK={clock}"))
            trace = Trace("ram.bin")
            self.assertEqual(trace.named("fault"), [])
            self.assertEqual(len(trace.named("tick")), 2)
            self.assertEqual(len(trace.events), 4 if is_m0 else 2)
            self.assertEqual(trace.other["dropped_events"], 0 if is_m0 else 2)

    def test_size(self):
        flash, ram = sizes(build("null.elf", HERE / "loop.cpp", "-DTRACELET_DISABLE"))
        for clock in ("dwt", "systick"):
            traced = sizes(build("loop.elf", HERE / "loop.cpp", f"-DCLOCK={clock}"))
            more_flash, more_ram = traced[0] - flash, traced[1] - ram - 4096
            print(f"{clock}: {more_flash} bytes of flash, {more_ram} of RAM beyond the image")
            self.assertLessEqual(more_flash, 4096)
            self.assertLessEqual(more_ram, 256)
            symbols = call("arm-none-eabi-nm", "loop.elf").stdout
            self.assertNotRegex(symbols, "malloc|_GLOBAL__sub_I|__atomic|read_tp|emutls|_guard")

    def executed(self, program):
        """The mnemonics of all instructions up to the halt."""
        run_to_halt(program, "-singlestep -d exec,nochain -D executed.log")
        listing = call("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", program).stdout
        code = {int(at, 16): word for at, word in re.findall(r"^ +(\w+):\t(\S+)", listing, re.M)}
        log = (FOLDER / "executed.log").read_text()
        # QEMU starts an instruction again if it touches a device.
        log = re.sub(r"Trace.*\n(cpu_io_recompile|Stopped execution).*\n", "", log)
        words = [code[int(at, 16)] for at in re.findall(r"^Trace.*\[\w+/(\w+)/", log, re.M)]
        return words, re.findall(r"^Trace.*\] (.*)", log, re.M).index("_Z3runv")

    def test_instructions(self):
        untraced, start = self.executed(build("null.elf", HERE / "loop.cpp", "-DTRACELET_DISABLE"))
        traced, traced_start = self.executed(build("loop.elf", HERE / "loop.cpp"))
        each = (len(traced) - traced_start - len(untraced) + start) / 300
        masked = [traced.index("msr", at) - at for at, word in enumerate(traced) if word == "cpsid"]
        usual = [length for length, _ in Counter(masked).most_common(2)]
        kept = Trace("ram.bin").numbers("layer", "i")
        print(f"{each:.0f} instructions a span; masked for {usual} as a rule, {masked[0]} at first "
              f"and {max(masked[1:])} at most after that; {len(kept)} spans kept")
        self.assertEqual(kept, list(range(kept[0], 300)))
        self.assertLessEqual(each, 400)

    def test_each_instruction(self):
        """Steps through the overwriting of a chunk, and the span around it."""
        program = build("loop.elf", HERE / "loop.cpp")
        symbols = call("arm-none-eabi-nm", program).stdout
        [move_on] = re.findall(r"^(\w+) \w \S*move_on", symbols, re.M)
        steps = [command for i in range(400) for command in ("stepi", dump(f"step-{i}.bin"))]
        debug(program, f"break *0x{move_on}", "ignore 1 6", "continue", "delete", *steps)
        seen, states = 0, set()
        dumps = [(FOLDER / f"step-{i}.bin").read_bytes()[:0x1400] for i in range(400)]
        for state in dict.fromkeys(dumps):
            (FOLDER / "step.bin").write_bytes(state)
            trace = Trace("step.bin")
            kept = trace.numbers("layer", "i")
            self.assertNotIn("truncated", trace.other)
            self.assertEqual(kept, list(range(trace.other["overwritten_events"], kept[-1] + 1)))
            self.assertGreaterEqual(len(kept), 60)
            self.assertGreaterEqual(kept[-1], seen)
            seen = kept[-1]
            states.add((kept[0], len(trace.unfinished())))
        self.assertGreaterEqual(len(states), 3)


unittest.main(argv=sys.argv[:1], verbosity=2)
