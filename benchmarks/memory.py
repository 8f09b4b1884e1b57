"""A process's resident memory, on Linux."""

import re
from pathlib import Path


def peak(pid: int | str = "self") -> int:
    """The most bytes that it has had so far."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])
