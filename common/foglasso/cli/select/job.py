"""From the flags to a report: read the file, select, and write what was asked for."""

from collections.abc import Iterator
from typing import Any

from foglasso.cli.select import plot
from foglasso.cli.select.columns import Candidates, judge_target
from foglasso.cli.select.progress import Show, progress
from foglasso.cli.select.report import Report
from foglasso.cli.select.settings import SelectSettings
from foglasso.extras import require
from foglasso.library.by_rows import by_chunks
from foglasso.library.planning import plan
from foglasso.library.problem import Problem
from foglasso.library.result import Result
from foglasso.library.select import select
from foglasso.rounds.options import Options
from foglasso.tables import Chunks, Table, check_output, read_chunks, read_table, write_reduced

MAX_NOTES = 8  # Each chunk of a file may have its own.


def run(settings: SelectSettings) -> Report:
    """Whatever can be refused is refused before the long work."""
    if settings.output:
        check_output(settings.output, settings.file)
    if settings.plot:
        plot.check(settings.plot)
    if settings.scheduler:
        require("distributed", "dask", "--scheduler")
    with progress() as show:
        show("Reading", None)
        job = _Job(settings, show)
        result = job.select()
        report = Report.of(result, job.candidates, settings, job.target, job.notes)
        if settings.output:
            show("Writing", None)
            write_reduced(settings.output, job.source, [pick.channel for pick in report.selected])
        if settings.plot:
            show("Drawing", None)
            report.notes.extend(plot.draw(settings.plot, result, job.candidates.names, report))
    return report


class _Job:
    """One file, which is read whole unless it is a large Parquet file that need not be."""

    def __init__(self, settings: SelectSettings, show: Show) -> None:
        self._settings, self._show = settings, show
        self._reading = {"path": settings.file, "target": settings.target, **settings.reading}
        chunks = read_chunks(**self._reading)
        self.candidates = Candidates.of(chunks.head, settings)
        self.target = chunks.head.target_name or settings.target
        self._classes, self.notes = judge_target(chunks, settings)
        self.source: Table | Chunks = chunks
        if len(chunks.head.values) == chunks.shape[0]:
            self.source = chunks.head
        elif not settings.scheduler and self._plan(chunks)[0] != "rows":
            self.source = read_table(**self._reading)
            self.candidates = Candidates.of(self.source, settings)

    def select(self) -> Result:
        settings, source, places = self._settings, self.source, self.candidates.places
        if isinstance(source, Chunks) and not settings.scheduler:
            shards = self._plan(source)[1]
            return by_chunks(self._problem(source), self._stream(source), self._classes, shards)
        terms = self._terms
        terms.update(classes=self._classes, shards=settings.shards, split=settings.split)
        if isinstance(source, Table):
            self.notes += source.notes
        if not settings.scheduler:
            assert isinstance(source, Table)
            self._show("Selecting", None)
            return select(source.values[:, places], source.target, **terms)
        from foglasso.cli.select import workers

        self._show("Selecting on the workers", None)
        if isinstance(source, Chunks):
            self.notes += _of_rows(source.head, 0)
        with workers.connected(settings.scheduler) as client:
            return select(*workers.arrays(source, places), client=client, **terms)

    @property
    def _terms(self) -> dict[str, Any]:
        options = {name: getattr(self._settings, name) for name in Options.model_fields}
        groups, costs = self.candidates.groups, self.candidates.costs
        return options | {"groups": groups, "costs": costs, "path": bool(self._settings.plot)}

    def _problem(self, chunks: Chunks) -> Problem:
        names = self.candidates.names
        return Problem.checked((chunks.shape[0], len(names)), names, **self._terms)

    def _plan(self, chunks: Chunks) -> tuple[str, int]:
        settings = self._settings
        return plan(self._problem(chunks), settings.split, settings.shards, lazy=True)

    def _stream(self, chunks: Chunks) -> Iterator[tuple[Any, Any]]:
        total, notes = chunks.shape[0], []
        for start in range(0, total, chunks.rows):
            self._show(f"Summing {total:,} rows", start / total)
            chunk = chunks.read(start, chunks.rows) if start else chunks.head
            notes += _of_rows(chunk, start)
            yield chunk.values[:, self.candidates.places], chunk.target
        self._show("Selecting", None)
        self.notes += notes[:MAX_NOTES]
        if len(notes) > MAX_NOTES:
            self.notes.append(f"Later rows had {len(notes) - MAX_NOTES:,} more such notes.")


def _of_rows(chunk: Table, start: int) -> list[str]:
    return [f"Rows {start + 1:,} to {start + len(chunk.values):,}: {note}" for note in chunk.notes]
