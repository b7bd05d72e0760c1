"""Checks every message against literal bytes. Runs under both Pythons."""

from surefoot_protocol import messages as m
from surefoot_protocol.framing import Codec

# Each line, and its fields by name after the header of session 11, id 22 and stamp 33.
CASES = (
    (m.Hello, b"hello 11 22 33 1 0 167b33059038df4a", {"major": 1, "minor": 0}),
    (m.Heartbeat, b"heartbeat 11 22 33 a845ac0ab68fcce1", {}),
    (
        m.Action,
        b"action 11 22 33 120 -80 300 5000 b503549e03644379",
        {"left": 120, "right": -80, "speed": 300, "limit": 5000},
    ),
    (
        m.Option,
        b"option 11 22 33 -200 150 785 1000 1 -1 300 4000 cdceececf25633eb",
        {
            "left": -200,
            "right": 150,
            "flipper": 785,
            "flipper_rate": 1000,
            "sensor": 1,
            "side": -1,
            "threshold": 300,
            "limit": 4000,
        },
    ),
    (
        m.Step,
        b"step 11 22 33 -200 150 785 1000 1 -1 300 4000 99 2 3 -2 41ba4f2b7996e615",
        {
            "left": -200,
            "right": 150,
            "flipper": 785,
            "flipper_rate": 1000,
            "sensor": 1,
            "side": -1,
            "threshold": 300,
            "limit": 4000,
            "skill": 99,
            "place": 2,
            "on_done": 3,
            "on_timeout": -2,
        },
    ),
    (
        m.Start,
        b"start 11 22 33 99 4 30000 1 6a415b4f87bae973",
        {"skill": 99, "steps": 4, "limit": 30000, "finish": 1},
    ),
    (m.Cancel, b"cancel 11 22 33 799dff14e8703293", {}),
    (m.Stop, b"stop 11 22 33 be7ab25c674b7a87", {}),
    (m.Rearm, b"rearm 11 22 33 94806b565656c165", {}),
    (m.Fetch, b"fetch 11 22 33 8 6d11f6ce7f322e11", {"first": 8}),
    (m.Bye, b"bye 11 22 33 1c783d3b9376426e", {}),
    (
        m.Welcome,
        b"welcome 11 22 33 1 0 1 7 300 1047 -3142 4712 60000 32 250 28732ef7671896fc",
        {
            "major": 1,
            "minor": 0,
            "granted": 1,
            "capabilities": 7,
            "speed": 300,
            "flipper_rate": 1047,
            "flipper_min": -3142,
            "flipper_max": 4712,
            "duration": 60000,
            "steps": 32,
            "silence": 250,
        },
    ),
    (
        m.Telemetry,
        b"telemetry 11 22 33 6 7 10 -20 1571 40 -5 0674a8c9d5565bd4",
        {
            "latch": 6,
            "hazard": 7,
            "left": 10,
            "right": -20,
            "flipper": 1571,
            "pitch": 40,
            "roll": -5,
        },
    ),
    (m.Ack, b"ack 11 22 33 7ff86f68f11714b6", {}),
    (
        m.Result,
        b"result 11 22 33 3 1 1240 118 -79 14 41d1be3abf50862a",
        {"ending": 3, "clamped": 1, "duration": 1240, "left": 118, "right": -79, "samples": 14},
    ),
    (
        m.Trace,
        b"trace 11 22 33 8 800 0 150 151 785 -12 410e5077653cc433",
        {"first": 8, "values": (800, 0, 150, 151, 785, -12)},
    ),
    (m.Error, b"error 11 22 33 5 7 5b2b4e6d0d63ed07", {"code": 5, "detail": 7}),
    (m.Hold, b"hold 11 22 33 6d6dbc8bb6cb9835", {}),
    (m.Measure, b"measure 11 22 33 31b95626850123fc", {}),
    (m.Retrace, b"retrace 11 22 33 4 cda1ca0288a7842c", {"moves": 4}),
    (
        m.Battery,
        b"battery 11 22 33 11900 10500 75560dc2917b7bfa",
        {"millivolts": 11900, "least": 10500},
    ),
)


def check():
    codec = Codec(bytes(range(32)))
    for kind, line, fields in CASES:
        message = codec.decode(line)
        assert type(message) is kind, line
        assert (message.session, message.id, message.stamp) == (11, 22, 33), line
        assert len(message) == 3 + len(fields), line
        for name, value in fields.items():
            assert getattr(message, name) == value, (line, name)
        assert codec.encode(message) == line
    assert {case[0] for case in CASES} == set(m.SIZES)
    return len(CASES)


if __name__ == "__main__":
    print(check())
