"""The commands that put a trained run to work. Each calls the Python interface and writes what it returns."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli import options as o


class Form(StrEnum):
    obj = "obj"
    ply = "ply"
    stl = "stl"
    glb = "glb"
    npy = "npy"


class Occlusion(StrEnum):
    scattered = "scattered"
    block = "block"
    half = "half"


Shapes = Annotated[Path, typer.Argument(metavar="FILE", help="A shape's file, or a folder, zip or pack of them.")]
Term = Annotated[
    str, typer.Argument(help="A seed, a shape's file, or for a run with features the id of one of its shapes.")
]
Out = Annotated[Path | None, typer.Option("--out", help="A folder, or a file name whose ending gives the format.")]
FormOption = Annotated[Form | None, typer.Option("--format", help="The format within a folder; by default obj.")]
Nearest = Annotated[int, typer.Option("-k", min=1, help="How many similar shapes to list.")]


def sample(
    run: o.RunId,
    count: Annotated[int, typer.Option("-n", min=1, max=10_000, help="How many shapes.")] = 16,
    seed: Annotated[int, typer.Option(min=0, help="The first sample's seed; the others count up from it.")] = 0,
    out: Out = None,
    form: FormOption = None,
    force: o.Force = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Draw new shapes from a descriptor or a generator."""
    from orchestrator.api import load_run
    from orchestrator.cli.writing import Destination

    trained = load_run(run, store)
    Destination(out or Path("samples"), form, force, as_json).write(trained.sample(count, seed), trained)


def recover(
    run: o.RunId,
    source: Shapes,
    mask: Annotated[Path | None, typer.Option(help="A grid like the input's that is true where it is hidden.")] = None,
    occlusion: Annotated[
        Occlusion | None, typer.Option(help="What to hide without a mask; by default as in training.")
    ] = None,
    out: Out = None,
    form: FormOption = None,
    force: o.Force = False,
    up: o.UpOption = None,
    skip_bad: o.SkipBad = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Fill in what a mask, or a simulated occlusion, hides."""
    from orchestrator.api import load_run
    from orchestrator.cli.writing import Destination
    from trainers.errors import InputError

    if mask and occlusion:
        raise InputError("--mask says what is hidden, and --occlusion simulates it. Give one.")
    trained = load_run(run, store, up, skip_bad)
    Destination(out or Path("recovered"), form, force, as_json).write(trained.recover(source, mask, occlusion), trained)


def upscale(
    run: o.RunId,
    source: Shapes,
    out: Out = None,
    form: FormOption = None,
    force: o.Force = False,
    up: o.UpOption = None,
    skip_bad: o.SkipBad = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Make a coarse grid finer."""
    from orchestrator.api import load_run
    from orchestrator.cli.writing import Destination

    trained = load_run(run, store, up, skip_bad)
    Destination(out or Path("upscaled"), form, force, as_json).write(trained.upscale(source), trained)


def interpolate(
    run: o.RunId,
    a: Term,
    b: Term,
    count: Annotated[int, typer.Option("-n", min=2, max=1000, help="Shapes on the path, ends included.")] = 8,
    out: Out = None,
    form: FormOption = None,
    force: o.Force = False,
    up: o.UpOption = None,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Walk a generator's latent space from one seed or shape to another."""
    from orchestrator.api import load_run
    from orchestrator.cli.writing import Destination

    trained = load_run(run, store, up)
    Destination(out or Path("path"), form, force, as_json).write(trained.interpolate(a, b, count), trained)


def arithmetic(
    run: o.RunId,
    a: Term,
    b: Term,
    c: Term,
    k: Nearest = 10,
    out: Out = None,
    form: FormOption = None,
    force: o.Force = False,
    up: o.UpOption = None,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """A - B + C: decoded by a generator, or as the nearest shapes for a run with features."""
    from orchestrator.api import load_run
    from orchestrator.cli.writing import Destination, print_matches

    trained = load_run(run, store, up)
    if "embed" in trained.config.uses():
        print_matches({f"{a} - {b} + {c}": trained.nearest_arithmetic(a, b, c, k)}, trained, out, force, as_json)
    else:
        solids = trained.decoded_arithmetic(a, b, c)
        Destination(out or Path("arithmetic"), form, force, as_json).write(solids[-1:], trained, shown=solids)


def embed(
    run: o.RunId,
    source: Shapes,
    out: Annotated[Path, typer.Option("--out", help="An .npz for the arrays `features` and `ids`.")] = Path(
        "features.npz"
    ),
    force: o.Force = False,
    up: o.UpOption = None,
    skip_bad: o.SkipBad = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """Compute features of your own shapes."""
    from orchestrator.api import load_run
    from orchestrator.cli.files import refuse_to_overwrite
    from orchestrator.cli.writing import write_features

    refuse_to_overwrite([out], force)
    trained = load_run(run, store, up, skip_bad)
    write_features(*trained.embed(source), trained, out, as_json)


def search(
    run: o.RunId,
    source: Shapes,
    k: Nearest = 10,
    out: Annotated[Path | None, typer.Option("--out", help="A PNG to show the matches in.")] = None,
    force: o.Force = False,
    up: o.UpOption = None,
    skip_bad: o.SkipBad = False,
    store: o.StoreOption = o.DEFAULT_STORE,
    address: o.Address = None,
    as_json: o.Json = False,
) -> None:
    """List the shapes in the run's data that are most like yours."""
    from orchestrator.api import load_run
    from orchestrator.cli.writing import print_matches

    trained = load_run(run, store, up, skip_bad)
    print_matches(trained.search(source, k), trained, out, force, as_json)
