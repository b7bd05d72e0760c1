"""Where a robot's lines go on an MQTT broker."""


def to_robot(name: str) -> str:
    return "surefoot/" + name + "/to-robot"


def to_host(name: str) -> str:
    return "surefoot/" + name + "/to-host"
