"""Every shipped sweep, shrunk to seconds, fills its cells and draws its figures."""

import pytest

from orchestrator.report.figures import draw_figures
from orchestrator.report.gather import gather
from orchestrator.report.page import render_page
from orchestrator.store.files import Store
from tests.support import SMALL_VIPGAN, demo_files, sweep_in_process, write

BRIEF = {"epochs": 1, "epoch_size": 16, "resolution": 16}
DRAWING = BRIEF | {"samples": 6, "refiner_channels": "4,4", "hidden": "16"}
SWEEPS = {
    "vipgan-retrieval": SMALL_VIPGAN,
    "vipgan-classification": SMALL_VIPGAN,
    "vipgan-shrec17": SMALL_VIPGAN,
    "vipgan-recipe": {key: value for key, value in SMALL_VIPGAN.items() if key != "components"} | {"epochs": 1},
    "descriptor-recovery": BRIEF,
    "descriptor-superres": BRIEF | {"crop": 8},
    "descriptor-classification": BRIEF | {"channels": "8"},
    "descriptor-synthesis": DRAWING,
    "descriptor-steps": DRAWING,
    "cooperative-synthesis": DRAWING,
    "cooperative-steps": DRAWING,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(
        tmp_path_factory.mktemp("sweeps"), {f"data/{n}": c for n, c in demo_files(["chair", "sofa"], 9).items()}
    )


@pytest.mark.parametrize("name", SWEEPS)
def test_a_sweep(folder, name):
    sweep_in_process(store := Store(folder / "runs"), name, folder / "data", **SWEEPS[name])
    report = gather(store, [name])
    for table in report.sections[0].tables:
        cells = [cell for _, _, cell in table.each() if cell.role != "published"]
        assert any(cell.values for cell in cells)
        assert all(cell.values or "--data" in cell.why or cell.missing == "diverged" for cell in cells), table.notes
        figures = draw_figures(table)
        assert len(figures) >= len(table.figures) and all(figure.svg or figure.strips for figure in figures)
    if name == "vipgan-retrieval":  # only one control uses labels, and the notes must not say so of all
        assert "For 1 of 4 runs: The view features were adapted with the training labels." in report.sections[0].notes
    assert 'class="board"' in render_page(report)
