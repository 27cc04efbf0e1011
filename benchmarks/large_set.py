"""A VIP-GAN epoch on as many shapes as ShapeNet55 has, and on a tenth: python -m benchmarks.large_set [FOLDER]"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import psutil

SHAPES = Path(sys.executable).with_name("shapes")
CLASS_SIZES = (  # in SHREC17's list, 51,162 in all
    *(56, 64, 66, 67, 73, 73, 83, 85, 93, 94, 96, 108, 111, 113, 123, 152, 152, 162, 165, 167, 176, 214, 218, 233),
    *(239, 265, 298, 322, 337, 389, 423, 451, 451, 479, 488, 562, 564, 602, 651, 742, 797, 856, 908, 1093, 1517),
    *(1594, 1808, 1938, 2316, 2372, 3159, 3564, 4045, 6591, 8397),
)
SPLITS = ["train"] * 7 + ["val"] + ["test"] * 2
FACES = "".join(f"f {a + 1} {b + 1} {c + 1}\n" for a in range(6) for b in range(a) for c in range(b))


def write_set(path: Path, share: float) -> None:
    """In SHREC17's layout. A class is a cloud of six corners, and a shape of it all their triangles, a little moved."""
    stream, rows = np.random.default_rng(0), ["id,synsetId,subSynsetId,modelId,split"]
    with zipfile.ZipFile(path, "w") as archive:
        for synset, size in enumerate(CLASS_SIZES):
            corners = stream.normal(size=(6, 3))
            for at in range(round(size * share)):
                name, split = f"{len(rows):06d}", SPLITS[at % 10]
                vertices = "".join(f"v {x:.4f} {y:.4f} {z:.4f}\n" for x, y, z in stream.normal(corners, 0.3))
                archive.writestr(f"{split}/{name}.obj", vertices + FACES)
                rows.append(f"{name},{synset:08d},{synset:08d},m{name},{split}")
        archive.writestr("all.csv", "\n".join(rows))


def timed(*words: object) -> tuple[str, float, float]:
    """The output, the seconds, and the peak of the memory of all its processes together, in GB."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as printed:
        command = psutil.Popen([SHAPES, *map(str, words)], stdout=printed, stderr=subprocess.DEVNULL)
        while command.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in [command, *command.children(recursive=True)]))
            time.sleep(0.25)
        assert command.returncode == 0
        printed.seek(0)
        return printed.read(), time.perf_counter() - start, peak / 1e9


def main(kept: str = "") -> None:
    """The data and the stores stay in the folder `kept`, if one is given."""
    for share in (0.1, 1):
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(kept or scratch, str(share))).mkdir(parents=True)
            write_set(data := folder / "shapes.zip", share)
            options = ["--set", "backbone=pixels", "--set", "epochs=1", "--store", folder / "runs", "--json"]
            printed, preparing, first_peak = timed("data", "prepare", data, *options)
            run, whole, peak = timed("train", "vipgan", "--data", data, *options)
            print(
                f"{json.loads(printed)['shapes']:,} shapes: prepared in {preparing:.0f} s, {first_peak:.1f} GB; "
                f"trained in {json.loads(run)['seconds']:.1f} s; in all {whole:.0f} s, {peak:.1f} GB",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
