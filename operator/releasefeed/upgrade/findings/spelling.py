"""Telling a typing mistake from another name, in time that is linear in the number of names."""


def near_spellings(name: str) -> list[str]:
    """Two names share one of these if a character was added, dropped, changed or moved."""
    name = name.lower()
    return [name, *(name[:at] + name[at + 1 :] for at in range(len(name)))]
