"""Compiles the inner stages with mypyc. Everything else about the package is in pyproject.toml."""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

STAGES = ("decode", "parse", "markdown", "article")
# A module of those stages stays ordinary Python if a comment that starts like this says why.
OPT_OUT = "# Not compiled:"
# Metadata and the sdist need no C, and in an editable install a binary would shadow every edit.
COMPILING_COMMANDS = {"bdist_wheel", "build", "build_ext"}


class AllOrNothing(build_ext):
    """Leaves the source to run interpreted unless every extension builds.

    mypyc makes one library, and for each module a shim that loads it. With `optional=True` the
    shims could outlive a failed library, and shadow the source.
    """

    def run(self) -> None:
        self.parallel = True
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            for output in self.get_outputs():
                Path(output).unlink(missing_ok=True)
            self.warn(f"streamdown will run interpreted, which is much slower: {error}")


def extensions() -> list[Extension]:
    if COMPILING_COMMANDS.isdisjoint(sys.argv) or os.environ.get("STREAMDOWN_NO_COMPILE"):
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
    compiled = mypycify([*flags, *modules], group_name="streamdown.native", debug_level="0")
    for extension in compiled:
        # A newer compiler's warning about generated code must not cost a user the fast build.
        arguments = extension.extra_compile_args
        extension.extra_compile_args = [argument for argument in arguments if argument != "-Werror"]
        if "-O3" in arguments:  # The flag of GCC and Clang, which both take this one too.
            extension.extra_compile_args += ["-include", "cold_errors.h"]
    return compiled


setup(ext_modules=extensions(), cmdclass={"build_ext": AllOrNothing})
