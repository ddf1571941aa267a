"""What docs/architecture.md says, beside the direction of imports, which `lint-imports` holds."""

import ast
import re
from collections import Counter

from support import ROOT

COURSE = ROOT / "src" / "regression_course"
MODULES = sorted([*ROOT.glob("src/**/*.py"), *ROOT.glob("regression_helpers/*.py")])


def test_no_module_lies_loose():
    assert [path.name for path in COURSE.glob("*.py")] == ["__init__.py"]


def test_no_sql_stands_outside_the_store():
    sql = re.compile(
        r"sqlalchemy|import sqlite3|\b(SELECT|UPDATE|INSERT|DELETE) |transaction\.(rows|run|put|insert)\("
    )
    assert [path for path in MODULES if "store" not in path.parts and sql.search(path.read_text())] == []


def test_each_class_name_has_one_meaning():
    nodes = (node for path in MODULES for node in ast.walk(ast.parse(path.read_text())))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
