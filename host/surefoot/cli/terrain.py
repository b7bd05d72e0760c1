"""`surefoot terrain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.errors import InputError


def terrain(
    images: Annotated[list[Path], Argument(metavar="IMAGE...", help="Photographs of ground.")],
    out: Annotated[Path, Option(metavar="DIR", help="Gets NAME.png and NAME.overlay.png.")],
    smallest_region: Annotated[
        float, Option(help="Smaller regions go to their neighbours. A share of the picture.")
    ] = 0.001,
    rare_share: Annotated[
        float, Option(help="Rarer terrains go to their neighbours. A share of the picture.")
    ] = 0,
) -> None:
    """Find the terrains in photographs, with no labels and no count given."""
    targets = {
        image: (out / f"{image.stem}.png", out / f"{image.stem}.overlay.png") for image in images
    }
    _check_no_clash(targets)

    from surefoot.vision.labels import overlay
    from surefoot.vision.pictures import read_picture, write_picture
    from surefoot.vision.terrain import segment

    problems = []
    for image, (labels_path, overlay_path) in targets.items():
        try:
            picture = read_picture(image)
        except InputError as problem:  # one bad file does not cost the rest
            problems.append(str(problem))
            continue
        labels = segment(picture, smallest_region=smallest_region, rare_share=rare_share)
        out.mkdir(parents=True, exist_ok=True)
        write_picture(labels_path, labels)
        write_picture(overlay_path, overlay(picture, labels))
        count = int(labels.max()) + 1
        print(f"{image}: {count} terrain{'s' * (count > 1)}, shown in {overlay_path}")
    if problems:
        raise InputError("\n  ".join(problems))


def _check_no_clash(targets: dict[Path, tuple[Path, Path]]) -> None:
    """Refuse to write over a photograph, or over another one's result."""
    owners = {image.resolve(): f"the photograph {image}" for image in targets}
    for image, paths in targets.items():
        for path in paths:
            if owner := owners.get(path.resolve()):
                raise InputError(
                    f"the result for {image} would replace {owner}; rename it or use another --out"
                )
            owners[path.resolve()] = f"the result for {image}"
