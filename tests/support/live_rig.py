"""A simulated NXT and camera in real time, reached only by a serial port and a video stream."""

import queue
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np

from surefoot.cli.simulated_floor import set_stage, simulated_arena
from surefoot.clock import WallClock
from surefoot_sim.nxt.body import WheeledBody
from surefoot_sim.nxt.brick import VirtualBrick
from surefoot_sim.nxt.link import VirtualPort, serve_on_pty


class SharedBrick(VirtualBrick):
    """The camera's thread and the serial port's both bring it up to date."""

    lock = threading.RLock()

    def catch_up(self):
        with self.lock:
            super().catch_up()

    def answer(self, telegram):
        with self.lock:
            return super().answer(telegram)


@contextmanager
def live_rig(task):
    """Yield the brick, the stage, and the [robot] and [camera] sections that reach them."""
    clock, rng = WallClock(), np.random.default_rng(0)
    brick, arena = SharedBrick(clock), simulated_arena(task, rng)
    body = WheeledBody(brick, arena, (1, 2), task.robot.wheel_diameter, rng)
    stage = set_stage(task, arena, body, clock, rng)

    class Stream(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                while True:
                    jpeg = cv2.imencode(".jpg", stage.camera.read()[0])[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(head.encode() + b"\r\n\r\n" + jpeg + b"\r\n")

    paths = queue.Queue()
    port = VirtualPort(brick, clock, rng)
    threading.Thread(target=serve_on_pty, args=(port, paths.put), daemon=True).start()
    with ThreadingHTTPServer(("127.0.0.1", 0), Stream) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        points = ", ".join(
            f"{{ place = {place.tolist()}, pixel = {pixel.tolist()} }}"
            for place, pixel in zip(*stage.survey_floor(), strict=True)
        )
        sections = f"""
            [robot]
            port = "{paths.get(timeout=10)}"
            [camera]
            source = "http://127.0.0.1:{server.server_port}/video"
            height = {stage.camera.position[2]:.2f}
            floor = [{points}]
        """
        yield brick, stage, sections
        server.shutdown()
