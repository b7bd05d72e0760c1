"""Reading and writing picture files."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from surefoot.arrays import Picture
from surefoot.errors import InputError

MAX_PIXELS = 80_000_000


def read_picture(path: Path) -> Picture:
    """Return any common kind of picture as 8-bit BGR, the right way up."""
    too_large = InputError(f"{path} has over {MAX_PIXELS:,} pixels; scale it down")
    try:
        with Image.open(path) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(stored)
            if upright.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
                deep = np.asarray(upright)
                upright = Image.fromarray(
                    (deep >> 8 if deep.max() > 255 else deep).astype(np.uint8)
                )
            return np.ascontiguousarray(np.asarray(upright.convert("RGB"))[..., ::-1])
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or is not a picture"
        raise InputError(f"cannot read the picture {path}: {cause}. Give a PNG or JPEG") from error


def write_picture(path: Path, picture: Picture) -> None:
    """Write BGR or single-channel pixels as PNG."""
    pixels = picture[..., ::-1] if picture.ndim == 3 else picture
    Image.fromarray(pixels).save(path, "PNG", compress_level=1)
