import hmac
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.programs import micropython
from surefoot_protocol import messages as m
from surefoot_protocol.framing import MAX_LINE, MAX_VALUE, Codec, LineSplitter
from surefoot_protocol.ticks import MASK, elapsed

KEY = bytes(range(32))
CODEC = Codec(KEY)
LITERAL_LINES = Path(__file__).with_name("literal_lines.py")


def signed(body, key=KEY):
    return body + b" " + hmac.new(key, body, "sha256").hexdigest()[:16].encode()


def test_literal_lines_on_cpython():
    assert runpy.run_path(str(LITERAL_LINES))["check"]() == len(m.SIZES)


def test_literal_lines_on_micropython():
    assert int(micropython(LITERAL_LINES)) == len(m.SIZES)


@given(st.binary(min_size=32, max_size=32), st.integers(-MAX_VALUE, MAX_VALUE))
def test_tag_is_standard_hmac(key, value):
    assert Codec(key).encode(m.Fetch(1, 2, 3, value)) == signed(b"fetch 1 2 3 %d" % value, key)


def test_any_flipped_bit_spoils_a_line():
    line = signed(b"action 1 2 3 100 100 300 5000")
    assert CODEC.decode(line)
    for bit in range(8 * len(line)):
        damaged = bytearray(line)
        damaged[bit // 8] ^= 1 << bit % 8
        assert CODEC.decode(bytes(damaged)) is None


@pytest.mark.parametrize(
    "body",
    [
        b"stop 1 2",
        b"stop 1 2 3.0",
        b"stop 1 2  3",
        b"stop 1 2 \xff",
        b"stop 1 2 1073741824",
        b"dance 1 2 3",
        b"trace 1 2 3 0 100 0 5",
        b"stop" + b" 1" * MAX_LINE,
    ],
)
def test_a_signed_but_malformed_line_is_dropped(body):
    assert CODEC.decode(signed(body)) is None


def test_fields_from_a_newer_minor_version_are_ignored():
    assert CODEC.decode(signed(b"fetch 1 2 3 4 5 6")) == m.Fetch(1, 2, 3, 4)


def test_the_longest_line_fits():
    sample = (600000, 31, -MAX_VALUE, -MAX_VALUE, -MAX_VALUE, -MAX_VALUE)
    trace = m.Trace(MAX_VALUE, MAX_VALUE, MAX_VALUE, 447, sample * m.SAMPLES_PER_LINE)
    assert CODEC.decode(CODEC.encode(trace)) == trace


@given(st.lists(st.sampled_from([0, 1, 40, MAX_LINE, MAX_LINE + 2, 2000])), st.integers(1, 700))
def test_splitter_finds_the_lines_however_they_are_cut(lengths, chunk):
    lines = [bytes([65 + place % 26]) * length for place, length in enumerate(lengths)]
    stream, splitter = b"".join(line + b"\r\n" for line in lines), LineSplitter()
    found = [
        line
        for at in range(0, len(stream), chunk)
        for line in splitter.feed(stream[at : at + chunk])
    ]
    assert [line for line in found if line] == [line for line in lines if 0 < len(line) <= MAX_LINE]


@given(st.integers(0, MASK), st.integers(-(10**8), 10**8))
def test_elapsed_sees_through_the_wrap(start, gap):
    assert elapsed(start, (start + gap) & MASK) == gap


WORDS = [kind.__name__.lower().encode() for kind in m.SIZES]
WORDS += [b"", b"-", b"0", b"7", b"-1", b"1e3", b"\0", b"\xc3", b"9" * 40, b"1073741823"]


@settings(max_examples=400)
@given(st.sampled_from(WORDS), st.lists(st.sampled_from(WORDS) | st.just(b"5"), max_size=18))
def test_any_signed_words_give_nothing_or_a_message_that_can_be_sent_on(name, words):
    message = CODEC.decode(signed(b" ".join([name, *words])))
    assert message is None or CODEC.decode(CODEC.encode(message)) == message
