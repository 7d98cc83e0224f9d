"""Reading values out of people's files, in which anything may stand anywhere."""

from typing import Any

from releasefeed.api.model import Json


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *keys: str) -> str:
    return text if isinstance(text := at(value, *keys), str) else ""


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def entries(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
