"""What is installed, what it declares, and what setup.py does when there is no working compiler."""

import ast
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib import import_module, metadata
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import streamdown

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
# Modules whose distribution goes by another name.
DISTRIBUTIONS = {
    "backports": "backports.zstd",
    "bs4": "beautifulsoup4",
    "markdown_it": "markdown-it-py",
    "yaml": "pyyaml",
}


def is_binary(name):
    return name.endswith(tuple(EXTENSION_SUFFIXES))


def imported_by(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("folder", "extras"),
    [
        ("streamdown", ["dask", "html5", "parquet", "warc"]),
        ("tests", ["html5", "test"]),
        ("bench", ["bench", "parquet", "train", "warc"]),
    ],
)
def test_every_imported_library_is_declared(folder, extras):
    required = [line for extra in extras for line in PROJECT["optional-dependencies"][extra]]
    declared = {
        canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"] + required
    }
    ours = {"streamdown", *(path.stem for path in (ROOT / folder).iterdir())}
    foreign = set(imported_by(ROOT / folder)) - ours - sys.stdlib_module_names
    foreign.discard("typing_extensions")  # Read only by type checkers, which bring their own.
    foreign.discard("compression")  # In the standard library from Python 3.14.
    foreign.discard("niquests")  # Its test skips without it, as installing it replaces urllib3.
    assert {canonicalize_name(DISTRIBUTIONS.get(name, name)) for name in foreign} <= declared


def test_the_version_is_the_project_s():
    assert streamdown.__version__ == PROJECT["version"]


def test_librt_at_run_time_is_as_new_as_the_compiler_needs():
    def librt(lines):
        return next(r.specifier for r in map(Requirement, lines) if r.name == "librt")

    assert librt(PROJECT["dependencies"]) == librt(metadata.requires("mypy"))


@pytest.mark.skipif(
    not os.environ.get("STREAMDOWN_REQUIRE_COMPILED"),
    reason="set STREAMDOWN_REQUIRE_COMPILED=1 when testing a wheel",
)
@pytest.mark.parametrize(
    "stage",
    "base decode html parse flow read tables write sectioning article metadata pipeline".split(),
)
def test_the_compiled_modules_are_the_ones_imported(stage):
    files = [
        import_module(".".join(path.relative_to(ROOT).with_suffix("").parts)).__file__
        for path in (ROOT / "streamdown" / stage).rglob("*.py")
        if path.stem != "__init__" and b"# Not compiled:" not in path.read_bytes()
    ]
    assert files
    assert [file for file in files if not is_binary(file)] == []


@pytest.fixture
def small_project(tmp_path):
    """The real build files around a package of two lines."""
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "streamdown/parse").mkdir(parents=True)
    (tmp_path / "streamdown/__init__.py").touch()
    (tmp_path / "streamdown/parse/__init__.py").touch()
    (tmp_path / "streamdown/parse/hot.py").write_text("def one() -> int:\n    return 1\n")
    return tmp_path


def build(project, hook, compiler):
    """Call a build hook as pip does, and return the names in the wheel."""
    script = f"from setuptools import build_meta; build_meta.{hook}('dist')"
    environment = os.environ | {"CC": str(compiler), "STREAMDOWN_NO_COMPILE": ""}
    subprocess.run([sys.executable, "-c", script], cwd=project, env=environment, check=True)
    with zipfile.ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        return wheel.namelist()


def mock_compiler(folder, *, fails_on):
    """A compiler that makes an empty output, unless an argument holds `fails_on`."""
    path = folder / "cc"
    path.write_text(
        f'#!/bin/sh\ncase "$*" in *{fails_on}*) exit 1;; esac\n'
        'while [ "$1" != -o ]; do shift; done\ntouch "$2"\n'
    )
    path.chmod(0o755)
    return path


def test_a_wheel_holds_the_library_and_its_shims(small_project):
    names = build(small_project, "build_wheel", mock_compiler(small_project, fails_on="no-such"))
    binaries = {name.partition(".")[0] for name in names if is_binary(name)}
    assert binaries == {"streamdown/native__mypyc", "streamdown/parse/hot"}


@pytest.mark.parametrize("fails_on", [None, "unit0", "hot.c"], ids=["absent", "library", "shim"])
def test_without_a_working_compiler_the_wheel_holds_only_source(small_project, fails_on):
    compiler = mock_compiler(small_project, fails_on=fails_on) if fails_on else "no-such-cc"
    names = build(small_project, "build_wheel", compiler)
    assert "streamdown/parse/hot.py" in names
    assert list(filter(is_binary, names)) == []


def test_an_editable_install_is_not_compiled(small_project):
    build(small_project, "build_editable", mock_compiler(small_project, fails_on="no-such"))
    assert [path for path in small_project.rglob("*") if is_binary(path.name)] == []
