"""When two releases' defaults count as one. Each release has new images and says its own version."""

import re

from releasefeed.components.arguments import same_value
from releasefeed.components.workloads import image_name

_IMAGE = re.compile(r"[\w.-]++(?::\d++)?(?:/[\w.-]++)++(?::[\w.-]++(?:@\w++:\w++)?|@\w++:\w++)")
_OWN_VERSION = re.compile(
    r"(?:--)?(?:(?:app|operator|controller|provider|release)[-_]?)?version", re.IGNORECASE
)


def same_default(name: str, was: str, now: str, old_tag: str = "", new_tag: str = "") -> bool:
    """The tags are those of the container that has the setting."""
    if _IMAGE.fullmatch(was) and _IMAGE.fullmatch(now):
        return image_name(was) == image_name(now)
    follows_tag = "." in old_tag and was.replace(old_tag.removeprefix("v"), new_tag.removeprefix("v")) == now
    # A list of gates may gain one that is off.
    before = set(was.split(","))
    kept = ",".join(each for each in now.split(",") if each in before or not each.endswith("=false"))
    return (
        follows_tag
        or _OWN_VERSION.fullmatch(name) is not None
        or same_value(was, now)
        or same_value(was, kept)
    )
