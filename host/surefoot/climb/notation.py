"""Models and plans as text for people."""

from collections.abc import Sequence

from surefoot.climb.model import DIRECTION_NAMES, Action, Condition, Landmark, Model, Rule, State


def model_text(model: Model) -> str:
    """Return the text that `parse_model` reads."""
    lines = [
        f"{variable.role} {name}: {', '.join(map(_landmark_text, variable.landmarks))}"
        for name, variable in model.variables.items()
    ]
    lines.append("")
    for rule in model.rules:
        guard = conditions_text(model, rule.guard)
        lines.append(f"{guard} -> " * bool(guard) + constraint_text(model, rule))
    for word, conditions in (("start", model.start), ("goal", model.goal)):
        lines += ["", f"{word} {conditions_text(model, conditions)}"] * bool(conditions)
    return "\n".join(lines) + "\n"


def constraint_text(model: Model, rule: Rule) -> str:
    values = [
        ", ".join(
            model.variables[name].name_of(at) for name, at in zip(rule.variables, each, strict=True)
        )
        for each in rule.corresponding
    ]
    if rule.kind == "const":
        return f"const({', '.join([*rule.variables, *values])})"
    together = " at " + ", ".join(f"({each})" for each in values) if values else ""
    return f"{rule.kind}({', '.join(rule.variables)}){together}"


def conditions_text(model: Model, conditions: Sequence[Condition]) -> str:
    clauses = []
    for name, low, high, direction in conditions:
        variable = model.variables[name]
        least, most = variable.ends(low)[0].name, variable.ends(high)[1].name
        up_to = f"{name} {'<' if high % 2 else '<='} {most}"
        way = "" if direction is None else DIRECTION_NAMES[direction]
        if low == high:
            clauses.append(f"{name} = {variable.name_of(low)}" + f"/{way}" * bool(way))
            continue
        if (low, high) == (0, variable.top):
            pass
        elif low == 0:
            clauses.append(up_to)
        elif high == variable.top:
            clauses.append(f"{name} {'>' if low % 2 else '>='} {least}")
        else:
            clauses.append(f"{least} {'<' if low % 2 else '<='} {up_to}")
        clauses += [f"{name} = {way}"] * bool(way)
    return " and ".join(clauses)


def state_cells(model: Model, state: State) -> list[str]:
    return [model.describe(name, state[name]) for name in model.variables]


def action_text(action: Action) -> str:
    moving = (f"{name} {DIRECTION_NAMES[way]}" for name, way in action.controls.items())
    return ", ".join(moving) or "wait"


def plan_table(model: Model, actions: Sequence[Action]) -> list[list[str]]:
    """Return a header, the start, and a row for each action with the state that it leads to."""
    rows = [["action", *model.variables]]
    rows += [["start", *state_cells(model, action.before)] for action in actions[:1]]
    return rows + [[action_text(action), *state_cells(model, action.after)] for action in actions]


def _landmark_text(landmark: Landmark) -> str:
    if landmark.number is None or landmark == Landmark.named(landmark.name):
        return landmark.name
    return f"{landmark.name} = {landmark.number}"
