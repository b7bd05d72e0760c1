import pytest

from surefoot.errors import InputError
from surefoot.runs.logs import read_log
from surefoot.runs.systems import read_driving, read_system

ROWS = [f"{n / 10},{n * 0.25},{-n * 0.5}" for n in range(30)]
CLEAN = "\n".join(["time,flipper,pitch", *ROWS])


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "log.csv").write_text(text, encoding="utf-8", newline="")
        return tmp_path / "log.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("pitch\n", "pitch\n(s),(rad),(rad)\n# by hand\n"),
        "\ufeff" + CLEAN.replace("\n", "\r\n,,\r\n"),
        "Sweep of Monday, second try\n\n" + CLEAN.upper(),
        CLEAN.replace("flipper,", " Flipper (rad) ,"),
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(saved, text):
    table = read_log(saved(text)).table
    assert list(table) == ["time", "flipper", "pitch"]
    assert table["pitch"].tolist() == [-n * 0.5 for n in range(30)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.3,0.75,", "0.3,,"), "line 5: flipper is empty"),
        (CLEAN.replace("0.3,0.75,", "#N/A,0.75,"), "line 5: time is '#N/A'"),
        (CLEAN.replace("0.3,0.75,", "0.3,nan,"), "line 5: flipper is 'nan'"),
        (CLEAN.replace("0.3,0.75,", '0.3,"1,750",'), "line 5: .* one decimal mark"),
        (CLEAN.replace(".", ","), "line 2: more values than columns"),
        (CLEAN.replace("pitch", "tilt"), "no column x or z or pitch; .* --output"),
        (CLEAN.replace("time", "pitch"), "more than one column 'pitch'"),
        ("\n".join(CLEAN.split("\n")[:6]), "5 rows below line 1"),
        ("\n".join(ROWS), "no header"),
        ("", "no header"),
        ("\n".join(["time,flipper,pitch", *ROWS[::-1]]), "time must rise"),
        (
            "time,flipper,pitch\n" + "".join(f"{n},1,{n}\n" for n in range(30)),
            "flipper never changes",
        ),
    ],
)
def test_a_faulty_log_is_refused_by_line_or_variable(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_system(saved(text), (), (), ())


def test_a_gap_in_time_is_pointed_out(saved):
    (warning,) = read_log(saved(CLEAN + "\n60,0,0")).warnings
    assert "line 32: time jumps by 57.1" in warning


def test_driving_needs_every_column_in_the_robots_units(saved):
    with pytest.raises(InputError, match="no column 'x'"):
        read_driving(saved(CLEAN))
    rows = "".join(f"{n},0,0,0,{n * 3},0,false\n" for n in range(30))
    with pytest.raises(InputError, match="flipper reaches 87; give it as radians"):
        read_driving(saved("time,x,z,pitch,flipper,travel,backwards\n" + rows))
