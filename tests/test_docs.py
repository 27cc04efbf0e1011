"""The manual's commands run, and its links lead somewhere."""

import re
import shlex
import shutil
from unittest import mock

import pytest
import typer.main

from orchestrator.cli.app import app
from orchestrator.cli.running import Runner
from orchestrator.store.files import Store
from orchestrator.sweepfile import read_sweep, shipped
from tests.support import ROOT, SMALL_VIPGAN, call, run_in_process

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


def commands_shown():
    """Those that need no run, no cluster and no file from elsewhere."""
    text = "\n".join(block for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    lines = dict.fromkeys(re.findall(r"^shapes (.*)", text, re.MULTILINE))
    return [line for line in lines if not re.search(r"^follow|^evaluate|s3://|--address", line)]


@pytest.fixture(scope="module")
def workplace(tmp_path_factory, furniture):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copy(ROOT / "examples" / "autoencoder.py", folder)
    run_in_process(Store(folder / "runs"), "vipgan", furniture, **SMALL_VIPGAN)
    return folder


@pytest.mark.parametrize("line", commands_shown())
def test_a_command_of_the_manual_runs(line, workplace, furniture, monkeypatch):
    """Those that would start Ray are planned in full, and not carried out."""
    monkeypatch.chdir(workplace)
    line = re.sub(r"--data modelnet40\S*", f"--data modelnet40={furniture}", line.replace("/shared/runs", "runs"))
    line = re.sub(r"(?i)(?<![\w=])(/shared/)?modelnet10\S*|(?<==)modelnet40\S*|(?<= )demo", str(furniture), line)
    words = shlex.split(line, comments=True)
    if words[0] in ("train", "export") or words[:2] == ["data", "prepare"]:
        with mock.patch.object(Runner, "start", side_effect=EngineWanted), pytest.raises(EngineWanted):
            call(*words)
    else:
        assert call(*words, *["--dry-run"] * (words[0] == "sweep"))


class EngineWanted(Exception):
    pass
