#!/bin/sh
# Usage: install.sh PYTHON FOLDER
# Installs the package from a wheel and from a git URL of the last commit, and uses each outside the
# checkout. PYTHON has the build's requirements, so nothing is fetched.
set -eux
python=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
cd "$2"
rm -rf wheel git ./*.whl
unset PYTHONPATH

use() (
  cd "$1"
  bin/python -c 'import tracelet
with tracelet.span("installed"): pass
tracelet.dump("own.json")
assert tracelet.spans("own.json").__arrow_c_stream__()'
  bin/tracelet summary own.json | grep installed
  test -f "$(bin/python -c 'import tracelet; print(tracelet.get_include())')/tracelet/tracelet.hpp"
  ls lib/python*/site-packages/tracelet/py.typed lib/python*/site-packages/tracelet/_record.pyi
  bin/tracelet record -o none.json -- printenv NVTX_INJECTION64_PATH | grep "/$1/lib/"
  # Both copies of the hooks load their library before they refuse a PyTorch that is not known.
  echo '__version__ = "9.1"' >torch.py
  bin/tracelet record --operators -o none.json -- bin/python -c 'import torch' 2>&1 | grep 'is 9.1'
  bin/python -c 'import tracelet; tracelet.operators()' 2>&1 | grep 'is 9.1'
)

"$python" -m pip wheel --no-index --no-build-isolation --no-deps "$root"
"$python" -m venv wheel
wheel/bin/pip install --no-index ./tracelet-*.whl
use wheel

"$python" -m venv --system-site-packages git
git/bin/pip install --no-index --no-build-isolation "git+file://$root"
use git
