"""The tests run a quick subset of the benchmark, which is a package under the project's root."""

import sys

from support.reference import ROOT

sys.path.append(str(ROOT))
