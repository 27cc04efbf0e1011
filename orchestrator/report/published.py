"""The published results that leaderboards show, collected from the shipped sweep files."""

import re
from collections import defaultdict
from functools import cache

from orchestrator.plan import data_names, published_figure
from orchestrator.sweepfile import read_sweep, shipped


@cache
def published_results() -> dict[tuple[str, str], list[dict[str, str]]]:
    """By benchmark and metric: each rival's figure, and the papers' own where a row or column names its `method`."""
    found: dict[tuple[str, str], dict[tuple[str, float], dict[str, str]]] = defaultdict(dict)
    for sweep in map(read_sweep, shipped().values()):
        for table in sweep.tables:
            for lines, across in ((table.rows, table.columns), (table.columns, table.rows)):
                for line in (line for line in lines if line.role == "published" or line.method):
                    for at, other in enumerate(across):
                        if not other.each and (figure := published_figure(line, other.label, at)):
                            data = line.data or other.data or table.data or next(iter(data_names(sweep)))
                            name, metric = line.method or line.label, line.metric or other.metric or table.metric
                            facts = line.model_dump(include={"labels", "pretraining", "trained_on_test", "note"})
                            same = re.sub(r"\W", "", name.lower()), float(figure.partition("±")[0])  # in both papers
                            found[data, metric].setdefault(same, facts | {"name": name, "figure": figure})
    return {key: list(results.values()) for key, results in found.items()}
