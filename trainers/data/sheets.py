"""Pictures of shapes for people to look at."""

import io
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from trainers.data.geometry import Geometry, Grid, Views
from trainers.data.render import render
from trainers.data.voxelise import surface

TURN = 40.0  # degrees from the front, so that three sides show
CAPTION = 14  # pixels


def picture_of(shape: Geometry, size: int = 128, turn: float = TURN) -> Image.Image:
    if isinstance(shape, Views):
        pixels = shape.pictures[len(shape.pictures) // 12]
    elif isinstance(shape, Grid) and not shape.voxels.any():
        pixels = np.full((size, size), 255, np.uint8)
    else:
        pixels = render(surface(shape.voxels) if isinstance(shape, Grid) else shape, 1, 2 * size, turn)[0, 0]
    return Image.fromarray(pixels).resize((size, size), Image.Resampling.BOX)


def turning(shape: Grid, size: int, frames: int = 12) -> Image.Image:
    """The frames of a full turn, side by side."""
    if not shape.voxels.any():
        return picture_of(shape, size)
    return Image.fromarray(np.hstack(list(render(surface(shape.voxels), frames, 2 * size, TURN)[:, 0]))).reduce(2)


def contact_sheet(pictures: Sequence[tuple[str, Image.Image]], columns: int = 8) -> bytes:
    """A PNG of captioned pictures of one size."""
    side, columns = pictures[0][1].width, min(columns, len(pictures))
    sheet = Image.new("L", (columns * side, math.ceil(len(pictures) / columns) * (side + CAPTION)), 255)
    for at, (caption, picture) in enumerate(pictures):
        left, top = at % columns * side, at // columns * (side + CAPTION)
        sheet.paste(picture, (left, top))
        ImageDraw.Draw(sheet).text(
            (left + side / 2, top + side), caption[-(side // 6) :].replace("\n", " "), 0, anchor="ma"
        )
    return to_png(sheet)


def to_png(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG")
    return buffer.getvalue()
