"""The three answers to "does this hit the object?", ordered so that `max` gives the one that counts."""

from enum import IntEnum


class Match(IntEnum):
    SAFE = 0
    UNSURE = 1
    HIT = 2


def hit_if(condition: object) -> Match:
    return Match.HIT if condition else Match.SAFE
