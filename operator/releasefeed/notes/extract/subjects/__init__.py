"""What an entry is about, and what it does to that: a finding's `subjects` and `reading`.

names          the names in an entry, typed where its wording types them
completeness   whether it says no more than its effect on them
reverts        the entries that take others back
"""

from releasefeed.notes.extract.subjects.reading import add_reading
from releasefeed.notes.extract.subjects.reverts import reverts_in

__all__ = ["add_reading", "reverts_in"]
