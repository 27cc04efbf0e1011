"""A search over ranges: Optuna proposes trials, ASHA stops those that lag. All of its state is in the store."""

import contextlib
import statistics
from collections.abc import Mapping
from typing import Any

from orchestrator.methods import Method, Values
from orchestrator.store.files import Store
from orchestrator.sweepfile import Range, Search
from trainers.errors import InputError
from trainers.evaluation.metrics import describe

FEWEST_PEERS = 3  # at a rung before any trial is stopped there
TRIES = 200  # proposals that may repeat old trials before the ranges count as used up


def load_trials(store: Store, folder: str) -> list[Values]:
    return (store.find_json(f"{folder}/search.json") or {}).get("trials", [])


def save_trials(store: Store, folder: str, search: Search, trials: list[Values]) -> None:
    store.write_json(f"{folder}/search.json", {"metric": search.metric, "rungs": search.rungs, "trials": trials})


def lags(store: Store, folder: str, metric: str, epoch: int, run_id: str, value: float) -> bool:
    """ASHA's rule with halving: a trial goes on only if it is in the better half of those that reached this rung."""
    store.write_json(f"{folder}/rung-{epoch}/{run_id}.json", {"value": value})
    peers = [record["value"] for record in map(store.find_json, store.sizes(f"{folder}/rung-{epoch}")) if record]
    sign = 1 if describe(metric).higher_is_better else -1
    return len(peers) >= FEWEST_PEERS and sign * value < sign * statistics.median(peers)


def propose(search: Search, method: Method, tried: list[tuple[Values, float | None]], count: int) -> list[Values]:
    """Settings that differ from all that were tried. A trial without a result counts as the worst."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space = {key: _distribution(method, key, values) for key, values in search.ranges.items()}
    higher = describe(search.metric).higher_is_better
    sampler = optuna.samplers.TPESampler(seed=len(tried), n_startup_trials=max(4, search.trials // 3))
    study = optuna.create_study(direction="maximize" if higher else "minimize", sampler=sampler)
    for values, result in tried:
        value = result if result is not None else float("-inf" if higher else "inf")
        with contextlib.suppress(ValueError):  # rounding may have put a value just outside its range
            study.add_trial(optuna.trial.create_trial(params=_hashable(values), distributions=space, value=value))
    seen = [values for values, _ in tried]
    fresh: list[Values] = []
    for attempt in range(TRIES):
        if attempt == TRIES // 4:  # TPE keeps to what it likes, which may all have been tried
            study.sampler = optuna.samplers.RandomSampler(seed=len(tried))
        asked = study.ask(space).params
        values = {key: method.typed(key, float(f"{v:.3g}") if isinstance(v, float) else v) for key, v in asked.items()}
        if values not in seen + fresh:
            fresh.append(values)
        if len(fresh) == count:
            break
    return fresh


def _hashable(values: Mapping[str, object]) -> Values:
    return {key: ",".join(map(str, value)) if isinstance(value, list) else value for key, value in values.items()}


def _distribution(method: Method, key: str, values: Range | list[str | list[str]]) -> Any:
    from optuna import distributions

    if not isinstance(values, Range):
        return distributions.CategoricalDistribution([_hashable({key: method.typed(key, v)})[key] for v in values])
    low, high = method.typed(key, values.low), method.typed(key, values.high)
    try:
        kind = distributions.IntDistribution if isinstance(low, int) else distributions.FloatDistribution
        return kind(low, high, log=values.log)
    except (ValueError, TypeError) as error:
        raise InputError(f"the range of {key} is not usable: {error}") from error
