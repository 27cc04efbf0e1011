"""From sweep files to runs and cells."""

import dataclasses
from pathlib import Path

import pytest

from orchestrator.datasets import bind_data
from orchestrator.fingerprint import fingerprint
from orchestrator.methods import built_in, find_method
from orchestrator.plan import Options, data_names, plan_sweep, plan_trials
from orchestrator.sweepfile import read_sweep, shipped
from trainers.data.sources import open_dataset
from trainers.errors import InputError

CLEAN = "trainer: vipgan\nbase:\n  learning_rate: 0.0001\n  epochs: 3\ngrid:\n  alpha: [1, 3]\n"


def plan_text(tmp_path, text, **options):
    (path := tmp_path / "mine.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
    return plan_sweep("mine", read_sweep(path), Options({"data": open_dataset("demo")}, **options))


def plan_shipped(name, datasets=None, **options):
    sweep = read_sweep(shipped()[name])
    options = Options(datasets or bind_data([], data_names(sweep), None, Path()), **options)
    return plan_trials(name, sweep, options, [{"steps": 3}], "s") if sweep.search else plan_sweep(name, sweep, options)


def cells(plan):
    return [cell for table in plan.tables for row in table["cells"] for cell in row]


@pytest.mark.parametrize("name", shipped())
@pytest.mark.parametrize("preset", ["quick", "best", "paper"])
def test_every_sweep_plans_every_cell_on_demo_and_compares_with_nothing(name, preset):
    found = cells(plan_shipped(name, preset=preset))
    assert found and all(cell["runs"] or cell["role"] == "published" for cell in found)
    assert not any(cell["published"] for cell in found)


def test_cells_with_one_config_share_a_run_and_more_seeds_add_only_new_ones():
    one, two = plan_shipped("vipgan-ablation"), plan_shipped("vipgan-ablation", seeds=2)
    first, second, fifth = (table["cells"] for table in one.tables)
    assert first[0][1]["runs"] == second[0][4]["runs"] == fifth[0][4]["runs"] == fifth[1][2]["runs"]
    assert one.runs.keys() < two.runs.keys() and len(two.runs) == 2 * len(one.runs)
    paired = one.runs[second[0][8]["runs"][0][0]].config
    assert (paired["views"], paired["neighbours"]) == (3, 2)
    assert one.tables[1]["columns"][2]["label"] == "F = 64 (paper: 1024)"


def test_published_figures_stand_only_beside_the_same_data():
    real = dataclasses.replace(open_dataset("demo"), synthetic=False)
    for benchmark, figure in (("modelnet10", "94.05"), ("modelnet40", ""), (None, "")):
        plan = plan_shipped("vipgan-ablation", {"modelnet10": dataclasses.replace(real, benchmark=benchmark)})
        assert plan.tables[0]["cells"][0][1]["published"] == figure


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("0.0001", "1e-4").replace("3", "3.0"),
        CLEAN.replace("0.0001", "'1E-4'").replace("[1, 3]", "\n    - 1.0\n    - 3"),
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.encode("utf-16"),
        f"# mine\n---\n{CLEAN}cells:\n",
    ],
)
def test_a_sweep_file_as_people_type_it_makes_the_same_runs(tmp_path, text):
    assert plan_text(tmp_path, text).runs.keys() == plan_text(tmp_path, CLEAN).runs.keys()


def test_a_name_that_looks_like_a_number_stays_text():
    assert find_method("descriptor").resolve("quick", {"category": "02691156"})["category"] == "02691156"


BOMB = "trainer: vipgan\na: &a [1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n" for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "  alpha: [5]\n", 'line 7: found duplicate key "alpha"'),
        (CLEAN.replace("grid", "gird"), "unknown key 'gird'. Did you mean 'grid'"),
        (CLEAN.replace("alpha", "alhpa"), "no setting 'alhpa'. Did you mean 'alpha'"),
        (CLEAN.replace("epochs: 3", "epochs: 2.5"), "epochs=2.5 is not allowed"),
        (CLEAN.replace("[1, 3]", "[1, nan]"), "alpha=nan is not allowed"),
        (CLEAN.replace("[1, 3]", "[]"), "no values for alpha"),
        (CLEAN.replace("alpha", "views, neighbours"), "needs 2 values at a time"),
        (CLEAN.replace("  epochs", "\tepochs"), "line 4"),
        (CLEAN + f"  beta: {list(range(100))}\n  views: {list(range(100))}\n", "more than 10,000 runs"),
        ("trainer: vipgan\nbase: !!python/object/apply:os.abort []\n", "at base"),
        (BOMB, "aliases"),
        ("", "not a sweep file"),
    ],
)
def test_a_bad_sweep_file_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        plan_text(tmp_path, text)


def test_set_may_change_what_only_a_control_fixes():
    plan = plan_shipped("vipgan-ablation", overrides={"epochs": "2"})
    assert {spec.config["epochs"] for spec in plan.runs.values()} == {0, 2}


@pytest.mark.parametrize("trainer", [name for name in built_in() if "paper" in find_method(name).presets])
def test_the_paper_preset_departs_from_nothing_and_names_its_sources(trainer):
    method = find_method(trainer)
    values = method.resolve("paper", {})
    assert not method.departures(values) and method.departures(method.resolve("quick", {}))
    assert {source for _, source in method.paper(values).values()} <= {"paper", "code", "guess"}


def test_a_fingerprint_follows_imports_and_ignores_comments(tmp_path):
    def of(name, helper):
        (tmp_path / name).mkdir()
        (tmp_path / name / "mine.py").write_text("def f():\n    from helper import g\n")
        (tmp_path / name / "helper.py").write_text(helper)
        return fingerprint("mine", root=tmp_path / name)

    assert of("a", "g = 1\n") == of("b", '"""Help."""\ng = (1)  # one\n') != of("c", "g = 2\n")
