"""The report of a navigation run."""

from collections import Counter

from surefoot.reports import navigate_figures as figures
from surefoot.reports.page import write_page
from surefoot.runs.navigate_run import NavigateRun


def write_navigate_report(run: NavigateRun) -> None:
    history, (course, floor) = run.history(), run.load_floor()
    navigator = run.navigator(course, history.lessons)
    value_map = navigator.value_map()

    maps = figures.FloorMaps(course, floor)
    pictures = {
        "terrain": maps.terrain(),
        "paths": maps.paths(history),
        "values": maps.values(value_map),
        "curve": figures.learning_curve(history),
        "clouds": figures.outcome_clouds(course, history, navigator.actions),
    }
    write_page(
        run,
        pictures,
        history=history,
        pauses=Counter(history.pauses),
        terrains=len(course.labels),
        value_meaning=value_map.meaning,
    )
