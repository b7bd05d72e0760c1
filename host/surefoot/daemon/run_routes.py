"""The API's routes that read runs, live or past."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from surefoot.daemon.climb_view import ClimbView
from surefoot.daemon.folder import Folder
from surefoot.daemon.navigate_view import NavigateView
from surefoot.daemon.refusals import NotFoundError
from surefoot.daemon.responses import picture_response
from surefoot.runs.climb_run import ClimbRun
from surefoot.runs.export import csv_of
from surefoot.runs.folder import MANIFEST
from surefoot.runs.opening import Run, open_run

OPEN_RUNS = 4


def view_of(run: Run) -> NavigateView | ClimbView:
    return ClimbView(run) if isinstance(run, ClimbRun) else NavigateView(run)


def run_routes(folder: Folder) -> APIRouter:
    routes = APIRouter(prefix="/runs")

    @lru_cache(OPEN_RUNS)
    def opened(path: Path, created: int) -> NavigateView | ClimbView:
        """`created` tells a run from a deleted one of the same name."""
        return view_of(open_run(path))

    def view(name: str) -> NavigateView | ClimbView:
        path = folder.run(name)
        manifest = path / MANIFEST
        return opened(path, manifest.stat().st_mtime_ns if manifest.exists() else 0)

    def floor_view(name: str) -> NavigateView:
        if not isinstance(found := view(name), NavigateView):
            raise NotFoundError(f"{name} is a climb, and has no floor")
        return found

    @routes.get("")
    def names() -> list[str]:
        return folder.run_names()

    @routes.get("/{name}")
    def summary(name: str) -> Response:
        return JSONResponse(view(name).summary())

    @routes.get("/{name}/rounds/{number}")
    def one_round(name: str, number: int) -> Response:
        return JSONResponse(view(name).round(number))

    @routes.get("/{name}/model")
    def model(name: str) -> dict[str, Any]:
        return view(name).model()

    @routes.get("/{name}/floor.jpg")
    def floor(name: str) -> Response:
        return picture_response(floor_view(name).floor())

    @routes.get("/{name}/terrain.png")
    def terrain(name: str) -> Response:
        return picture_response(floor_view(name).terrain())

    @routes.get("/{name}/values.png")
    def values(name: str) -> Response:
        return picture_response(floor_view(name).values())

    @routes.get("/{name}/export.csv")
    def export(name: str) -> Response:
        return Response(csv_of(view(name).run), media_type="text/csv")

    @routes.get("/{name}/report.html")
    def report(name: str) -> Response:
        if not (path := view(name).run.report_path).exists():
            raise NotFoundError("the report is written when the run ends or is stopped")
        return Response(path.read_bytes(), media_type="text/html")

    return routes
