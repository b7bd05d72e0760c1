"""The only ways in which the tests depart from the manual's text."""

import re

# Each is a pattern and what replaces it. A test fills the braces with places of its own.
CHANGES = [
    # A smaller budget.
    (r"^surefoot navigate.*", r"\g<0> --episodes 1"),
    (r"^surefoot climb$", r"\g<0> --trials 1"),
    (r"^surefoot mission --out.*", r"\g<0> --crossings 2 --no-returns"),
    (r"^surefoot mission(?! --out).*", r"\g<0> --crossings 1"),
    (r"^surefoot compare (ledge|paper).*", r"\g<0> --episodes 1 --seeds 1 --jobs 1"),
    (r"^surefoot compare high-step.*", r"\g<0> --trials 1 --seeds 1 --jobs 1"),
    (r"seeds=\d+", "seeds=1, episodes=1"),
    # A device or a port.
    (r"http://127\.0\.0\.1:\d+", "{daemon}"),
    (r"/dev/[\w/]+", "{port}"),
    (r"^surefoot (flash|bringup) (?!--).*", r"\g<0> --port {port}"),
    (r"--camera \d", "--camera {camera}"),
    (r"source = \d", 'source = "{camera}"'),
    (r"^surefoot serve.*", r"\g<0> --port 0"),
    (r'Client\(".*?"\)', 'Client("{scheduler}")'),
]


def changed(text, **places):
    """A place that is needed and not given is an error, so that no real device is reached."""
    for pattern, replacement in CHANGES:
        if re.search(pattern, text):
            text = re.sub(pattern, replacement.format(**places), text)
    return text
