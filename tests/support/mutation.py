"""Damaged copies of a sound file, for fuzzing whatever reads it."""

import random
import re

ODD_WORDS = (
    *(
        b"",
        b"-1",
        b"0",
        b"1e999",
        b"nan",
        b"NaN",
        b"-inf",
        b"9" * 5000,
        b"1e300",
        b"1e-320",
        b"true",
    ),
    *(b"null", b"[]", b"{}", b'""', b'"\\u0000"', b"[" * 2000, b"\xff", b"\0", "²٣".encode()),
    *(b"(", b")", b",", b";", b"=", b"..", b"/", b"\n", b'"'),
)


def mutants(sound, count, seed=0):
    """Yield copies in which a few words are swapped, repeated or replaced, or the end is lost."""
    noise = random.Random(seed)
    words = re.findall(rb'"\w*"|[\w.+-]+|.', sound, re.DOTALL)
    for _ in range(count):
        copy = words.copy()
        for _ in range(noise.choice((1, 1, 2, 4))):
            at = noise.randrange(len(copy))
            copy[at] = noise.choice(noise.choice((ODD_WORDS, words, [copy[at] * 2])))
        yield b"".join(copy[: noise.randrange(len(copy))] if noise.random() < 0.05 else copy)
