"""Reading and writing picture files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from surefoot.arrays import Picture
from surefoot.errors import InputError

MOST_PIXELS = 80_000_000
STRIP = 256  # rows that are handed to Pillow at a time, since it copies them twice


def read_picture(path: Path, backdrop: str | None = None) -> Picture:
    """Return any common kind of picture as 8-bit BGR, the right way up.

    Transparency is ignored, unless the colour of a `backdrop` is given to show through.
    """
    with _opened(path) as upright:
        if upright.mode[0] in "IF":  # Pillow would clip deep grey, not scale it
            upright = Image.fromarray(_eight_bit(np.asarray(upright)))
        if backdrop and upright.has_transparency_data:
            under = Image.new("RGBA", upright.size, backdrop)
            upright = Image.alpha_composite(under, upright.convert("RGBA"))
        colour = upright if upright.mode == "RGB" else upright.convert("RGB")
        return np.ascontiguousarray(np.asarray(colour)[..., ::-1])


def read_grey(path: Path) -> NDArray[np.float32] | None:
    """Return a picture's levels as they are stored, with NaN where it is clear; None for colour."""
    with _opened(path) as upright:
        if upright.mode[0] in "IF":
            return np.array(upright).astype(np.float32)
        pixels = np.asarray(upright.convert("RGBA"))
    seen = pixels[..., 3] > 0
    if np.ptp(pixels[seen, :3], axis=1).any():
        return None
    return np.where(seen, pixels[..., 0], np.float32("nan"))


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as stored:
            if stored.width * stored.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(stored, in_place=True)
            yield stored
    except Image.DecompressionBombError:
        raise InputError(f"{path} has over {MOST_PIXELS:,} pixels; scale it down") from None
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or is not a picture"
        raise InputError(f"cannot read the picture {path}: {cause}. Give a PNG or JPEG") from error


def _eight_bit(deep: np.ndarray) -> Picture:
    """Scale grey from the least of the usual ranges that holds it: cameras save 12 bits in 16."""
    deep = np.nan_to_num(deep.astype(np.float32), copy=False)
    most = deep.max()
    white = next((white for white in (1, 255, 4095, 65535) if most <= white), most)
    return np.rint(deep.clip(0) * (255 / white)).astype(np.uint8)


def write_picture(path: Path, picture: Picture) -> None:
    """Write BGR or single-channel pixels as PNG."""
    pixels = picture[..., ::-1] if picture.ndim == 3 else picture
    image = Image.new(Image.fromarray(pixels[:1]).mode, picture.shape[1::-1])
    for top in range(0, len(pixels), STRIP):
        image.paste(Image.fromarray(pixels[top : top + STRIP]), (0, top))
    image.save(path, "PNG", compress_level=1)
