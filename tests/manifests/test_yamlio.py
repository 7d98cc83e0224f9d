import codecs
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hack.testbed.processes import run
from hack.testbed.tools import tool
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import MIB, NESTING_LEVELS
from releasefeed.manifests.yamlio import Reader, load_documents
from releasefeed.manifests.yamlio.fast import load_quickly

SCALARS = """
y Y n N yes Yes YES yEs no on On ON off true True tRue false null Null ~ = << "yes" 'on'
0 -0 +1 12 010 089 0o17 0x1F 0X1f 0b11 -0b11 1_000 _1 1_ 0x 9223372036854775807
1.0 1.10 1. .5 -.5 +.5 1e3 1E3 1e-3 1.5e3 1.5e+3 1e 1e999 1_0.5 1.2.3 10.0.0.1 12:30 1:30:00 . -. 5s 1Gi
2024-01-02 2024-13-45 2024-01-02T03:04:05Z v1.10 ${A:=1} ${A} $(A)
""".split()  # noqa: SIM905
SNIPPETS = [
    "a: !!str 1\nb: !!int '2'\nc: !!float 3\nd: !custom text",
    "base: &base {a: 1, b: 2}\nafter: {<<: *base, b: 3}\nbefore: {b: 3, <<: *base}",
    "one: &one {a: 1}\ntwo: &two {a: 2, b: 2}\nboth: {<<: [*one, *two]}",
    "a: 1\na: 2",
    "y: 1\noff: 2\n10: 3\n0x10: 4\n1.5: 5\n2024-01-02: 6",
    "a:\n  y\nb: # note\n  1e3\nc:\n- - n",
    "a: |\n  y\nb: >-\n  1e3\n  * item\nc:\nd: [y, 1e3, 010]",
    "a: &x y\nb: *x",
    "description: |-\n  Example: [y]\n\n  n: 1e3\nb: 1",
    "a:\n  description: |\n    Example: [y]\nb:\n    c: y",
    "description: |\n  Example:\nn: 1",
    'description: "For example:\n  {y}, or:\n  010"\nb: 1',
    "a:\n- description: |\n    Example:\n  n: 1\nb:\n  description: x -\n  y: 1",
    "description: |\n  Example: [y]\nb: y",
    "description: 'a: [y]\n  b: 1e3'\nc:\n  description: y\nd:\n  description:\n    e: n",
    "a: [on, OFF, Null, yes, True, nULL, 1.5, 10.0.0.0/8, '1', \"y\", --b=c, /d]\nb: {no: off, c: [0, 0.25]}",
    'a: ["b [", y, "] "]',
    "a:\n- |\n  if x:\n    b: [y]\n- b: |\n    c: 1e3\n  d: 1e3",
]
FORMS = [
    *("a: {}\n", "a:\n- {}\n", "a:\n  {}\n", "a: {} # note", "{}: a\n", "a:\n- {}: a\n"),
    *("a: [b, {}]\n", "a: {{b: [{}], c: d}}\n", "a: {{{}: b}}\n", "a:\n- b: |\n    c\n  d: {}\n"),
]
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))


def indented(text):
    return "".join(f"  {line}\n" for line in text.splitlines())


def refusal(text):
    """The same from a strict read as from one that is not."""
    with pytest.raises(FeedError) as caught:
        load_documents(text, "file")
    with pytest.raises(FeedError, match=re.escape(str(caught.value))):
        documents_of(text.encode())
    return caught.value


def documents_of(data):
    reader = Reader("file")
    return [
        each
        for source in reader.split_bytes(io.BytesIO(data))
        for each in reader.load(source, item_lines=True)
    ]


def test_values_are_those_that_kubectl_reads():
    bodies = [f"value: {scalar}" for scalar in SCALARS] + SNIPPETS
    text = "".join(
        f"---\napiVersion: a.test/v1\nkind: A\nmetadata:\n  name: a\nspec:\n{indented(b)}" for b in bodies
    )
    template = '-o=jsonpath={.spec}{"\\n"}'
    printed = run(tool("kubectl"), "label", "--local", "-f", "-", "a=b", template, stdin=text)

    ours = [document.value["spec"] for document in documents_of(text.encode())]

    expected = [json.loads(line) for line in printed.splitlines()]
    for body, mine, theirs in zip(bodies, ours, expected, strict=True):
        assert repr_of(mine) == repr_of(theirs), body


def repr_of(value):
    return json.dumps(value, sort_keys=True)


@settings(max_examples=1500)
@given(
    st.text("0123456789+-._:eExobynN", min_size=1, max_size=6),
    st.sampled_from(FORMS),
)
def test_the_fast_reader_agrees_with_the_exact_one(scalar, form):
    def outcome(text):
        try:
            return repr_of(documents_of(text.encode())[0].value | {"z": None})
        except FeedError:
            return "refused"

    text = form.format(scalar)
    # An anchor sends the whole document to the exact reader.
    assert outcome(f"z: 1\n{text}") == outcome(f"z: &z 1\n{text}")


def test_an_ordinary_manifest_takes_the_fast_reader():
    text = """# Source: chart/pool.yaml
kind: Pool
metadata: {name: small, labels: {team: a}}
spec:
  cidrs: [10.0.0.0/8, "fd00::/8"]
  ratio: 0.5
  name: '{{ ds.meta_data["local_hostname"] }}'
  files:
  - content: |
      if true; then
        mode: [y, 010]
      fi
    path: /run/a # owner: root
"""
    assert load_quickly(text) == load_documents(text.replace("Pool", "&exact Pool"), "file")[0]


def test_empty_documents_are_left_out():
    text = "# head\n%YAML 1.1\n---\n---\na: 1\n...\n--- # note\n\n--- {b: 2}\n---\nnull\n---"
    assert load_documents(text, "file") == [{"a": 1}, {"b": 2}]


def test_json_may_be_indented_with_tabs_and_follow_more_json():
    text = '{\n\t"a": "\\ud83d\\ude00\\/"\n}\n{"b": 1e3}\n'
    assert [(each.value, each.line) for each in documents_of(text.encode())] == [
        ({"a": "😀/"}, 1),
        ({"b": 1000}, 4),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(encoding, newline):
    data = "# note\na: é\n---\n\nb: |\n  x\n".replace("\n", newline).encode(encoding)
    assert [(each.value, each.line) for each in documents_of(data)] == [({"a": "é"}, 2), ({"b": "x\n"}, 5)]


def test_joined_files_may_each_have_a_byte_order_mark():
    data = (codecs.BOM_UTF8 + b"---\na: 1\n") * 2
    assert [each.value for each in documents_of(data)] == [{"a": 1}, {"a": 1}]


def test_other_encodings_are_refused():
    with pytest.raises(FeedError, match="file is not UTF-8"):
        documents_of("a: é\n".encode("latin-1"))


def test_lines_stay_right_over_a_long_file():
    documents = documents_of(
        b"".join(b"---\nline: %d\npad: %s\n" % (3 * n + 2, b"x" * 997) for n in range(900))
    )
    assert (
        [each.line for each in documents]
        == [each.value["line"] for each in documents]
        == list(range(2, 2700, 3))
    )


def test_a_long_list_comes_in_parts_with_every_item_and_its_line():
    items = b"".join(
        b"- apiVersion: v1\n  line: %d\n  pad: %s\n" % (3 * n + 3, b"x" * 9000) for n in range(600)
    )
    parts = documents_of(b"apiVersion: v1\nitems:\n" + items + b"kind: List\n")

    assert len(parts) > 1
    assert {part.value["kind"] for part in parts} == {"List"}
    assert [item["line"] for part in parts for item in part.value["items"]] == list(range(3, 1803, 3))
    assert [line for part in parts for line in part.item_lines] == list(range(3, 1803, 3))


@pytest.mark.parametrize(
    "broken",
    [
        "b: hunter2: x",
        "b: [hunter2}",
        "b: *hunter2",
        "b: {{ hunter2 }}",
        "b: hunter2\x00",
        "\thunter2: 1",
        "<<: hunter2",
    ],
)
def test_an_error_gives_the_line_and_quotes_nothing(broken):
    error = refusal(f"a: 1\n---\na: 'é'\n{broken}\n")
    assert error.reason is Reason.INVALID_CONTENT
    assert str(error).startswith("file is not valid YAML (line 4: ")
    assert "hunter2" not in str(error)


def test_an_alias_to_what_holds_it_is_refused():
    assert refusal("a: &a\n  b: *a\n").reason is Reason.INVALID_CONTENT


@pytest.mark.parametrize(
    "bomb",
    [
        ALIAS_BOMB,
        MERGE_BOMB,
        'k:\n  a: "\ndescription: |\n  "\n  b: [&a [x], ' + "&a [*a, *a], " * 60 + "]",
        f"a: &a {'x' * 100_000}\nb:\n" + "- *a\n" * 1000,
        ("---\n" + "".join(ALIAS_BOMB.splitlines(keepends=True)[:11])) * 100,
    ],
    ids=["lists", "merges", "posing as prose", "one long string", "many small ones"],
)
def test_alias_bombs_are_refused(bomb):
    error = refusal(bomb)
    assert (error.reason, "aliases" in str(error)) == (Reason.TOO_LARGE, True)


NESTINGS = {
    "flow": lambda levels: "[" * levels + "]" * levels,
    "json": lambda levels: '{"a":' * levels + "1" + "}" * levels,
    "dashes": lambda levels: "- " * levels + "a",
    "indented": lambda levels: "".join(f"{' ' * n}a:\n" for n in range(levels)),
    "aliases": lambda levels: "- &a1 x\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(1, levels)),
}


@pytest.mark.parametrize("nested", NESTINGS.values(), ids=NESTINGS)
def test_nesting_is_read_up_to_the_limit_and_no_further(nested):
    assert len(load_documents(nested(NESTING_LEVELS), "file")) == 1
    for levels in (NESTING_LEVELS + 1, 3000):
        error = refusal(nested(levels))
        assert (error.reason, "100 levels" in str(error)) == (Reason.TOO_LARGE, True)


def test_nesting_that_poses_as_prose_is_refused():
    text = 'k:\n  a: "\ndescription: |\n  "\n  b: ' + "[\n" * 500_000
    assert refusal(text).reason is Reason.TOO_LARGE


def test_a_document_past_the_readers_limit_is_refused():
    with pytest.raises(FeedError, match=r"\(line 2\) has a document of over 1 MiB"):
        list(Reader("file", MIB).split(io.StringIO("a: 1\n---\n" + "- a\n" * MIB)))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a: 1\nb:\n- c\na: 2\n", 4),
        ("---\n# note\na: 1\n'a': true\n", 4),
        ("  a: 1\n  a: 2\n", 2),
        ("-a: 1\n-a: 2\n", 2),
        ("items:\n- metadata:\n    name: a\n  metadata:\n    name: b\n", 4),
        ('{"a": 1}\n{"apiVersion": "v1", "spec": 1, "spec": 2}', 2),
    ],
)
def test_an_object_with_two_values_for_a_key_is_refused(text, line):
    with pytest.raises(FeedError, match=f"line {line}: a key is given twice"):
        documents_of(text.encode())


@pytest.mark.parametrize(
    "text", ["spec:\n  a: 1\n  a: 2\n", "# a: b\nspec: {a: 1, a: 2}\n", '{"spec": {"a": 1, "a": 2}}']
)
def test_further_in_the_last_value_counts_unless_the_read_is_strict(text):
    assert documents_of(text.encode())[0].value == {"spec": {"a": 2}}
    with pytest.raises(FeedError, match="a key is given twice"):
        load_documents(text, "file")
    assert load_documents(text.replace("2", "1"), "file") == [{"spec": {"a": 1}}]
