"""Documents that are rendered in chunks, and those past a limit."""

import itertools
import re
from collections import Counter
from types import SimpleNamespace

import pytest

from releasefeed.api.errors import FeedError
from releasefeed.api.limits import NOTES_ENTRIES
from releasefeed.notes.document import budget, fences
from releasefeed.notes.reader import read_notes

RELEASE = """
## [1.{0}.0] - 2026-03-01

### Breaking

- Pool {0} owns its machines.
  - Its children too.

```sh
# not a heading
- Remove the `--in-code` flag
```

### Fixed

- Crash {0}.
"""


@pytest.mark.parametrize("size", [300, 470, 1000])
def test_chunks_give_what_the_whole_gives(monkeypatch, size):
    links = (f"[1.{minor}.0]: https://git.example/tags/1.{minor}.0\n" for minor in range(30))
    text = "".join([*map(RELEASE.format, range(30)), "\n", *links])
    whole = read_notes(text)
    monkeypatch.setattr(fences, "CHUNK", size)
    assert read_notes(text) == whole
    assert whole[0].url == "https://git.example/tags/1.29.0"


@pytest.mark.parametrize(("unit", "entries_in_it"), [("- a\n", 1), ("> " * 50 + "a\n\n", 50)])
def test_too_many_entries_are_refused(unit, entries_in_it):
    with pytest.raises(FeedError, match="more than 500,000 entries"):
        read_notes(unit * (NOTES_ENTRIES // entries_in_it + 1), version="v1.0.0")


@pytest.mark.parametrize(
    "text",
    [
        "# v1.0.0\n" + "- Remove the `a` flag\n" * 11,
        "".join(f"# v1.{minor}.0\n" for minor in range(11)),
        "".join(f"# v1.{minor}.0\n- Remove the `a` flag\n" for minor in range(8)),
    ],
)
def test_too_many_findings_and_releases_are_refused(monkeypatch, text):
    monkeypatch.setattr(budget, "MOST_FINDINGS", 10)
    with pytest.raises(FeedError, match="findings and releases"):
        read_notes(text)


def test_one_huge_entry_is_refused():
    with pytest.raises(FeedError, match="one entry of more than 1 MiB"):
        read_notes("<p>" + "word " * 300_000, version="v1.0.0")


def test_a_document_that_uses_up_its_processor_time_is_refused(monkeypatch):
    monkeypatch.setattr(budget, "thread_time", itertools.count(step=6).__next__)
    with pytest.raises(FeedError, match="processor time"):
        read_notes("## Fixes\n- A leak.\n" * 5, version="v1.0.0")


@pytest.mark.parametrize("line", ["- ```\n", "1. ~~~sh\n", "<!-- a\n"])
def test_what_is_never_closed_is_searched_for_once(monkeypatch, line):
    searches = []
    monkeypatch.setattr(fences, "re", SimpleNamespace(compile=lambda p: searches.append(p) or re.compile(p)))
    list(fences.chunks("\n" + line * 2000, str))
    assert 0 < max(Counter(searches).values()) <= (2000 if "<!--" in line else 1)
    assert searches.count("-->") <= 1
