"""Keeps the board on its Wi-Fi network."""

import network

from surefoot_protocol.ticks import elapsed

_RETRY_MS = 15000  # joining takes up to ten seconds, and asking again starts it over


class Wifi:
    def __init__(self, ssid: str, password: str) -> None:
        self._ssid, self._password = ssid, password
        self._station = network.WLAN(network.STA_IF)
        self._station.active(True)
        self._station.config(pm=self._station.PM_NONE)  # power saving delays packets by 100 ms
        self._tried: int | None = None

    def up(self, now: int, still: bool) -> bool:
        if self._station.isconnected():
            self._tried = None
            return True
        # These calls can hold the processor for longer than a tick, so they wait for a standstill.
        if still and (self._tried is None or elapsed(self._tried, now) >= _RETRY_MS):
            self._tried = now
            try:
                self._station.disconnect()
                self._station.connect(self._ssid, self._password)
            except RuntimeError:  # an ESP32's word for a Wi-Fi error that has no OSError
                pass
        return False
