"""`surefoot plan`."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from surefoot.cli.options import Json

if TYPE_CHECKING:
    from surefoot.climb.model import Model, State


def plan(
    model: Annotated[str, Argument(help="A model file, or ball, bathtub, cart, spring or u-tube.")],
    horizon: Annotated[int, Option(min=0, max=1000, help="The most steps.")] = 80,
    seconds: Annotated[float, Option(min=0.01, max=86400, help="The longest to search.")] = 60,
    as_json: Json = False,
) -> None:
    """Find a model's shortest plan, or its behaviours if it has no goal. Exits with 1 if none."""
    from surefoot.climb import qsim
    from surefoot.climb.parsing import parse_model
    from surefoot.files import read_text
    from surefoot.tasks.finding import find
    from surefoot.tasks.loading import MOST_BYTES

    path = find(model, "model", "models")
    parsed = parse_model(read_text(path, MOST_BYTES), str(path))
    if not parsed.goal:
        found, complete = qsim.behaviours(parsed, horizon, seconds)
        if as_json:
            behaviours = [_described(parsed, states) for states in found]
            print(json.dumps({"behaviours": behaviours, "complete": complete}))
            return
        for number, states in enumerate(found, 1):
            print(f"Behaviour {number}")
            _print_states(parsed, states, {})
        print(f"Behaviours: {len(found)}." + " A limit cut the search short." * (not complete))
        return
    try:
        result = qsim.plan(parsed, horizon, seconds)
    except qsim.NoPlan as reason:
        print(
            json.dumps({"plan": None, "reason": str(reason)}) if as_json else f"No plan: {reason}."
        )
        raise Exit(1) from None
    from surefoot.climb.notation import action_text

    actions = {
        step: action_text(each) for step, each in zip(result.begins, result.actions, strict=True)
    }
    if as_json:
        print(
            json.dumps({"plan": _described(parsed, result.states), "actions": [*actions.values()]})
        )
    else:
        _print_states(parsed, result.states, actions)


def _described(model: "Model", states: "list[State]") -> list[dict[str, str]]:
    return [{name: model.describe(name, value) for name, value in each.items()} for each in states]


def _print_states(model: "Model", states: "list[State]", actions: dict[int, str]) -> None:
    rows = [["time", *model.variables, "action" * bool(actions)]]
    for step, state in enumerate(_described(model, states)):
        time = f"t{step // 2}" + f"..t{step // 2 + 1}" * (step % 2)
        rows.append([time, *state.values(), actions.get(step, "")])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print()
