"""Checks tensors' statistics, metrics and .npy files against NumPy.

Usage: against_numpy.py BIN_DIR. Exits with 77 if NumPy is missing.
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest

try:
    import numpy as np
except ImportError:
    sys.exit(77)

BIN = os.path.abspath(sys.argv.pop(1))
# In the order of tracelet::dtype. A bf16 is held as its bits.
STORED = {"f64": "f8", "f32": "f4", "f16": "f2", "bf16": "u2", "i8": "i1",
          "i16": "i2", "i32": "i4", "i64": "i8", "u8": "u1", "u16": "u2",
          "u32": "u4", "u64": "u8", "bool": "?"}
VIEWS = {
    "dense": lambda a: a,
    "transposed": lambda a: a.transpose(2, 0, 1),
    "sliced": lambda a: a[1::2, :, 3:40:5],
    "reversed": lambda a: a[::-1, 2, ::-3],
    "broadcast": lambda a: np.broadcast_to(a[0, 0], (3, 50)),
    "vector": lambda a: a[2, :, 7],
    "scalar": lambda a: a[1, 2, 3, ...],
    "empty": lambda a: a[:, :0],
}


def run(program, *arguments, stdin="", **settings):
    return subprocess.run(
        [os.path.join(BIN, program), *arguments], input=stdin, text=True,
        capture_output=True, env={**os.environ, **settings})


def tensors(*arguments):
    done = run("tracelet", "tensors", *arguments, "--format", "json")
    return json.loads(done.stdout or sys.exit(done.stderr))


def values(dtype, array):
    if dtype != "bf16":
        return array
    return (array.astype("u4") << np.uint32(16)).view("f4")


def random_array(dtype, random):
    shape, stored = (6, 7, 50), np.dtype(STORED[dtype])
    if dtype == "bf16":
        wide = random.normal(size=shape).astype("f4")
        return (wide.view("u4") >> 16).astype(stored)
    if stored.kind == "f":
        return random.normal(size=shape).astype(stored)
    if stored.kind == "b":
        return random.random(shape) < 0.3
    limits = np.iinfo(stored)
    return random.integers(limits.min, limits.max, shape, stored)


def record(path, cases):
    """Each case is a dtype, an array, and a view of that array."""
    lines = []
    with open("bytes", "wb") as file:
        for dtype, whole, view in cases:
            first = file.tell() + view.ctypes.data - whole.ctypes.data
            strides = [step // view.itemsize for step in view.strides]
            lines += ["t", list(STORED).index(dtype), first, view.ndim,
                      *view.shape, *strides]
            file.write(whole.tobytes())
    run("log-tensors", "bytes", stdin=" ".join(map(str, lines)),
        TRACELET_OUTPUT=path, TRACELET_TENSORS="data").check_returncode()


class AgainstNumPy(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.random = np.random.default_rng(1)

    def check_views(self, cases):
        record("t.json", cases)
        rows = tensors("t.json", "--extract", "out")
        self.assertEqual(len(rows), len(cases))
        for row, (dtype, _, view) in zip(rows, cases):
            with self.subTest(row=row):
                self.assertEqual(row["dtype"], dtype)
                self.check_row(row, values(dtype, view))

    def check_row(self, row, expected):
        loaded = np.load(row["file"])
        self.assertEqual(loaded.dtype, expected.dtype)
        self.assertEqual(loaded.shape, expected.shape)
        np.testing.assert_array_equal(loaded, expected)
        self.assertEqual(row["nan"], np.isnan(expected).sum())
        self.assertEqual(row["inf"], np.isinf(expected).sum())
        finite = expected[np.isfinite(expected)].astype("f8")
        if finite.size == 0:
            self.assertEqual({row["min"], row["max"], row["mean"]}, {None})
            return
        self.assertEqual(float(row["min"]), finite.min())
        self.assertEqual(float(row["max"]), finite.max())
        self.assertAlmostEqual(float(row["mean"]), finite.mean(),
                               delta=1e-12 * abs(finite).max())

    def check_metrics(self, row, reference, other):
        a, b = reference.astype("f8").ravel(), other.astype("f8").ravel()
        with np.errstate(divide="ignore"):
            expected = {
                "max_error": abs(b - a).max(),
                "mse": np.mean((b - a) ** 2),
                "snr_db": 10 * np.log10(a @ a / ((b - a) @ (b - a))),
                "cosine": a @ b / np.linalg.norm(a) / np.linalg.norm(b)}
        for key, value in expected.items():
            np.testing.assert_allclose(float(row[key]), value, 1e-10, 0,
                                       err_msg=f"{key} of {row}")
        close = np.allclose(b, a, rtol=1e-3, atol=1e-4)
        self.assertEqual(row["verdict"], "ok" if close else "differs")

    def compare(self, reference, other):
        return tensors(reference, other, "--rtol", "1e-3", "--atol", "1e-4")

    def test_every_type_in_every_view(self):
        arrays = {dtype: random_array(dtype, self.random) for dtype in STORED}
        self.check_views([(dtype, whole, view(whole))
                          for dtype, whole in arrays.items()
                          for view in VIEWS.values()])

    def test_every_16_bit_float(self):
        bits = np.arange(65536, dtype="u2").reshape(64, 1024)
        self.check_views([(dtype, bits, row.view(STORED[dtype]))
                          for dtype in ("f16", "bf16") for row in bits])

    def test_metrics_of_lower_precisions(self):
        exact = self.random.normal(size=(40, 90)).astype("f4")
        others = [("f32", exact), ("f16", exact.astype("f2")),
                  ("bf16", (exact.view("u4") >> 16).astype("u2")),
                  ("i8", exact.round().astype("i1")), ("f32", -exact)]
        record("a.json", [("f32", exact, exact)] * len(others))
        record("b.json", [(dtype, a, a) for dtype, a in others])
        rows = self.compare("a.json", "b.json")
        self.assertEqual([row["verdict"] for row in rows],
                         ["ok", "ok", "differs", "differs", "differs"])
        for row, (dtype, other) in zip(rows, others):
            self.check_metrics(row, exact, values(dtype, other))

    def test_metrics_of_the_broken_runtime(self):
        files = []
        for name, fault in ("good", []), ("bad", ["--break", "13"]):
            run("example-runtime", *fault, TRACELET_OUTPUT=name + "{n}.json",
                TRACELET_SCHEDULE="skip=1,active=2,repeat=1",
                TRACELET_TENSORS="data").check_returncode()
            listed = tensors(name + "1.json", "--extract", name)
            files.append([np.load(row["file"]) for row in listed])
        rows = self.compare("good1.json", "bad1.json")
        self.assertEqual(len(rows), 50)
        for row, reference, other in zip(rows, *files):
            self.check_metrics(row, reference, other)


if __name__ == "__main__":
    unittest.main()
