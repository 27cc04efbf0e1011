"""Reports of real runs: the same numbers in every format, text that stays text, and the truth about gaps."""

import csv
import io
import json
import re
import shutil
import statistics
import subprocess
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from orchestrator import api
from orchestrator.report.gather import gather
from orchestrator.report.leaderboards import leaderboards
from orchestrator.store.claim import claim
from orchestrator.store.files import Store
from orchestrator.store.runs import load_run, load_runs
from orchestrator.sweepfile import read_sweep, shipped
from tests.support import ROOT, SMALL_VIPGAN, call, demo_files, needs, shapes, sweep_in_process, write
from trainers.data.demo import CLASSES
from trainers.errors import InputError

AWKWARD = ["<script>alert(1)</script>", "a_b&c%", "a|b", "[red]", "=1+1", r"$\frac{$ 椅子"]
MODELNET = ["bathtub", "bed", "chair", "desk", "dresser", "monitor", "night_stand", "sofa", "table", "toilet"]
ROW = "Accuracy"
SWEEP = {
    "title": "<script>title</script> & [bold]",
    "trainer": "vipgan",
    "data": {"modelnet10": "demo"},
    "base": SMALL_VIPGAN,
    "tables": [
        {
            "name": "=first",
            "rows": [{"label": ROW, "metric": "instance_accuracy", "published": ["94.05"]}],
            "columns": [
                {"label": AWKWARD[0]},
                *({"label": text, "set": {"zero_memory": True}} for text in AWKWARD[1:]),
            ],
            "controls": [{"label": "Noise", "set": {"epochs": 0, "memory_std": 1}}],
            "claims": [
                {
                    "text": "Memory helps.",
                    "better": [ROW, AWKWARD[0]],
                    "than": [[ROW, "a|b"]],
                    "mechanism": ["hidden_share"],
                },
                {"text": "Noise is best.", "better": [ROW, "Noise"], "than": [[ROW, AWKWARD[0]]]},
                {"text": "A run beats itself.", "better": [ROW, "a|b"], "than": [[ROW, "[red]"]]},
            ],
            "figures": ["learning-curves", "confusion", "centres", "feature-arithmetic"],
        }
    ],
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Three seeds on demo shapes under ModelNet10's names, so that published figures apply."""
    folder, files = tmp_path_factory.mktemp("report"), demo_files(classes=list(CLASSES), train=6, test=4)
    names = dict(zip(CLASSES, MODELNET, strict=True))
    renamed = {
        "{0}/{1}/{0}_{2:04d}.off".format(names[name.split("/")[0]], name.split("/")[1], at): content
        for at, (name, content) in enumerate(files.items())
    }
    write(folder, {"a_b&c.yaml": json.dumps(SWEEP)})
    sweep_in_process(Store(folder / "runs"), folder / "a_b&c.yaml", write(folder / "data", renamed), seeds=3)
    return folder


@pytest.fixture
def store(original, tmp_path, monkeypatch):
    monkeypatch.setenv("SHAPES_STORE", str(shutil.copytree(original / "runs", tmp_path / "runs")))
    monkeypatch.chdir(tmp_path)
    return Store(tmp_path / "runs")


def table_json():
    return json.loads(call("report", "--json"))["sweeps"][0]["tables"][0]


def test_every_format_carries_the_runs_own_numbers(store):
    [record, *_] = rows = list(csv.DictReader(io.StringIO(call("report", "--format", "csv"))))
    values = [load_run(store, run_id).metrics["instance_accuracy"] for run_id in record["run_ids"].split()]
    mean, std = statistics.fmean(values), statistics.stdev(values)
    assert ",".join(record) == "table,row,column,metric,mean,std,n,published,run_ids"
    assert [float(record[name]) for name in ("mean", "std", "n", "published")] == [mean, std, 3, 94.05]
    assert [float(row["mean"]) for row in rows] == [cell["mean"] for cell in table_json()["cells"]]
    assert [cell["mean"] for cell in api.load_results("a_b&c")] == [float(row["mean"]) for row in rows]
    page = Path(call("report").strip()).read_text()
    for text in (call("report", "--format", "md"), call("report", "--format", "latex").replace(r"$\pm$", "±"), page):
        assert f"{mean:.2f} ± {std:.2f}" in text and f"{mean - 94.05:+.2f}" in text and "of ModelNet10" in text
    assert f"**{mean:.2f} ± {std:.2f}**" in call("report", "--format", "md")


def test_claims_are_weighed_and_need_three_seeds(store):
    findings = table_json()["findings"]
    assert [finding["verdict"] for finding in findings] == ["supported", "contradicted", "cannot tell"]
    assert "hidden_share" in findings[0]["caveat"] and not findings[1]["caveat"]
    for run in load_runs(store).values():
        if run.spec["seed"] == 2:
            store.remove_folder(f"runs/{run.id}")
    table = table_json()
    assert {finding["verdict"] for finding in table["findings"]} == {"cannot tell"}
    assert not any(cell["bold"] for cell in table["cells"]) and {cell["n"] for cell in table["cells"]} == {2}


def test_names_stay_text_in_the_terminal_markdown_and_csv(store, original):
    printed = shapes("sweep", original / "a_b&c.yaml", "--data", original / "data").stdout
    assert all(text in printed for text in AWKWARD[:5]) and "n = 1" in printed and "±" not in printed
    header = next(line for line in call("report", "--format", "md").splitlines() if line.startswith("|"))
    assert header.startswith(r"|  | \<script\>alert(1)\</script\> | a_b\&c% | a\|b | \[red\] | =1+1 | \$\\frac{\$")
    rows = list(csv.reader(io.StringIO(call("report", "--format", "csv"))))
    assert not any(cell.startswith("=") for row in rows for cell in row) and rows[5][:3] == ["'=first", ROW, "'=1+1"]
    assert rows[1][6] == "3"  # asking for one seed above lost none


@needs("pdflatex")
def test_the_latex_compiles(store, tmp_path):
    call("report", "--out", "tables.tex")
    write(
        tmp_path,
        {"paper.tex": r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"},
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"],
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


@needs("chromium")
def test_the_page_sorts_filters_and_opens_a_run_offline(store):
    url, faults, requests = Path(call("report").strip()).as_uri(), [], []
    with sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page(offline=True)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        board = page.locator(".board").first

        def scores():
            return [
                float(text.split("±")[0])
                for text in board.locator("tbody tr:visible td:nth-child(2)").all_inner_texts()
            ]

        assert scores() == sorted(scores(), reverse=True) and scores()[0] == 95.3
        board.get_by_role("button", name="Instance accuracy").click()
        assert scores() == sorted(scores())
        board.get_by_role("searchbox").fill("fnet")
        assert scores() == [91.85, 94.4]
        board.get_by_label("published").uncheck()
        assert scores() == []
        board.get_by_role("searchbox").fill("vipgan")
        board.locator(".cell:visible").first.click()
        assert (
            "shapes train vipgan" in page.locator("dialog").inner_text()
            and "(paper: 4096)" in page.locator("dialog").inner_text()
        )
        assert page.locator(".paper-table thead th").all_inner_texts()[:6] == AWKWARD
        assert page.locator("h2").last.inner_text() == SWEEP["title"]
        assert (
            page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
            == page.locator("img").count()
            > 10
        )
    assert not faults and [one for one in requests if not one.startswith("data:")] == [url]


def test_a_store_with_gaps_gives_a_true_report(store):
    first, second, third = (load_run(store, run_id) for run_id in table_json()["cells"][0]["run_ids"])
    store.remove_folder(first.latest.folder)
    Path(store.root, second.latest.folder, "result.json").write_text("{")
    Path(store.root, "plans", "cut.json").write_text("")
    with claim(store, first.id):
        cell = table_json()["cells"][0]
        assert (cell["n"], cell["std"], cell["run_ids"], cell["mean"]) == (
            1,
            None,
            [third.id],
            third.metrics["instance_accuracy"],
        )
        page = Path(call("report").strip()).read_text()
    assert all(text in page for text in (f"running: {first.id}", f"failed: {second.id}", "plans/cut.json", "damaged"))
    outputs = Path(store.root, third.latest.folder, "outputs.npz")
    outputs.write_bytes(outputs.read_bytes()[::-1])
    assert "This figure is missing" in Path(call("report").strip()).read_text()


def test_an_empty_store_says_so(tmp_path):
    assert "No sweep has run" in call("report", "--format", "md", "--store", tmp_path)
    assert "No run has a score yet" in Path(call("report", "--store", tmp_path).strip()).read_text()


def test_a_leaderboard_picks_by_validation_and_marks_each_row(store):
    board = leaderboards(gather(store).runs, set())[0]
    ours = [entry for entry in board.entries if entry.name == "vipgan quick, max h" and entry.cell.role == "measured"]
    [picked] = [entry for entry in ours if entry.picked]
    assert len(ours) == 2 and picked.validation.mean == max(entry.validation.mean for entry in ours)
    assert (picked.labels, picked.pretraining, picked.trained_on_test, len(picked.cell.values)) == (
        "no",
        "none",
        "yes",
        3,
    )
    assert {entry.cell.role for entry in board.entries} == {"measured", "control", "published"}


def test_features_from_other_code_get_our_score_and_a_row(store, original):
    run = load_run(store, table_json()["cells"][0]["run_ids"][0])
    shapes_, features = api.load_run(run.id).gallery
    np.savez(
        "theirs.npz", features=features[::-1], ids=[f"/their/{shape.id.split('/')[2]}.off" for shape in shapes_[::-1]]
    )
    theirs = json.loads(call("evaluate", "theirs.npz", "--data", original / "data", "--name", "<b>Rival</b>", "--json"))
    assert [theirs["metrics"][name] for name in ("instance_accuracy", "map")] == [
        run.metrics[name] for name in ("instance_accuracy", "map")
    ]
    assert "&lt;b&gt;Rival&lt;/b&gt;<small>" in Path(call("report").strip()).read_text()
    assert json.loads(call("evaluate", run.id[:8], "--json"))["metrics"] == run.metrics
    np.savez("short.npz", features=features[1:], ids=[shape.id for shape in shapes_[1:]])
    with pytest.raises(InputError, match=f"has 0 for {shapes_[0].id}"):
        call("evaluate", "short.npz", "--data", original / "data")


def test_reconstructions_are_scored_on_the_exported_masks_and_never_ranked_across_occlusions(store, original):
    data = ["--data", original / "data"]
    for occlusion in ("scattered", "half"):
        shapes("export", f"{occlusion}.npz", *data, "--set", "task=recovery", "--set", f"occlusion={occlusion}")
        task = np.load(f"{occlusion}.npz")
        np.savez(
            "visible.npz", recovered=task["voxels"][task["splits"] != "train"] & ~task["hidden"], ids=task["scored_ids"]
        )
        metrics = json.loads(call("evaluate", "visible.npz", *data, "--set", f"occlusion={occlusion}", "--json"))[
            "metrics"
        ]
        assert metrics["recovery_error"] == metrics["recovery_error/empty"] > 0
    boards = [board for board in leaderboards(gather(store).runs, set()) if board.metric == "recovery_error"]
    assert [any(entry.cell.published == "0.0085" for entry in board.entries) for board in boards] == [False, True]


def test_figures_and_curves_as_files(store, tmp_path):
    from tensorboardX.proto.event_pb2 import Event

    for _ in range(2):
        call("report", "--format", "md", "--figures", "figures", "--tensorboard", "curves")
    assert sorted(path.suffix for path in (tmp_path / "figures").iterdir()) == [".png", ".png", ".svg", ".svg"]
    run = load_run(store, table_json()["cells"][0]["run_ids"][0])
    [file], losses = (tmp_path / "curves" / run.id).iterdir(), []
    content = file.read_bytes()
    while content:  # records of: length, its checksum, an event, its checksum
        size = int.from_bytes(content[:8], "little")
        losses += [v.simple_value for v in Event.FromString(content[12 : 12 + size]).summary.value if v.tag == "loss"]
        content = content[16 + size :]
    assert losses == pytest.approx([epoch["loss"] for epoch in run.history])


def test_runs_filters_and_sorts_and_show_compares(store):
    found = json.loads(call("runs", "--where", "zero_memory=false", "--where", "seed=1.0", "--sort", "map", "--json"))
    assert [run["config"]["epochs"] for run in found] == [2, 0]
    differences = json.loads(call("show", found[0]["id"], found[1]["id"], "--json"))["differences"]
    assert differences["epochs"] == [2, 0] and "alpha" not in differences and "map" in differences
    assert len(call("runs").splitlines()) == 10


PAPERS = ROOT.parent / "shared" / "papers"


@pytest.mark.skipif(not PAPERS.exists(), reason="the papers' text is not shipped with the project")
@pytest.mark.parametrize("name", shipped())
def test_each_published_line_stands_in_its_paper(name):
    text = (PAPERS / ("vip-gan.txt" if name.startswith("vipgan") else "3d-descriptor-net.txt")).read_text()
    rows = [
        (line.split("\t")[0], re.findall(r"\d+\.\d+", line.partition("\t")[2]))
        for line in text.splitlines()
        if "\t" in line
    ]
    for table in read_sweep(shipped()[name]).tables:
        for line in table.rows:
            figures = re.findall(r"\d+\.\d+", " ".join(line.published))
            if table.name == "descriptor-inception":  # its second figure is the next table's average
                figures = figures[:2]
            if name == "vipgan-shrec17" and len(line.published) == 6:  # the paper's mAP stands in our last column
                figures = [*figures[:3], figures[4], figures[3]]
            own = [found for label, found in rows if line.role != "published" or label == line.label]
            assert not figures or figures in own, line.label
        by_label = [column.published for column in table.columns if column.published]
        for label in by_label[0] if by_label else ():
            assert (label.replace("_", " "), [figures[label] for figures in by_label]) in rows
