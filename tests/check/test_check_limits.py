"""Edited code may do anything, so what it returns and what it allocates are bounded."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from check.submissions import load

from gdreg.check.answers import numbers
from gdreg.check.running import Endless, memory_limit, watch

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs the address-space limit")

TWO_SLIPS = """
def hypothesis(theta, X):
    h = []
    for row in X:
        s = 1
        for j in range(1, len(theta)):
            s += theta[j] * row[j]
        h.append(s)
    return RESULT
"""


def test_a_list_that_holds_itself_or_is_huge_is_not_converted():
    itself = []
    itself += [itself] * 7
    assert numbers(itself) is None
    assert numbers([[[0.0] * 1000] * 1000] * 1000) is None
    assert numbers(np.broadcast_to(1, (10**5, 10**5))) is None
    assert numbers([[1, 2]]).tolist() == [[1, 2]]


@pytest.mark.parametrize("line", ["h = h + h", "h = np.r_[h, h]", "n = n * n"])
def test_a_trial_whose_variables_keep_doubling_is_stopped(line):
    namespace = load(f"def f():\n    h, n = [3], 3\n    for _ in range(60):\n        {line}")
    with memory_limit():
        assert isinstance(watch(namespace["f"], namespace, 10_000).error, Endless)


@linux
def test_one_huge_allocation_fails_in_a_trial_and_not_after_it():
    with memory_limit(), pytest.raises(MemoryError):
        np.empty(10**8)
    assert np.empty(10**8).size


@linux
@pytest.mark.parametrize("result", ["h", "np.array(h)"])
def test_the_search_on_a_loop_with_two_slips_stays_small(result):
    code = f"""
import resource, gdreg
from check.submissions import load
resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
assert not gdreg.check.report(load({TWO_SLIPS.replace("RESULT", result)!r})).passed
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[1])
    assert int(printed) < 200_000  # kB
