import pytest

from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.navigate.app.course import blank_course
from surefoot.navigate.app.task import NavigateTask
from surefoot.settings.loading import load
from surefoot.tasks.task import built_in_files

COURSE = """
[course]
bounds = { box = [0.2, 0.2, 1.7, 1.2] }
goal = { circle = [1.5, 1.0, 0.08] }
start = [0.4, 0.4, 0.0]
"""
CAMERA = "[camera]\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "task.toml").write_bytes(text.encode(encoding))
        task = load(NavigateTask, path)
        blank_course(task)
        return task

    return read


@pytest.mark.parametrize("name", built_in_files("navigate"))
def test_built_in_tasks_can_be_driven(name):
    task = load(NavigateTask, built_in_files("navigate")[name])
    assert blank_course(task).allows(Pose(*task.course.start))


def test_a_file_from_windows_in_other_letter_case_is_the_same_task(read):
    clean = COURSE + '[learning]\nagent = "ram-rmax"\n'
    typed = clean.upper().replace("\n", "\r\n\r\n")
    assert read(typed, "utf-8-sig") == read(clean)


def test_paths_are_relative_to_the_file(read, tmp_path):
    assert read(COURSE + '[terrain]\nlabels = "a/b.png"').terrain.labels == tmp_path / "a/b.png"


def test_a_forbidden_strip_thinner_than_a_cell_still_counts(read):
    course = blank_course(read(COURSE + "forbidden = { box = [1, 0, 1.0001, 0.8] }"))
    assert course.ending(Pose(0.95, 0.5, 0), Pose(1.05, 0.5, 0)) == "out"


@pytest.mark.parametrize(
    "source", ["rtsp://me:hunter2@cam/live", "rtsp://cam/password=hunter2&x", "src pw=hunter2"]
)
def test_a_cameras_password_is_not_stored(read, source):
    task = read(COURSE + CAMERA + f'source = "{source}"')
    assert task.camera.source == source
    assert "hunter2" not in task.model_dump_json()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            COURSE + "[learning]\nepisods = 3",
            "learning: unknown key 'episods'; did you mean 'episodes'",
        ),
        ("colour = 1" + COURSE, "unknown key 'colour'"),
        (COURSE + "[[simulation.patches]]\nwet = 1", r"patches\[0\]: unknown key 'wet'"),
        (
            COURSE + "[[simulation.patches]]\narea.box = [0, 0, 1, 1]\nseen = false\nlook = 'ice'",
            "unseen or comes late has no look",
        ),
        (COURSE + "[simulation.floor]\npull = [0, 30]", r"floor.pull\[1\]"),
        (COURSE + "[learning]\nepisodes = 0", "learning.episodes"),
        (COURSE + '[robot]\nport = "COM5"', r"needs a \[camera\]"),
        (COURSE + "[robot]\npower = 90", "power"),
        (COURSE + "[robot]\nwheel_diameter = 56", "not millimetres"),
        (COURSE + "forbidden = { box = [1, 0, 1.1, 2] }", "cannot be reached"),
        (COURSE.replace("1.5, 1.0", "1.5, 9.0"), "goal cannot be reached"),
        (COURSE.replace("{ circle = [1.5, 1.0, 0.08] }", "[]"), "goal is empty"),
        (COURSE.replace("0.08", "0"), "circle is empty"),
        (COURSE.replace("0.4, 0.4", "0.1, 0.4"), "start .* is outside the bounds"),
        (COURSE.replace("0.4, 0.4", "1.5, 1.0"), "start is inside the goal"),
        (COURSE.replace("0.4, 0.0", "0.4, 90"), "not degrees"),
        (COURSE.replace("0.4, 0.0", "nan, 0"), r"start\[1\].*finite"),
        (COURSE.replace("1.7, 1.2", "1700, 1200"), "not millimetres"),
        (COURSE.replace("1.7, 1.2", "90, 90"), "coarser resolution"),
        (COURSE.replace("start =", "start"), "line 5"),
        ("", r"no \[course\] yet.*surefoot serve"),
        ("a = " + "[" * 5000, "nested|TOML"),
        ("#" * 2_000_000, "limit"),
    ],
    ids=lambda value: value[-30:],
)
def test_mistakes_are_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
