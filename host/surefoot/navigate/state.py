"""A navigator's course and steps as plain JSON data."""

import base64
import math
import zlib
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, ValidationError

from surefoot.errors import InputError
from surefoot.navigate.course import MOST_CELLS, Course


def _plain(name: Any) -> Any:
    name = name.item() if isinstance(name, np.generic) else name
    if type(name) not in (str, int, float):
        raise ValueError(f"{name!r} is no text or number")
    return name


Name = Annotated[str | int | float, BeforeValidator(_plain)]
Triple = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class ArrayState(BaseModel):
    """An array, as zlib's compression of its bytes, in base 64."""

    dtype: str = Field(pattern=r"^[<>|][biuf][1248]$")
    shape: tuple[Annotated[int, Field(ge=1)], Annotated[int, Field(ge=1)]]
    data: str

    @classmethod
    def of(cls, array: NDArray[Any]) -> "ArrayState":
        array = array.astype(float) if array.itemsize > 8 else array
        data = base64.b64encode(zlib.compress(array.tobytes())).decode()
        return cls(dtype=array.dtype.str, shape=array.shape, data=data)

    def array(self) -> NDArray[Any]:
        most = min(math.prod(self.shape), MOST_CELLS) * np.dtype(self.dtype).itemsize
        stream = zlib.decompressobj()
        data = stream.decompress(base64.b64decode(self.data), most + 1)
        if not stream.eof:
            raise ValueError("an array is cut short, or too long")
        return np.frombuffer(data, self.dtype).reshape(self.shape)


class CourseState(BaseModel):
    terrain: ArrayState
    allowed: ArrayState
    goal: ArrayState
    walls: ArrayState
    layers: dict[str, ArrayState]
    resolution: float
    origin: tuple[float, float]
    footprint: tuple[float, float]
    facing: float | None

    @classmethod
    def of(cls, course: Course) -> "CourseState":
        parts = {name: getattr(course, name) for name in cls.model_fields}
        arrays = {
            name: ArrayState.of(parts[name]) for name in ("terrain", "allowed", "goal", "walls")
        }
        layers = {name: ArrayState.of(layer) for name, layer in course.layers.items()}
        return cls(**parts | arrays | {"layers": layers})

    def course(self) -> Course:
        try:
            arrays = {name: part.array() for name, part in self if isinstance(part, ArrayState)}
            layers = {name: layer.array() for name, layer in self.layers.items()}
        except (TypeError, ValueError, zlib.error) as error:
            raise InputError(f"the state's course is damaged: {error}") from None
        parts: dict[str, Any] = dict(self) | arrays | {"layers": layers}
        return Course(**parts)


class NavigatorState(BaseModel):
    """All that a navigator was made with, and the steps that it has learned from."""

    format: Literal[1] = 1
    course: CourseState
    actions: list[Name]
    combinations: list[tuple[Name, list[tuple[Name, float]]]]
    agent: str | None  # None for one of the user's own, whose code no state may name
    seed: int
    terrain: bool
    reversing: bool
    frozen: bool
    steps: list[tuple[Triple, Name, Triple, bool]]  # pose, action, next pose, and if inherited

    @classmethod
    def checked(cls, data: Any, trouble: str) -> "NavigatorState":
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"][:2])) or "it"
            raise InputError(f"{trouble}: {place}: {first['msg'].lower()}") from None
