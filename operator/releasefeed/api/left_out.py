"""A file, heading or tag of a source that was read into no release, and which plans it touches."""

from collections.abc import Iterable

from pydantic import Field

from releasefeed.api.ids import finding_id
from releasefeed.api.model import Model
from releasefeed.api.plan import Unchecked, UncheckedReason
from releasefeed.api.versions import Version, version_of


class LeftOut(Model):
    id: str = Field(description="A hash of what it is.")
    message: str = Field(description="What it is, and why it was left out.")
    lowest: str | None = Field(None, description="The lowest version that it may be about. Default: any.")
    highest: str | None = Field(None, description="The highest version that it may be about. Default: any.")
    may_be_release: bool = Field(
        False, description="True if it may be a release of its own, and so a newer target."
    )
    read_into: str | None = Field(
        None, description="The release that holds it, where it is about earlier ones too."
    )


def unchecked_left_out(
    left_out: Iterable[LeftOut], installed: Version, target: Version, *, seeks_newest: bool
) -> list[Unchecked]:
    """`seeks_newest` is true where the feed names no target, so that a release left out could be it."""
    return [
        Unchecked(
            reason=UncheckedReason.LEFT_OUT,
            release=each.lowest if each.lowest and each.lowest == each.highest else "",
            message=f"{each.message}; read it yourself, then acknowledge its id",
            # What may be about any version has to be read again for each upgrade.
            id=each.id if each.highest else finding_id(f"{each.id} {target.sort_key}"),
        )
        for each in left_out_of_plan(left_out, installed, target, seeks_newest=seeks_newest)
    ]


def left_out_of_plan(
    left_out: Iterable[LeftOut], installed: Version, target: Version, *, seeks_newest: bool = False
) -> list[LeftOut]:
    return [each for each in left_out if _may_belong(each, installed, target, seeks_newest)]


def _may_belong(each: LeftOut, installed: Version, target: Version, seeks_newest: bool) -> bool:
    if each.highest and version_of(each.highest) <= installed:
        return False
    if each.read_into and version_of(each.read_into) <= target:
        return False
    if seeks_newest and each.may_be_release:
        return True
    return installed < target and (not each.lowest or version_of(each.lowest) <= target)
