"""Serves a simulated camera as an MJPEG stream on loopback."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

from surefoot_sim.camera import SimulatedCamera

FRAME_RATE = 12  # a second


@contextmanager
def serve_camera(camera: SimulatedCamera, latency: float = 0.0) -> Iterator[str]:
    """Serve the camera, and yield the stream's URL. Frames are drawn only for a client.

    Each is held back for `latency` seconds.
    """
    closing, drawing = threading.Event(), threading.Lock()

    class Stream(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            held = deque[tuple[float, bytes]]()
            with suppress(OSError):
                while not (camera.unplugged or closing.is_set()):
                    due = time.monotonic() + 1 / FRAME_RATE
                    with drawing:
                        jpeg = cv2.imencode(".jpg", camera.read()[0])[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    part = head.encode() + b"\r\n\r\n" + jpeg + b"\r\n"
                    held.append((time.monotonic() + latency, part))
                    while held and held[0][0] <= max(due, time.monotonic()):
                        closing.wait(held[0][0] - time.monotonic())
                        self.wfile.write(held.popleft()[1])
                    closing.wait(due - time.monotonic())

        def log_message(self, format: str, *args: object) -> None:
            """Log nothing."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Stream) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/video"
        finally:
            closing.set()
            server.shutdown()
            drawing.acquire()  # a thread that is inside OpenCV at exit would abort the process
