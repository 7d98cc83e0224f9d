"""Whether an entry tells users to do something."""

from releasefeed.notes.classify import sentences
from releasefeed.notes.classify.flagging import is_warning
from releasefeed.notes.classify.instructions import PROCEDURE
from releasefeed.notes.classify.rules import Weight, Wording
from releasefeed.notes.classify.wording import MIGRATIONS, migrations
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import Role
from releasefeed.notes.extract.steps import is_procedure, procedure_in


def instruction_in(block: Block, wording: Wording, role: Role, *, is_breaking: bool) -> tuple[str, str]:
    """The rule's name and the sentence that instructs, or nothing."""
    expected = is_breaking or role is Role.UPGRADE
    if block.children:
        if expected and procedure_in(block):
            return PROCEDURE, ""
        if migrations.ABOUT_UPGRADING.search(block.text) and is_procedure(block.children):
            return (PROCEDURE, "") if block.shape is not Shape.ITEM else ("", "")
        if is_breaking:
            wording = Wording("\n".join(b.text for b in block.walk() if b.shape is not Shape.CODE))
    if role in (Role.INTERNAL, Role.DOCUMENTATION):
        return "", ""
    least = Weight.HINT if expected or is_warning(block, role) else Weight.LIKELY
    if hit := MIGRATIONS.first(wording, least):
        return hit.rule.name, hit.sentence.text
    if not (expected or block.alert):
        return "", ""
    skipped = (
        0
        if role is Role.UPGRADE
        or (block.label.flag and "required" in block.text[: block.label.length].lower())
        else 1
    )
    for sentence in sentences.split(wording.text)[skipped:50]:
        if migrations.IMPERATIVE.match(wording.read(sentence).words):
            return "imperative", sentence
    if role is Role.UPGRADE and block.text.startswith("http") and " " not in block.text:
        return "guide-link", block.text
    return "", ""
