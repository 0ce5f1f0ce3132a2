"""The tables of `compare` and `benchmark`."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, stdev

from authorship.errors import ConfigError
from authorship.reports.tables import HEADLINE_METRICS, Style, paragraph, render
from authorship.runs.compare import Difference, Group, Run
from authorship.tasks.result import Record


def metric_names(groups: Sequence[Group], wanted: Sequence[str]) -> list[str]:
    """`wanted` is a list of names, or `all`, or empty for the tasks' main metrics."""
    runs = [run for group in groups for run in group.runs.values()]
    available = list(dict.fromkeys(name for run in runs for name in run.metrics))
    if list(wanted) == ["all"]:
        return available
    if unknown := [name for name in wanted if name not in available]:
        raise ConfigError(f"No run has the metric {unknown[0]!r}. Choose among {', '.join(available)}, or say all.")
    headline = {name for run in runs for name in HEADLINE_METRICS[run.task]}
    return list(dict.fromkeys(wanted)) or [name for name in available if name in headline]


def by_run(runs: Sequence[Run], names: Sequence[str], differences: Sequence[Difference], style: Style) -> str:
    """Three tables: the runs, their differences from the first, and the spread over seeds."""
    sections = {
        "Runs, with 95% intervals:": _overview(runs, names),
        f"Differences from {runs[0].folder}, by paired bootstrap:": list(map(_difference, differences)),
        "Spread over seeds (mean ± sample standard deviation):": _seed_spread(runs, names),
    }
    return "\n\n".join(
        f"{paragraph(title, style)}\n\n{render(rows, style)}" for title, rows in sections.items() if rows
    )


def by_method(groups: Sequence[Group], names: Sequence[str], differences: Sequence[Difference], style: Style) -> str:
    """One table of methods by data sets, and the notes that it needs. CSV has a row a figure, and no notes."""
    if style == "csv":
        return render(_figures(groups, names, differences), style)
    p_values = {(one.group, one.metric): one.p_holm for one in differences if one.p_holm is not None}
    rows: dict[tuple[str, str], Record] = {}
    for name in names:
        for group in groups:
            row = rows.setdefault((name, group.method), {"metric": name, "method": group.method})
            p = f" (p {_p(p_values[group, name], equals='= ')})" if (group, name) in p_values else ""
            row[f"{group.data} " if group.data in ("metric", "method") else group.data] = _mean(group.values(name)) + p
    items = {group.data: run.items for group in groups for run in group.runs.values()}
    notes = [f"Items: {'; '.join(f'{count:,} in {data}' for data, count in items.items())}.", *_seed_notes(groups)]
    if p_values:
        notes.append(
            f"Each p tests the difference from {groups[0].method}: a two-sided t-test on the variance of a paired "
            f"bootstrap plus that of the seeds. Holm's method corrects it for the {len(p_values)} in this table."
        )
    return "\n\n".join([render(list(rows.values()), style), *(paragraph(note, style) for note in notes)])


def _seed_notes(groups: Sequence[Group]) -> list[str]:
    labels = defaultdict(list)
    for group in groups:
        if len(group.distinct_runs()) > 1:
            note = f"Mean ± sample standard deviation over {len(group.runs)} seeds"
        elif len(group.runs) > 1:
            note = f"The same figures for all {len(group.runs)} seeds, so they count as one run"
        else:
            note = "One run, so the spread over seeds is unknown"
        labels[note].append(f"{group.method} on {group.data}")
    if len(labels) == 1:  # it holds for the whole table
        return [f"{note}." for note in labels]
    return [f"{note}: {'; '.join(own)}." for note, own in labels.items()]


def _figures(groups: Sequence[Group], names: Sequence[str], differences: Sequence[Difference]) -> list[Record]:
    tests = {(d.group, d.metric): {"difference": d.value, "p": d.p, "p_holm": d.p_holm} for d in differences}
    rows = []
    for group in groups:
        run = group.distinct_runs()[0]
        about = {"method": group.method, "task": run.task, "data": group.data or run.data, "items": run.items}
        for name in filter(group.values, names):
            values = group.values(name)
            low, high = run.intervals[name] if len(values) == 1 and name in run.intervals else (None, None)
            spread = {"std": stdev(values) if len(values) > 1 else None, "seeds": len(group.runs)}
            figures = {"metric": name, "mean": fmean(values), **spread, "low": low, "high": high}
            rows.append(about | figures | tests.get((group, name), {}))
    return rows


def _overview(runs: Sequence[Run], names: Sequence[str]) -> list[Record]:
    mixed = len({(run.task, run.fingerprint) for run in runs}) > 1
    return [
        {"run": str(run.folder), "method": run.method}
        | ({"task": run.task, "data": run.data, "fingerprint": run.fingerprint} if mixed else {})
        | {"items": run.items}
        | {name: with_interval(run.metrics.get(name), run.intervals.get(name)) for name in names}
        for run in runs
    ]


def _difference(difference: Difference) -> Record:
    row = {"run": difference.group.method, "metric": difference.metric, "difference": f"{difference.value:+.3f}"}
    if difference.interval is None or difference.p is None or difference.p_holm is None:
        return row
    low, high = difference.interval
    interval = {"95% interval": f"[{low:+.3f}, {high:+.3f}]", "excludes 0": "no" if low <= 0 <= high else "yes"}
    return row | interval | {"p": _p(difference.p), "p (Holm)": _p(difference.p_holm)}


def _seed_spread(runs: Sequence[Run], names: Sequence[str]) -> list[Record]:
    """One row for each recipe that was trained with several seeds. A repeated seed counts once."""
    by_recipe: dict[tuple[str, ...], dict[int, Run]] = defaultdict(dict)
    for run in runs:
        if run.recipe is not None and run.seed is not None:
            by_recipe[run.task, run.fingerprint, run.method, run.recipe].setdefault(run.seed, run)
    rows = []
    for by_seed in by_recipe.values():
        first, *others = by_seed.values()
        if others:
            values = {name: [run.metrics[name] for run in by_seed.values()] for name in names if name in first.metrics}
            rows.append(
                {"first run": str(first.folder), "method": first.method, "seeds": ", ".join(map(str, sorted(by_seed)))}
                | {name: _mean(found) for name, found in values.items()}
            )
    return rows


def _mean(values: Sequence[float]) -> str:
    spread = f" ± {stdev(values):.3f}" if len(values) > 1 else ""
    return f"{fmean(values):.3f}{spread}" if values else ""


def _p(value: float, equals: str = "") -> str:
    return "< 0.001" if value < 0.001 else f"{equals}{value:.3f}"


def with_interval(value: float | None, interval: Sequence[float] | None) -> str | float | None:
    return f"{value:.3f} [{interval[0]:.3f}, {interval[1]:.3f}]" if interval else value
