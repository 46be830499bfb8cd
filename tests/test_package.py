"""Rules that hold across the whole package."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import nntool

ROOT = Path(nntool.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text(encoding="utf-8")
    )
    for path in sorted(ROOT.rglob("*.py"))
}
PUBLIC = {name: value for name, value in vars(nntool).items() if name in nntool.__all__}
FUNCTIONS = sorted(name for name, value in PUBLIC.items() if callable(value) and not inspect.isclass(value))

# From the ground up. A part may import only from itself and from lower floors; "" is nntool itself.
FLOORS = [
    {"formatting", "extras", "runtime"},
    {"kernels"},
    {"objective", "params"},
    {"data"},
    {"functions", "record", "tables"},
    {"datasets", "engine", "optim"},
    {"networks"},
    {"families"},
    {"plots", "files"},
    {"export"},
    {"training"},
    {"studies", "sklearn"},
    {"cli"},
    {"", "__main__"},
]
FLOOR = {part: height for height, parts in enumerate(FLOORS) for part in parts}


def part_of(module):
    return [*module.split("."), ""][1]


def imports(module):
    """Return our modules that a module imports anywhere: in functions and for annotations too."""
    names = set()
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            members = {f"{node.module}.{alias.name}" for alias in node.names}
            names |= {member if member in MODULES else node.module for member in members}
    return names & MODULES.keys()


def test_imports_run_downward():
    assert {part_of(module) for module in MODULES} <= FLOOR.keys()
    upward = [
        f"{module} imports {other}"
        for module in MODULES
        for other in imports(module)
        if part_of(other) != part_of(module) and FLOOR[part_of(other)] >= FLOOR[part_of(module)]
    ]
    assert upward == []


def test_one_file_holds_the_private_interfaces_of_numba_and_llvmlite():
    private = re.compile(
        r"\b(numba\.core(?! import event$)|llvmlite\.binding|_nrt)\b|\._cache\b", re.MULTILINE
    )
    users = [module for module, tree in MODULES.items() if private.search(ast.unparse(tree))]
    assert users == ["nntool.runtime.internals"]


def test_import_loads_nothing_heavy_and_compiles_nothing():
    script = """
import gc, sys
from numba.core.dispatcher import Dispatcher
before = set(sys.modules)
import nntool
kernels = [thing for thing in gc.get_objects() if isinstance(thing, Dispatcher)]
print(sum(len(kernel.signatures) for kernel in kernels), *(set(sys.modules) - before))
"""
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT.parent, capture_output=True, text=True, check=True
    )
    compilations, *loaded = run.stdout.split()
    assert compilations == "0"
    heavy = {"matplotlib", "scipy", "tqdm", "pandas", "matio", "openpyxl", "pooch", "sklearn", "onnx", "dask"}
    assert {module.partition(".")[0] for module in loaded} & heavy == set()


def test_the_top_level_offers_every_packages_public_names_once():
    packages = [importlib.import_module(f"nntool.{path.parent.name}") for path in ROOT.glob("*/__init__.py")]
    offered = [name for package in packages for name in getattr(package, "__all__", [])]
    assert len(offered) == len(set(offered))
    assert set(offered) <= PUBLIC.keys()
    assert sorted(nntool.__all__) == sorted(PUBLIC)


def documented_parameters(doc):
    section = re.search(r"^Parameters\n-+\n(.*?)(?=^\w[\w ]*\n-{3,}|\Z)", doc, re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^(\S.*?)(?: : .*)?$", section[1] if section else "", re.MULTILINE)
    return {name.strip(" *") for heading in headings for name in heading.split(",")}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_documents_every_parameter_and_has_an_example(name):
    doc = inspect.getdoc(PUBLIC[name]) or ""
    assert set(inspect.signature(PUBLIC[name]).parameters) <= documented_parameters(doc)
    assert re.search(r"^Examples\n-+\n.*>>> ", doc, re.MULTILINE | re.DOTALL)


def test_no_default_is_mutable():
    mutable = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp, ast.Call)
    immutable_calls = ("slice(", "range(", "float(", "frozenset(")
    found = [
        f"{module}, line {default.lineno}"
        for module, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.arguments)
        for default in [*node.defaults, *node.kw_defaults]
        if isinstance(default, mutable) and not ast.unparse(default).startswith(immutable_calls)
    ]
    assert found == []


def test_classes_have_names_of_their_own():
    classes = [node for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef)]
    names = Counter(node.name.lstrip("_") for node in classes)
    # The structure's records and the windows on them are both named in users' pickles.
    assert {name: count for name, count in names.items() if count > 1} == {"Layer": 2, "Weight": 2}
