"""Stands in for a board's `network` module, on a network called lab."""

STA_IF = 0


class WLAN:
    PM_NONE = 0
    joined = False
    attempts = 0
    failure = None

    def __init__(self, interface):
        self.on = False

    def active(self, on):
        self.on = on

    def config(self, pm):
        assert self.on

    def connect(self, ssid, password):
        WLAN.attempts += 1
        if WLAN.failure:
            raise WLAN.failure
        WLAN.joined = self.on and (ssid, password) == ("lab", "pass'word\"\\")

    def disconnect(self):
        WLAN.joined = False

    def isconnected(self):
        return WLAN.joined
