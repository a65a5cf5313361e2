"""Compiles the inner stages with mypyc. Everything else about the package is in pyproject.toml."""

import os
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

COMPILED = (
    "base decode html parse flow read tables write rules sectioning article metadata pipeline"
)
# A module among those stays ordinary Python if a comment that starts like this says why.
OPT_OUT = "# Not compiled:"
# Metadata and the sdist need no C, and in an editable install a binary would shadow every edit.
COMPILING_COMMANDS = {"bdist_wheel", "build", "build_ext"}
LIBRARY = "streamdown.native__mypyc"
# mypyc's functions look large, being half error handling, so GCC inlines few of them unless it has
# a profile and wide limits. Link-time optimisation is here to spread the work over all cores.
PROFILED = ["-O2", "-flto=auto", "-fno-plt", "--param=max-inline-insns-auto=400"]
PROFILED += ["--param=large-function-growth=1000", "--param=large-function-insns=10000"]


class Build(build_ext):
    """Builds one library, and for each compiled module a shim that loads it."""

    def run(self) -> None:
        """Leave the source to run interpreted unless every extension builds.

        With `optional=True` the shims could outlive a failed library, and shadow the source.
        """
        self.parallel = True
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            for output in self.get_outputs():
                Path(output).unlink(missing_ok=True)
            self.warn(f"streamdown will run interpreted, which is much slower: {error}")

    def build_extensions(self) -> None:
        """With GCC, build the library twice: to record a profile, and then to use it."""
        if not self._is_gcc() or os.environ.get("STREAMDOWN_NO_PROFILE"):
            super().build_extensions()
            return
        self.force = True
        library = self.ext_map[LIBRARY]
        plain = library.extra_compile_args

        def set_flags(compiling: list[str], linking: list[str]) -> None:
            library.extra_compile_args, library.extra_link_args = plain + compiling, linking

        try:
            set_flags(
                [*PROFILED, "-fprofile-generate"], ["-O0", "-flto=auto", "-fprofile-generate"]
            )
            super().build_extensions()
            self._record_profile()
            using = [*PROFILED, "-fprofile-use", "-fprofile-partial-training"]
            set_flags(using, using)
            self.build_extension(library)
        except (CCompilerError, subprocess.CalledProcessError) as error:
            self.warn(f"building without a profile, which is a little slower: {error}")
            set_flags([], [])
            super().build_extensions()

    def _is_gcc(self) -> bool:
        if self.compiler.compiler_type != "unix":
            return False
        try:
            answer = subprocess.run([*self.compiler.compiler_so, "--version"], capture_output=True)
        except OSError:
            return False
        return b"Free Software Foundation" in answer.stdout

    def _record_profile(self) -> None:
        for stale in Path(self.build_temp).rglob("*.gcda"):
            stale.unlink()
        self.run_command("build_py")
        path = [self.build_lib, *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(path)}
        subprocess.run([sys.executable, "-B", "compiling/exercise.py"], env=environment, check=True)


def extensions() -> list[Extension]:
    if COMPILING_COMMANDS.isdisjoint(sys.argv) or os.environ.get("STREAMDOWN_NO_COMPILE"):
        return []
    from mypyc.build import mypycify

    modules = [
        path.as_posix()
        for path in sorted(Path("streamdown").rglob("*.py"))
        if Path(path.parts[1]).stem in COMPILED.split()
        and path.stem != "__init__"
        and OPT_OUT not in path.read_text(encoding="utf-8")
    ]
    # Only the compiled modules are checked, so the build needs none of the optional libraries.
    flags = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    compiled = mypycify([*flags, *modules], group_name="streamdown.native", debug_level="0")
    for extension in compiled:
        # A newer compiler's warning about generated code must not cost a user the fast build.
        arguments = extension.extra_compile_args
        extension.extra_compile_args = [argument for argument in arguments if argument != "-Werror"]
        if "-O3" in arguments:  # The flag of GCC and Clang, which both take this one too.
            extension.extra_compile_args += ["-include", "compiling/cold_errors.h"]
    return compiled


setup(ext_modules=extensions(), cmdclass={"build_ext": Build})
