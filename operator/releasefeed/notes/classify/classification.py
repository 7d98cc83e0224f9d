"""What an entry is judged under, and what it is judged to be."""

from typing import NamedTuple

from releasefeed.api.finding import Timing
from releasefeed.notes.document.blocks import Block
from releasefeed.notes.document.headings import FLAGGING, Role

PROCEDURE = "numbered-steps"
# A rule for entries of their own, which the details below one are not.
UPGRADE_NOTE = "upgrade-note"


class Position(NamedTuple):
    """What governs an entry."""

    role: Role = Role.GENERAL
    # In a dependency table: Added, Changed or Removed.
    sub_role: Role | None = None
    component: str = ""
    # The title that gave the role.
    section: str = ""
    developers: bool = False
    # The text of the entry that this one is a child of, and what was found in that already.
    parent: str = ""
    taken: frozenset[str] = frozenset()

    def below(self, block: Block, verdict: "Classification | None") -> "Position":
        role, taken = self.role, self.taken | {UPGRADE_NOTE}
        if verdict:
            taken |= {kind for kind in ("breaking", "deprecation", "migration") if getattr(verdict, kind)}
            if verdict.breaking:
                taken |= {"migration"}
            elif verdict.deprecation:
                role, taken = Role.FIX, taken | {"migration"}
        label = block.label
        if role in FLAGGING:
            role = Role.GENERAL
        elif label.role in (Role.INTERNAL, Role.DOCUMENTATION, Role.FIX):
            role = label.role
        return self._replace(role=role, parent=block.text[:500], taken=taken)


class Classification(NamedTuple):
    """The name of the rule behind each finding, or nothing."""

    breaking: str = ""
    deprecation: str = ""
    migration: str = ""
    # Whether the notes flag the breaking change themselves.
    declared: bool = False
    # The sentence that a break was inferred from.
    evidence: str = ""
    # The sentence that deprecates, and the one that tells users what to do.
    notice: str = ""
    instruction: str = ""
    # False where the notes only offer or recommend what they tell users to do.
    required: bool = True
    timing: Timing = Timing.BEFORE
