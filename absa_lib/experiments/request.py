"""From a table's name and a user's choices to the runs that they ask for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from absa_lib.errors import AbsaError
from absa_lib.experiments.bgca_runs import TransferRun
from absa_lib.experiments.bgca_tables import BGCA_TABLES, check_method, select_cells
from absa_lib.experiments.runs import Run
from absa_lib.experiments.towe_runs import TaggerRun
from absa_lib.experiments.towe_tables import TOWE_TABLES, select_rows
from absa_lib.schema import TASKS, Space
from absa_lib.settings import Overrides, choose_settings
from absa_lib.tagger_settings import choose_tagger_settings


@dataclass(frozen=True)
class Request:
    table: str
    overrides: Overrides
    task: str | None = None  # this and the next two narrow the table
    source: str | None = None
    target: str | None = None
    methods: Sequence[str] = ()  # in place of the table's own
    seeds: Sequence[int] = (0,)
    profile: str = "quick"

    def runs(self) -> list[Run]:
        """All settings are checked here, so that a mistake shows before hours of training."""
        runs = self._tagger_runs() if self.table in TOWE_TABLES else self._transfer_runs()
        return list(dict.fromkeys(runs))

    def _transfer_runs(self) -> Iterator[Run]:
        table, space = BGCA_TABLES[self.table], self.overrides.get("train_space")
        for method in self.methods:
            check_method(method)
        for cell in select_cells(self.table, self.task, self.source, self.target):
            for varied in self._varied([space] if space else table.train_spaces):
                settings = choose_settings(TASKS[cell.task], self.profile, **varied)
                yield from (TransferRun(cell, m, settings) for m in self.methods or table.methods)

    def _tagger_runs(self) -> Iterator[Run]:
        if (
            self.task not in (None, "towe")
            or self.target not in (None, self.source)
            or self.methods
        ):
            raise AbsaError(f"choose the cells of {self.table} with --model and --source")
        before, after, _ = TOWE_TABLES[self.table]
        space, chosen = self.overrides.get("train_space"), self.overrides.get("model")
        for model, source in select_rows(self.table, chosen, self.source):
            fixed: Overrides = {"model": model}
            plain = choose_tagger_settings(source, self.profile, model=model)
            for part in "vectors", "parser", "backbone":
                if not chosen and getattr(plain, part) is None:
                    fixed[part] = None  # among several models, it goes to those that use it
            for varied in self._varied([space] if space else [before.train, after.train]):
                yield TaggerRun(
                    source, choose_tagger_settings(source, self.profile, **varied | fixed)
                )

    def _varied(self, spaces: Sequence[Space | None]) -> list[Overrides]:
        return [
            {**self.overrides, "seed": seed, "train_space": space}
            for seed in self.seeds
            for space in spaces
        ]
