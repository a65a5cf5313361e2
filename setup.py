"""Compiles the inner stages with mypyc. Everything else about the package is in pyproject.toml."""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup

STAGES = ("decode", "parse", "markdown", "article")
# A module of those stages stays ordinary Python if a comment that starts like this says why.
OPT_OUT = "# Not compiled:"


def extensions() -> list[Extension]:
    # In an editable install a stale binary would shadow every edit.
    if "editable_wheel" in sys.argv or os.environ.get("STREAMDOWN_NO_COMPILE"):
        return []
    from mypyc.build import mypycify

    modules = [
        path.as_posix()
        for stage in STAGES
        for path in sorted(Path("streamdown", stage).rglob("*.py"))
        if path.stem != "__init__" and OPT_OUT not in path.read_text(encoding="utf-8")
    ]
    # Only the compiled modules are checked, so the build needs none of the optional libraries.
    flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    return mypycify([*flags, *modules], group_name="streamdown.native", debug_level="0")


setup(ext_modules=extensions())
