"""The Python examples of docs/running.md, as a script with no __main__ guard and in Jupyter."""

import re
import subprocess
import sys

import nbformat
import psutil
import pytest
from nbclient import NotebookClient

from helpers import ROOT

PAGE = (ROOT / "docs" / "running.md").read_text()
CODE, SHOWN = (
    re.findall(rf"^```{kind}\n(.*?)^```", PAGE, re.S | re.M) for kind in ("python", "text")
)


@pytest.mark.slow
def test_the_examples_as_a_script(tmp_path):
    (tmp_path / "grade.py").write_text("".join(CODE))
    done = subprocess.run(
        [sys.executable, "grade.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "".join(SHOWN), done.stderr


def written(cell, stream):
    return "".join(output.text for output in cell.outputs if output.get("name") == stream)


@pytest.mark.slow
def test_the_examples_and_the_stop_button_in_jupyter(tmp_path):
    endless = """
import os, signal, threading, time
def stop_once_it_plays():
    while load_results("cup.db").standings[0]["games"] <= 20:
        time.sleep(0.1)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=stop_once_it_plays).start()
try:
    run_tournament(cup | {"deals": 10**6}, db="cup.db")
except KeyboardInterrupt:
    print(os.getpid())
"""
    notebook = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, [*CODE, endless]))
    )
    client = NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}})
    with client.setup_kernel():
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        assert psutil.Process(int(written(notebook.cells[-1], "stdout"))).children() == []
    assert [written(cell, "stdout") for cell in notebook.cells[:-1]] == SHOWN
    assert "main: 20 of 20 games" in written(notebook.cells[0], "stderr")
    assert "Stronger?" in written(notebook.cells[2], "stderr")
