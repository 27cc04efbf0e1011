"""What the model commands leave behind: shapes with their contact sheet, features, and lists of matches."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer
from PIL import Image

from orchestrator.api import Match, Trained
from orchestrator.cli.console import out as console
from orchestrator.cli.console import plain_table, print_json, say, show
from orchestrator.cli.files import write_files
from orchestrator.report.likeness import likenesses
from orchestrator.store.runs import save_arrays
from trainers.data.geometry import Grid
from trainers.data.sheets import contact_sheet, picture_of
from trainers.data.solids import FORMATS, Solid
from trainers.errors import InputError

ON_A_SHEET = 256


@dataclass(frozen=True)
class Destination:
    path: Path
    form: str | None
    force: bool
    as_json: bool

    def write(self, solids: list[Solid], trained: Trained, shown: list[Solid] | None = None) -> None:
        _say_skipped(trained)
        full = [solid for solid in solids if solid.voxels.any()]
        cause = f"run {trained.run.id} left no voxel above 0.5. Train it for longer, or on shapes like these"
        if not full:
            raise InputError(f"the result is empty: {cause if solids else 'no shape could be read'}.")
        paths, sheet = self._paths(full, several=len(solids) > 1)
        pictures: list[tuple[str, Image.Image]] = []
        for solid in (shown or solids)[:ON_A_SHEET]:
            pictures += [] if solid.before is None else [("given", picture_of(Grid(solid.before)))]
            pictures.append((solid.name, picture_of(Grid(solid.voxels))))
        contents = {path: solid.to_bytes(path.suffix[1:].lower()) for path, solid in zip(paths, full, strict=True)}
        write_files(contents | {sheet: contact_sheet(pictures)}, self.force)
        empty = [solid.name for solid in solids if not solid.voxels.any()]
        if self.as_json:
            print_json({"files": list(map(str, paths)), "sheet": str(sheet), "empty": empty})
        else:
            show("\n".join(map(str, [*paths, sheet])))
        if empty:
            say(f"error: {', '.join(empty)} came out empty and got no file: {cause}.", "red")
            raise typer.Exit(1)

    def _paths(self, solids: list[Solid], several: bool) -> tuple[list[Path], Path]:
        ending = self.path.suffix[1:].lower()
        # A shape's id may come from an archive or a pack, so nothing in it may lead out of the folder.
        names = [re.sub(r"[/\\:\x00]", "-", solid.name).lstrip(".") for solid in solids]
        names = names if len(set(names)) == len(names) else [f"{at}-{name}" for at, name in enumerate(names)]
        if self.path.is_dir() or not ending.isalpha():
            return [self.path / f"{name}.{self.form or FORMATS[0]}" for name in names], self.path / "sheet.png"
        if ending not in FORMATS or self.form not in (None, ending):
            raise InputError(f"--out {self.path} must be a folder or end in .{self.form or ', .'.join(FORMATS)}.")
        paths = [self.path.with_stem(f"{self.path.stem}-{name}") for name in names] if several else [self.path]
        return paths, self.path.with_suffix(".png")


def write_features(ids: list[str], features: np.ndarray, trained: Trained, path: Path, as_json: bool) -> None:
    _say_skipped(trained)
    write_files({path: save_arrays({"features": features, "ids": np.array(ids)})}, force=True)
    if as_json:
        print_json({"file": str(path), "shapes": len(ids), "features": features.shape[1]})
    else:
        show(f"{path}: {features.shape[1]:,} features for each of {len(ids):,} shapes")


def print_matches(
    found: dict[str, list[Match]], trained: Trained, sheet: Path | None, force: bool, as_json: bool
) -> None:
    _say_skipped(trained)
    if sheet:
        ids = [match.id for matches in found.values() for match in matches][:ON_A_SHEET]
        pictures = list(zip(ids, likenesses(trained.run, ids), strict=True))
        path = sheet if sheet.suffix.lower() == ".png" else sheet / "sheet.png"
        write_files({path: contact_sheet(pictures, columns=min(12, *map(len, found.values())))}, force)
    if as_json:
        print_json([{"query": query, "matches": list(map(vars, matches))} for query, matches in found.items()])
        return
    for query, matches in found.items():
        show(query, "bold")
        rows = ([f"{match.similarity:.3f}", match.id, match.label or "", match.split] for match in matches)
        console.print(plain_table(["similarity", "shape", "class", "split"], rows))


def _say_skipped(trained: Trained) -> None:
    for text in trained.skipped or ():
        say(f"skipped {text}", "yellow")
