"""Compiles the inner stages with mypyc. Everything else about the package is in pyproject.toml."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import copy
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
# GCC's time grows faster than the size of a file, and each file reads the same long headers.
UNITS = 12
# A profile fits only code that has been through the same early passes, so both builds have these.
PROFILED = ["-O2", "-fno-plt"]
# The build that records the profile runs for seconds, and can do without these late passes.
RECORDING = """-fprofile-generate -fno-code-hoisting -fno-crossjumping -fno-gcse -fno-ipa-cp
-fno-ipa-icf -fno-schedule-insns2 -fno-tree-dominator-opts -fno-tree-pre -fno-tree-vectorize
--param=max-inline-insns-auto=0 --param=max-inline-insns-single=0""".split()
# mypyc's functions look large, being half error handling, so GCC inlines few of them unless it has
# a profile and wide limits. Our loops are short, so copies of them only crowd the cache.
OPTIMISING = """-fprofile-use -flto=auto --param=hot-bb-count-ws-permille=999
--param=max-inline-insns-auto=1200 --param=max-inline-insns-single=1200
--param=large-function-growth=1000 --param=large-function-insns=30000
--param=large-stack-frame=1000 --param=inline-unit-growth=100
-fno-peel-loops -fno-unroll-loops -fno-unswitch-loops -fno-split-loops -fno-split-paths -fno-tracer
-fno-tree-vectorize -fno-tree-slp-vectorize -fira-loop-pressure -fira-region=all""".split()
# A third of mypyc's C is the top level of modules, and the wrappers by which Python calls in.
RARELY_RUN = re.compile(r"^(\S.*(?:___top_level__| \*CPyPy_).*\));$", re.MULTILINE)
# They are profiled like the rest: without that, GCC cannot inline what Python 3.12 insists on.
UNOPTIMISED = '__attribute__((cold, optimize("O0")))'


class Build(build_ext):
    """Builds one library, and for each compiled module a shim that loads it."""

    def run(self) -> None:
        """Leave the source to run interpreted unless every extension builds.

        With `optional=True` the shims could outlive a failed library, and shadow the source.
        """
        self.force = True
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            for output in self.get_outputs():
                Path(output).unlink(missing_ok=True)
            self.warn(f"streamdown will run interpreted, which is much slower: {error}")

    def build_extensions(self) -> None:
        """With GCC, build the library twice: to record a profile, and then to use it."""
        library = self.ext_map[LIBRARY]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            shims = [extension for extension in self.extensions if extension is not library]
            list(pool.map(self.build_extension, shims))
        if self._is_gcc() and not os.environ.get("STREAMDOWN_NO_PROFILE"):
            try:
                units = bundled(library, UNITS, rarely_run(library))
                self._build_library(units, PROFILED + RECORDING)
                self._record_profile()
                self._build_library(units, PROFILED + OPTIMISING)
                return
            except (CCompilerError, subprocess.CalledProcessError) as error:
                self.warn(f"building without a profile, which is slower: {error}")
        # Without link-time optimisation, only what is in one unit can be inlined.
        self._build_library(bundled(library, 1, []), [])

    def _build_library(self, units: list[str], flags: list[str]) -> None:
        """As `build_extension` would, but on all cores."""
        library = self.ext_map[LIBRARY]

        def compiled(unit: str) -> str:
            return self.compiler.compile(
                [unit],
                output_dir=self.build_temp,
                include_dirs=library.include_dirs,
                extra_postargs=library.extra_compile_args + flags,
            )[0]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compiled, units))
        linked = copy(library)
        linked.sources, linked.extra_objects, linked.extra_link_args = [], objects, flags
        self.build_extension(linked)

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


def bundled(library: Extension, count: int, declarations: list[str]) -> list[str]:
    """Share mypyc's C files out among `count` files that include them."""
    folder = generated(library)
    units = []
    sources = sorted(library.sources, key=os.path.getsize, reverse=True)
    for number in range(min(count, len(sources))):
        includes = [
            f'#include "{Path(each).resolve().as_posix()}"' for each in sources[number::count]
        ]
        unit = folder / f"unit{number}.c"
        unit.write_text("\n".join([*declarations, *includes, ""]), encoding="utf-8")
        units.append(str(unit))
    return units


def rarely_run(library: Extension) -> list[str]:
    """Declarations that spare GCC the work of optimising what hardly runs."""
    header = (generated(library) / "__native_internal_native.h").read_text(encoding="utf-8")
    marked = [f"{function} {UNOPTIMISED};" for function in RARELY_RUN.findall(header)]
    return ["#include <Python.h>", *marked]


def generated(library: Extension) -> Path:
    return next(Path(each).parent for each in library.sources if each.endswith("__native_native.c"))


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
    compiled = mypycify(
        [*flags, *modules],
        group_name="streamdown.native",
        debug_level="0",
        multi_file=True,
    )
    for extension in compiled:
        if extension.name == LIBRARY:
            extension.include_dirs.append(str(generated(extension)))
        # A newer compiler's warning about generated code must not cost a user the fast build.
        arguments = extension.extra_compile_args
        extension.extra_compile_args = [argument for argument in arguments if argument != "-Werror"]
        if "-O3" in arguments:  # The flag of GCC and Clang, which both take this one too.
            is_shim = extension.name != LIBRARY
            extension.extra_compile_args += (
                ["-O0"] if is_shim else ["-include", "compiling/cold_errors.h"]
            )
    return compiled


setup(ext_modules=extensions(), cmdclass={"build_ext": Build})
