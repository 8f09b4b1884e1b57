"""An image that stands in for both Python's and Mosquitto's, where neither can be pulled."""

import contextlib
import os
import platform

from .shell import run

ROOT = [] if os.geteuid() == 0 else ["sudo"]
PACKAGES = "python3-venv,mosquitto,mosquitto-clients"


@contextlib.contextmanager
def stand_in_image(tag, directory):
    tree, archive = directory / "tree", directory / "tree.tar"
    label = f"stand-in={tag}"  # inherited by whatever is built on it, even by a failed build
    try:
        run(*ROOT, "debootstrap", "--variant=minbase", f"--include={PACKAGES}", *_debian(tree))
        run(*ROOT, "tar", "-C", tree, "--one-file-system", "--exclude=*.deb", "-cf", archive, ".")
        run("docker", "import", "--change", f"LABEL {label}", archive, tag)
    finally:
        run(*ROOT, "rm", "-rf", "--one-file-system", tree, archive)
    try:
        yield tag
    finally:
        run("docker", "image", "prune", "--all", "--force", "--filter", f"label={label}")


def _debian(tree):
    """This machine's own release, from the mirror that its apt uses."""
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Codename: {release}")
    assert mirrors, f"apt knows no mirror of {release}; run apt-get update"
    return release, tree, mirrors.split()[0]
