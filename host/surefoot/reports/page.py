"""The frame that every report shares: one page, with its pictures inside it."""

import base64
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from surefoot.files import whole
from surefoot.runs.endings import ENDINGS
from surefoot.runs.folder import RunFolder

DOTS_PER_INCH = 130


def write_page(
    run: RunFolder[Any], pictures: Mapping[str, Figure | bytes], **facts: object
) -> None:
    fill_template(run.kind, run.report_path, pictures, facts | {"manifest": run.manifest})


def fill_template(
    kind: str, path: Path, pictures: Mapping[str, Figure | bytes], facts: Mapping[str, object]
) -> None:
    """A picture given as bytes is a GIF."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("surefoot.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    urls = {name: _data_url(picture) for name, picture in pictures.items()}
    template = templates.get_template(f"{kind}.html")
    page = template.render(pictures=urls, endings=ENDINGS, **facts)
    with whole(path) as draft:
        draft.write_text(page, encoding="utf-8")


def png_of(figure: Figure) -> bytes:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
    return png.getvalue()


def _data_url(picture: Figure | bytes) -> str:
    kind, content = ("gif", picture) if isinstance(picture, bytes) else ("png", png_of(picture))
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
