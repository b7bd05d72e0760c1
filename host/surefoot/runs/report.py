"""`report.html`: one self-contained page, made from the run folder alone."""

import base64
import io
from collections import Counter

import jinja2
from matplotlib.figure import Figure

from surefoot.runs import figures
from surefoot.runs.folder import RunFolder
from surefoot.runs.history import History

DOTS_PER_INCH = 130


def write_report(run: RunFolder) -> None:
    history, (course, floor) = History.of(run.events()), run.load_floor()
    navigator = run.new_navigator(course)
    for step in history.lessons:
        navigator.observe(step.pose, step.action, step.next_pose)
    value_map = navigator.value_map()

    maps = figures.FloorMaps(course, floor)
    pictures = {
        "terrain": maps.terrain(),
        "paths": maps.paths(history),
        "values": maps.values(value_map),
        "curve": figures.learning_curve(history),
        "clouds": figures.outcome_clouds(course, history, navigator.actions),
    }
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("surefoot.runs"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("navigate.html").render(
        manifest=run.manifest,
        history=history,
        pauses=Counter(history.pauses),
        terrains=len(course.labels),
        value_meaning=value_map.meaning,
        ending_names={end: style[0] for end, style in figures.ENDINGS.items()},
        pictures={name: _data_url(figure) for name, figure in pictures.items()},
    )
    run.report_path.write_text(page, encoding="utf-8")


def _data_url(figure: Figure) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
