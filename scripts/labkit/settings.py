"""Python values in the syntax of spamlab.conf."""

import json
from collections.abc import Mapping


def libconfig(settings: Mapping[str, object]) -> str:
    """A dict is a group, a list of dicts a list, any other list an array. None is left out."""
    return "".join(f"{k} = {_value(v)};\n" for k, v in settings.items() if v is not None)


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{\n" + libconfig(value) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_value, value))
        return f"( {items} )" if all(isinstance(v, dict) for v in value) else f"[ {items} ]"
    return json.dumps(value, ensure_ascii=False, default=str)
