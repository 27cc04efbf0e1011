"""Sizes past which input is refused, each well above real use."""

from trainers.errors import InputError

FACES = 20_000_000
RESOLUTION = 512
PICTURE_SIDE = 8192
FILE_BYTES = 2**30
PACK_BYTES = 16 * 2**30
ARCHIVE_BYTES = 500 * 2**30


def at_most(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(f"has {size:,} {what}; the limit is {limit:,}")
