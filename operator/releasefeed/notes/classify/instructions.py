"""Whether a list item reads as a step."""

from releasefeed.notes.classify import sentences
from releasefeed.notes.classify.rules import Weight, Wording
from releasefeed.notes.classify.wording import MIGRATIONS, migrations

PROCEDURE = "numbered-steps"


def is_step(text: str) -> bool:
    return bool(migrations.STEP.match(sentences.read(text[:300]).words))


def instructs(title: str) -> bool:
    return bool(MIGRATIONS.first(Wording(title), Weight.LIKELY))
