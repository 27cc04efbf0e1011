"""Removing things from a store, and forecasts from what it holds."""

import pytest

from orchestrator.forecast import START_UP, Forecast
from orchestrator.resources import Share
from orchestrator.spec import make_spec
from orchestrator.store.files import Store
from orchestrator.store.runs import load_runs
from tests.support import SMALL_VIPGAN, call, run_in_process
from trainers.data.sources import open_dataset
from trainers.errors import InputError


def test_remove_shows_what_it_would_delete_and_keeps_what_other_runs_need(tmp_path, furniture):
    store = Store(tmp_path)
    kept = run_in_process(store, "vipgan", furniture, **SMALL_VIPGAN)
    doomed = run_in_process(store, "vipgan", furniture, **SMALL_VIPGAN | {"views": 5})
    before, prepared = store.sizes(""), len(store.children("prepared"))
    with pytest.raises(InputError, match="Add --yes to delete these 5 folders"):
        call("remove", doomed, "--unused-data", "--store", tmp_path)
    assert store.sizes("") == before
    call("remove", doomed, "--unused-data", "--yes", "--store", tmp_path)
    assert list(load_runs(store)) == [kept] and len(store.children("prepared")) == prepared - 4
    call("search", kept, next(furniture.glob("chair/test/*")), "--out", tmp_path / "found.png", "--store", tmp_path)


def test_a_forecast_follows_the_work_and_the_places(tmp_path, furniture):
    def spec(**settings):
        return make_spec("vipgan", "quick", SMALL_VIPGAN | settings, 0, {"main": open_dataset(str(furniture))})

    assert Forecast(Store(tmp_path)).unknown([spec()]) == ["vipgan"]
    run_in_process(Store(tmp_path), "vipgan", furniture, **SMALL_VIPGAN)
    forecast = Forecast(Store(tmp_path))

    def seconds(specs, places=1):
        return forecast.seconds(specs, Share(1, 0, places), 1) - START_UP

    assert seconds([spec(epochs=2000)]) == pytest.approx(2 * seconds([spec(epochs=1000)]), rel=0.05)
    assert seconds([spec()] * 6, places=2) == pytest.approx(3 * seconds([spec()]))
    assert 1e8 < forecast.memory([spec(alpha=1)]) < 2e10
