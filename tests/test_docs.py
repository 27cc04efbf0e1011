"""The manual's commands are accepted by the command line, and its links lead somewhere."""

import re
import shlex

import pytest
import typer.main

from orchestrator.cli.app import app
from orchestrator.sweepfile import read_sweep, shipped
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page(page, tmp_path):
    text = page.read_text()
    code = "\n".join(
        re.findall(r"```sh\n(.*?)```", text, re.DOTALL) + re.findall(r"^    shapes .*", text, re.MULTILINE)
    )
    for line in re.findall(r"^ *shapes (.*)", code, re.MULTILINE):
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        parsed = command.make_context("shapes", words).params
        assert (
            command.name != "sweep" or parsed["name"] in (*shipped(), "all", None) or parsed["name"].endswith(".yaml")
        )
    for block in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        (tmp_path / "sweep.yaml").write_text(block)
        assert read_sweep(tmp_path / "sweep.yaml").trainer
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
