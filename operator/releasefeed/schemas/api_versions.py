"""The order of API versions, such as v1alpha3, v1beta1 and v2."""

import re

_KUBERNETES_VERSION = re.compile(r"v(\d{1,9})(?:(alpha|beta)(\d{1,9}))?")


def priority(name: str) -> tuple[int, int, int, str]:
    """The API server's order of versions: the least is the one that it prefers."""
    if not (match := _KUBERNETES_VERSION.fullmatch(name)):
        return 3, 0, 0, name
    return (None, "beta", "alpha").index(match[2]), -int(match[1]), -int(match[3] or 0), name


def predates(name: str, other: str) -> bool:
    """False unless both are named as Kubernetes names its own."""
    first, second = _sequence(name), _sequence(other)
    return first is not None and second is not None and first < second


def _sequence(name: str) -> tuple[int, int, int] | None:
    match = _KUBERNETES_VERSION.fullmatch(name)
    return (int(match[1]), ("alpha", "beta", None).index(match[2]), int(match[3] or 0)) if match else None
