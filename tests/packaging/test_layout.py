"""What import-linter's layers do not cover: circles between files, and modules outside folders."""

from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import croupier_tournaments

PACKAGES = [
    "croupier",
    *(f"croupier_{p}" for p in ("solver", "server", "tournaments", "bot", "app")),
]


def test_no_files_or_folders_import_each_other_in_a_circle():
    """Each import counts between the two siblings at which its ends part. Late ones count too."""
    graph, needs = grimp.build_graph(*PACKAGES, cache_dir=None), defaultdict(set)
    files = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    for module, imported in files.items():
        for other in imported:
            ends = module.split("."), other.split(".")
            apart = [depth for depth, (a, b) in enumerate(zip(*ends, strict=False), 1) if a != b]
            if apart:
                ours, theirs = (".".join(end[: apart[0]]) for end in ends)
                needs[ours].add(theirs)
    assert "croupier_tournaments.store" in needs["croupier_tournaments.results"]
    for imports in (files, needs):
        TopologicalSorter(imports).prepare()  # raises, and names the circle


def test_the_tournaments_package_has_no_loose_module():
    assert [p.name for p in Path(croupier_tournaments.__file__).parent.glob("*.py")] == [
        "__init__.py"
    ]
