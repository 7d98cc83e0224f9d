"""Each row of the table has examples, and nothing in the reader's data is there that no example needs."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from releasefeed.notes.classify import clauses, cues, flagging, lexicon, table, words
from releasefeed.notes.classify.classification import Position
from releasefeed.notes.classify.decision import judge
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import Role, role_of

# Each row, with a section, an entry that breaks there, and one with the same action that must not.
ROWS = {
    "remove": ("Changes", "Remove the `zone` field", "Remove the unused helper"),
    "delete": ("Changes", "Delete the `zone` field", "Delete the lease"),
    "rename": ("Changes", "Rename the `zone` label", "Rename the test job"),
    "replace": ("Changes", "The `a` setting is replaced by `b`", "Replace deprecated `a` calls"),
    "move": ("Changes", "The `tls` block has moved to `server`", "Move the parser into its own package"),
    "change": ("Changes", "The format of backups has changed", "Change the wording"),
    "default": ("Changes", "Turn on strict mode by default", "Default to one zone if none is given"),
    "disable": ("Changed", "Disable anonymous access", "Disable the flaky test"),
    "require": ("Changes", "`zone` is now required", "Do not require `zone`"),
    "refuse": ("Changes", "Reject pools with no zone", "Do not reject pools with no zone"),
    "fail": ("Changes", "The agent now exits if its key is invalid", "Fail if it times out"),
    "restrict": ("Changes", "The `ttl` field is now validated", "Limit retries"),
    "ignore": ("Changes", "The `zone` field is now ignored", "Ignore lost watches"),
    "cease": ("Changes", "The chart no longer creates the namespace", "It no longer dawdles"),
    "swap": ("Changes", "The agent now reads `a` instead of `b`", "Use informers instead of polling"),
    "differ": ("Changed", "`drain` now waits for jobs", "The operator now watches leases"),
    "used_to": ("Changed", "Previously each pool had a lease", "Previously the tests had a lease"),
    "break": ("Bug fixes", "This changes the behavior of pools", "The old key may break a pool"),
    "disrupt": ("Changes", "Upgrading will restart all pods", "The agent will restart its pods"),
}


def entries():
    role = Role.GENERAL
    for line in (Path(__file__).parents[1] / "cases" / "wording.txt").read_text().splitlines():
        if line.startswith("## "):
            role = role_of(line[3:]) or Role.GENERAL
        elif line and not line.startswith("#"):
            yield line.split(" | ", 1)[1].replace("**", ""), role
    yield from ((text, role_of(section)) for section, *texts in ROWS.values() for text in texts)


ENTRIES = list(entries())


def verdict(text, role):
    found = judge(Block(Shape.ITEM, "", text), Position(role))
    return found and (bool(found.breaking), bool(found.deprecation), bool(found.migration), *found[3:])


@pytest.fixture(scope="module")
def verdicts():
    return {entry: verdict(*entry) for entry in ENTRIES}


def forget():
    for cached in (words._words_of, clauses.clauses_of, cues._holds):
        cached.cache_clear()


@pytest.fixture
def is_needed(verdicts):
    """Whether some example is read differently while `target[key]` is `value`."""

    def check(target, changes, among=ENTRIES):
        with pytest.MonkeyPatch.context() as patch:
            for key, value in changes.items():
                patch.setitem(target, key, value)
            forget()
            return any(verdict(*entry) != verdicts[entry] for entry in among)

    yield check
    forget()


def test_every_row_has_examples():
    assert set(ROWS) == set(table.TABLE)


@pytest.mark.parametrize("action", ROWS)
def test_a_row_matches_one_example_and_not_the_other(action):
    section, breaking, harmless = ROWS[action]
    assert judge(Block(Shape.ITEM, "", breaking), Position(role_of(section))).breaking == action
    assert action in [clause.action for clause in clauses.clauses_in(harmless)]
    assert verdict(harmless, role_of(section)) is None


def test_the_docs_show_the_table():
    page = (Path(__file__).parents[3] / "docs" / "classifying.md").read_text()
    for action, row in table.TABLE.items():
        cells = " | ".join("" if cell == table.NEVER else str(cell) for cell in row)
        assert f"| `{action}` | {cells} |" in page


@pytest.mark.parametrize(("module", "name"), [(flagging, "_COMPILED"), (words, "_SHAPES")])
def test_every_pattern_is_needed(is_needed, module, name):
    patterns = getattr(module, name)
    others = {each: [other for other in patterns if other is not each] for each in patterns}
    assert [each for each in patterns if not is_needed(vars(module), {name: others[each]})] == []


def test_every_list_of_words_is_needed(is_needed):
    sense = {"things": {"thing": None}, "marks": {"mark": None}, "tasks": {"task": None}}
    said = {entry: {word.text.lower() for word in words.words_of(entry[0])} for entry in ENTRIES}
    unneeded = []
    for part, lists in lexicon.SOURCE.items():
        for key, listed in lists.items():
            texts = lexicon.words_from({part: {key: listed}}).keys() - {","}
            lost = sense.get(part, {"verb": None, "form": None})
            changes = {text: replace(lexicon.WORDS[text], **lost) for text in texts}
            if not is_needed(lexicon.WORDS, changes, [entry for entry in ENTRIES if said[entry] & texts]):
                unneeded.append(f"{part}.{key}")
    assert " ".join(unneeded) == ""


@pytest.mark.parametrize("parts", [("verbs", "states", "events"), ("things",), ("marks",), ("tasks",)])
def test_no_word_is_listed_twice(parts):
    lists = (listed for part in parts for listed in lexicon.SOURCE[part].values())
    counts = Counter(phrase for listed in lists for phrase in lexicon.phrases_in(listed))
    assert [phrase for phrase, count in counts.items() if count > 1] == []


def test_every_phrase_is_read_as_one_word():
    lists = (listed for part in lexicon.SOURCE.values() for listed in part.values())
    phrases = (phrase for listed in lists for phrase in lexicon.phrases_in(listed))
    assert [each for each in phrases if words.words_of(each) != [lexicon.WORDS[each]]] == []


@pytest.mark.parametrize("role", [None, Role.CHANGED, Role.FIX, Role.DOCUMENTATION])
def test_the_cues_change_no_answer(monkeypatch, role):
    placed = [(text, role or own) for text, own in ENTRIES]
    before = [verdict(*entry) for entry in placed]
    monkeypatch.setattr(cues, "has_cue", lambda *_: True)
    assert [entry for entry, found in zip(placed, before, strict=True) if verdict(*entry) != found] == []


def test_no_answer_depends_on_what_was_read_before(verdicts):
    assert {entry: verdict(*entry) for entry in reversed(ENTRIES)} == verdicts
