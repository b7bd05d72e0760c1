"""Sending the robot by a tap on the page, in Chromium."""

import math

from playwright.sync_api import expect

from support.daemon import browsing, serving
from support.visitor import Visitor
from support.yard import YARD


def test_it_returns_and_then_goes_where_it_is_tapped(tmp_path):
    (task := tmp_path / "yard.toml").write_text(YARD)
    with serving(task, tmp_path) as daemon, browsing(daemon) as page:
        you = Visitor(page)
        page.get_by_label("Slow enough to watch").uncheck()
        page.fill("[name=episodes]", "2")
        you.press("Start")
        you.sees("#figures", "1 of 1returns reached the start")
        you.sees("#status", "Simulated")
        expect(page.locator("#stage")).to_be_visible()
        you.press("Send it somewhere")
        you.drag((0.6, 0))
        you.press("Go")
        you.sees("#trouble", "no safe way")
        you.drag((-0.2, -0.15))
        you.drag((-0.3, 0.1))
        you.photograph("sending")
        you.press("Go")
        you.sees("#notices", "The chance of arriving is")
        you.sees("#figures", "2 of 2waypoints reached")
        expect(page.locator("#track .trip")).to_have_count(2)
        you.photograph("sent")
        *_, last = daemon.call("GET", "runs/yard-001/rounds/1")["trips"]
        assert math.dist(last[-1][:2], (-0.3, 0.1)) < 0.07
        daemon.idle()
        assert daemon.call("POST", "runs/yard-001/go", {"to": [[0, 0]]})["chance"] > 0.9
