"""What one document may cost. Past that it is refused, so that no feed's notes hold up the others."""

from time import monotonic, thread_time

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import MIB, NESTING_LEVELS, NOTES_ENTRIES

# A finding or a release takes five times the memory of an ordinary entry.
MOST_FINDINGS = NOTES_ENTRIES // 5
# Nothing is charged while one entry is judged.
LONGEST_ENTRY = MIB
# Longer entries are not cached, so that no document leaves much behind.
LONGEST_REMEMBERED = 1_500
TOO_MANY = f"have more than {NOTES_ENTRIES:,} entries, or {MOST_FINDINGS:,} findings and releases"
TOO_DEEP = f"nest lists or quotes more than {NESTING_LEVELS} levels deep"


def too_large(fault: str) -> FeedError:
    return FeedError(Reason.TOO_LARGE, f"the notes {fault}; split or simplify the document")


class Budget:
    def __init__(self, characters: int) -> None:
        self.entries, self.findings = NOTES_ENTRIES, MOST_FINDINGS
        # Ten times what real notes take. Waiting for a processor does not count.
        self.seconds = 10 + 3 * characters / MIB


class Meter:
    """Charges one thread's work to a budget, which the releases of a changelog share."""

    def __init__(self, budget: Budget) -> None:
        self._budget, self._since, self._looked = budget, thread_time(), monotonic()

    def charge(self, *, entries: int = 0, findings: int = 0, is_last: bool = False) -> None:
        budget = self._budget
        budget.entries -= entries
        budget.findings -= findings
        if budget.entries < 0 or budget.findings < 0:
            raise too_large(TOO_MANY)
        # Asking for the thread's time is a system call, and the clock is none.
        if is_last or monotonic() - self._looked > 0.1:
            since, self._since, self._looked = self._since, thread_time(), monotonic()
            budget.seconds -= self._since - since
            if budget.seconds < 0:
                raise too_large("take more processor time to read than 10 s, and 3 s for each MiB")
