"""What is taken from each clause: its action, its object, its tense and whether it is negated."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from releasefeed.notes.classify.clauses import clauses_in
from releasefeed.notes.classify.lexicon import WORDS
from releasefeed.notes.classify.renames import renames_in
from releasefeed.notes.reader import read_notes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Remove the `--a` flag", [("remove", "flag", "now", False)]),
        ("The `a` gate is no longer accepted", [("remove", "gate", "now", False)]),
        ("The `a` field will be dropped in v3", [("remove", "field", "later", False)]),
        ("The `a` label was deprecated in v1.2", [("deprecate", "label", "earlier", False)]),
        ("The `a` annotation is required", [("require", "annotation", "standing", False)]),
        ("Don't rename the `a` metric", [("rename", "metric", "now", True)]),
        (
            "Drop `spec.a` and update the docs",
            [("remove", "field", "now", False), ("adjust", "tooling", "now", False)],
        ),
        (
            "The `a` and `b` variables, which are deprecated, will be removed",
            [("deprecate", "variable", "standing", False), ("remove", "variable", "later", False)],
        ),
    ],
)
def test_a_clause_has_an_action_an_object_a_tense_and_a_negation(text, expected):
    assert [(each.action, each.thing, each.tense, each.negated) for each in clauses_in(text)] == expected


def test_names_keep_their_case_and_say_what_they_are():
    (clause,) = clauses_in("Rename the ScaleGuard and `Zones` feature gates in `agent` to --guard")
    assert clause.names == [
        ("ScaleGuard", "gate", "object"),
        ("Zones", "gate", "object"),
        ("agent", None, "context"),
        ("--guard", "flag", "target"),
    ]


def test_a_name_is_never_read_as_words():
    assert [each.action for each in clauses_in("Add `--remove-deprecated` and drop_support")] == ["add"]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("Rename `a` to `b`, `c` to `d` and `e` to `f`.", "ab cd ef"),
        ("The `a`, `b` and `c` flags were renamed to `d`, `e` and `f` respectively.", "ad be cf"),
        ("`a` was renamed to `b`, `c` was renamed to `d`, and `e` is now `f`.", "ab cd ef"),
        ("Rename `a` and `b` to `c` and `d`, and `e` to `f`", "ac bd ef"),
        ("Renamed: `a` -> `b`, `c` -> `d`, `e` -> `f`", "ab cd ef"),
        ("The metrics `a` and `b` were replaced by `c`", "ac bc"),
        ("Rename `a` in `p` to `b`", "ab"),
        ("Change the name of `p` from `a` to `b`", "ab"),
        ("`a` is now called `b`", "ab"),
        ("`a` is deprecated in favor of `b`", "ab"),
        ("Rename `a`, `b` and `c` to `d` and `e`", ""),
        ("Change the timeout from `a` to `b`", ""),
        ("Split `a` and `b` into `c` conditions", ""),
        ("Do not rename `a` to `b`", ""),
    ],
)
def test_renames_are_paired(text, pairs):
    assert " ".join(each.from_ + each.to for each in renames_in(text)) == pairs


@pytest.mark.parametrize(
    ("heading", "entry", "timing"),
    [
        ("Changes", "After upgrading, you must restart the agents.", "After"),
        ("Changes", "Once you have upgraded, delete the old Service.", "After"),
        ("Changes", "You must restart the agents following the upgrade.", "After"),
        ("Changes", "When the upgrade is complete, you need to delete the old lease.", "After"),
        ("Changes", "After you've upgraded to v2.0, please re-apply the CRDs.", "After"),
        ("Changes", "Keys made before upgrading are weak. After upgrading, you must rotate them.", "After"),
        ("Breaking changes", "The lease is renamed. After the upgrade, delete the old one.", "After"),
        ("After upgrading", "Restart the agents.", "After"),
        ("Changes", "Before upgrading, back up etcd. After upgrading, restart the agents.", "Before"),
        ("Changes", "You must re-apply the CRDs.", "Before"),
    ],
)
def test_a_step_is_timed_by_its_own_sentence_or_its_section(heading, entry, timing):
    (release,) = read_notes(f"## {heading}\n\n- {entry}\n", version="v2.0.0")
    assert [each.timing for each in release.migrations] == [timing]


@pytest.mark.parametrize(
    ("warning", "is_finding"),
    [
        ("All nodes restart during this upgrade.", True),
        ("Existing snapshots are lost.", True),
        ("Stored tokens are deleted.", True),
        ("Volumes will be removed.", True),
        ("Expect a few minutes of downtime.", True),
        ("This release triggers a rollout of all machines.", True),
        ("Old backups can't be restored.", True),
        ("The `a` flag is deprecated. All nodes restart.", True),
        ("The `a` flag is deprecated and will be removed.", False),
        ("No node is restarted.", False),
        ("This is the first release of the series.", False),
    ],
)
def test_a_warning_of_a_removal_a_restart_or_a_loss_is_a_finding(warning, is_finding):
    (release,) = read_notes(f"> [!WARNING]\n> {warning}\n\n- Add zones\n", version="v2.0.0")
    assert bool(release.breaking_changes) is is_finding


JOINTS = [*"()[],:;3", "and", "which", "to", "as", "not", "`a`", "v1.2"]
TOKENS = st.sampled_from(sorted(WORDS)) | st.sampled_from(JOINTS)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(TOKENS, max_size=14), st.sampled_from(["Changes", "Upgrade notes", "Removed", "Deprecated"]))
def test_any_order_of_words_can_be_read(tokens, heading):
    text = " ".join(tokens)
    assert all(clause.words and isinstance(clause.names, list) for clause in clauses_in(text))
    assert len(read_notes(f"## {heading}\n\n- A. {text}\n", version="v2.0.0")) == 1
