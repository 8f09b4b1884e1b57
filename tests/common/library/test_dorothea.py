import subprocess
import sys

import pytest

from tests.shared import shared

SCRIPT = """
import re, sys, polars, scipy.sparse, foglasso
X, y = scipy.sparse.load_npz(sys.argv[1]), polars.read_parquet(sys.argv[2])["target"]
for terms in {"k": 100}, {"k": 100, "shards": 40}, {}:
    result = foglasso.select(X, y, **terms)
    assert result.certified and len(result.indices)
print(re.search(r"VmHWM:\\s*(\\d+) kB", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_a_whole_process_selects_from_dorothea_in_500_mb():
    files = shared("data/dorothea.npz"), shared("data/dorothea_labels.parquet")
    kilobytes = subprocess.check_output([sys.executable, "-c", SCRIPT, *files], timeout=120)
    assert 1024 * int(kilobytes) < 500e6  # Dense, the table alone would be 920 MB.
