"""The tables of rules over an entry's words. `notes.rules` runs them."""

from releasefeed.notes.classify.rules import Rules
from releasefeed.notes.classify.wording import (
    behavior,
    demands,
    deprecations,
    flags,
    limits,
    migrations,
    removals,
)

FLAGS = flags.RULES
BREAKING = Rules(
    *removals.REMOVALS,
    *removals.RENAMES,
    *behavior.DEFAULTS,
    *demands.RULES,
    *limits.RULES,
    *behavior.CHANGES,
)
DEPRECATIONS = deprecations.RULES
MIGRATIONS = migrations.RULES
