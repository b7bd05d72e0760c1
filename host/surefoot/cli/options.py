"""Options that several verbs share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Seed = Annotated[int, Option(min=0, help="The same seed gives the same simulated run.")]
Out = Annotated[
    Path | None, Option(metavar="RUN", help="A new folder for the run. [default: runs/TASK-NNN]")
]
Height = Annotated[
    float | None, Option(metavar="M", help="The rise of each step, in metres. [default: as given]")
]
Unattended = Annotated[
    bool, Option("--unattended", help="Never wait for a person: end, resumably, if one is needed.")
]
NoReturns = Annotated[
    bool,
    Option(
        "--no-returns", help="As in the papers: carry the robot back, and use only its actions."
    ),
]
Earlier = Annotated[
    Path | None,
    Option("--from", metavar="RUN", help="Start with what that run learned of like terrains."),
]
TaskMoved = Annotated[Path | None, Option(help="Its task file, if that has moved.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
