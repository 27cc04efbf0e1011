"""A sweep as it was asked for: its file, with the command's data, preset, seeds and settings."""

from dataclasses import dataclass

from orchestrator.datasets import JUDGES_BENCHMARK, bind_data, data_name
from orchestrator.methods import DEFAULT_PRESET, Values, find_method
from orchestrator.plan import Options, Plan, data_names, plan_sweep, plan_trials
from orchestrator.search import load_trials
from orchestrator.store.files import Store
from orchestrator.sweepfile import Sweep, find_sweep, read_sweep, shipped
from trainers.data.cache import digest
from trainers.errors import InputError, suggest
from trainers.evaluation.metrics import JUDGE

ALL = "all"


@dataclass(frozen=True)
class Request:
    name: str
    sweep: Sweep
    options: Options

    @property
    def search_folder(self) -> str:
        """More trials go on with the same search; other ranges, data or settings start a new one."""
        assert self.sweep.search
        data = {name: dataset.digest for name, dataset in self.options.datasets.items()}
        question = [self.sweep.trainer, self.sweep.base, self.sweep.search.model_dump(exclude={"trials"})]
        return f"searches/{digest([question, data, self.options.preset, self.options.overrides])[:16]}"

    def plan(self, store: Store) -> Plan:
        if self.sweep.search:
            return self.plan_with(load_trials(store, self.search_folder))
        return plan_sweep(self.name, self.sweep, self.options)

    def plan_with(self, trials: list[Values]) -> Plan:
        return plan_trials(self.name, self.sweep, self.options, trials, self.search_folder)

    def record(self, plan: Plan, command: str) -> Values:
        """The plan as the store keeps it."""
        return {
            "name": plan.name,
            "title": plan.title,
            "command": command,
            "preset": self.options.preset,
            "seeds": self.options.seeds,
            "set": self.options.overrides,
            "data": {name: dataset.summary() for name, dataset in self.options.datasets.items()},
            "judges": plan.judges,
            "tables": plan.tables,
        }


def read_requests(
    name: str, data: list[str], up: str | None, preset: str | None, seeds: int | None, overrides: Values
) -> list[Request]:
    """One, or for `all` each shipped sweep but the search, with those of the options that it has a use for."""
    paths = list(shipped().values()) if name == ALL else [find_sweep(name)]
    sweeps = {path: sweep for path in paths if not (sweep := read_sweep(path)).search or name != ALL}
    keys = {key for sweep in sweeps.values() for key in find_method(sweep.trainer).fields}
    names = {JUDGE, *(name for sweep in sweeps.values() for name in data_names(sweep))}
    if name == ALL and (unknown := overrides.keys() - keys):
        raise InputError(f"no trainer has the setting '{min(unknown)}'. {suggest(min(unknown), keys)}")
    requests = []
    for path, sweep in sweeps.items():
        method, chosen, own_names = (
            find_method(sweep.trainer),
            preset or sweep.preset or DEFAULT_PRESET,
            data_names(sweep),
        )
        own = {key: method.typed(key, value) for key, value in overrides.items() if key in method.fields or name != ALL}
        method.sourced(chosen, sweep.base | own)  # a mistake is refused before any download
        others = names - {*own_names, JUDGE, JUDGES_BENCHMARK}
        datasets = bind_data([text for text in data if data_name(text) not in others], own_names, up, path.parent)
        requests.append(Request(path.stem, sweep, Options(datasets, chosen, seeds or sweep.seeds, own)))
    return requests
