"""Each kind of change, with a value that it hits and one that it misses."""

import pytest

from releasefeed.api.affected import Stock
from releasefeed.impact.examination import Examination
from releasefeed.impact.examined import ExaminedObject, ObjectRef
from releasefeed.manifests.placeholders import IN_MANIFESTS
from releasefeed.schemas.match import Match
from tests.schemas.builders import GROUP, compared, crd, fields, version, widget

STRING, INTEGER, NUMBER = {"type": "string"}, {"type": "integer"}, {"type": "number"}
EITHER = {"x-kubernetes-int-or-string": True, "anyOf": [INTEGER, STRING]}
PRESERVE = {"x-kubernetes-preserve-unknown-fields": True}
FREE = {"type": "object"} | PRESERVE
SET = {"x-kubernetes-list-type": "set"}
KEYED = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["a"]}
AB = fields(a=STRING, b=STRING)
ONE = fields(a=INTEGER | {"default": 1})
UP_TO_1 = NUMBER | {"maximum": 1}
MAYBE = {"type": "boolean", "nullable": True}
NEGATIVE = NUMBER | {"maximum": 0, "exclusiveMaximum": True}
FEW = {"maxProperties": 1}
ABSENT = object()


def array(items):
    return {"type": "array", "items": items}


def mapping(values):
    return {"type": "object", "additionalProperties": values}


def ruled(schema, rule, **more):
    return schema | {"x-kubernetes-validations": [{"rule": rule, **more}]}


def findings(folder, old, new):
    return compared(folder, crd(version(fields(x=old))), crd(version(fields(x=new)))).breaking_changes


def outcome(finding, value, *, live=False):
    manifest = widget("w", {} if value is ABSENT else {"x": value})
    ref = ObjectRef("", 0, "Widget", "", "w", GROUP)
    examined = ExaminedObject(manifest, GROUP, "v1", "Widget", ref, live, None if live else IN_MANIFESTS)
    answers = Examination([finding], Stock([GROUP])).answers(examined)
    return max((each.match for each in answers), default=Match.SAFE)


# fmt: off
BREAKS = [
    ("FieldRemoved", ".b", AB, fields(a=STRING), {"b": ""}, {"a": "a"}),
    ("FieldRemoved", ".b", fields(b=AB), fields(), {"b": {}}, {}),
    ("FieldRemoved", '["a.b"]', fields(**{"a.b": STRING}), fields(), {"a.b": "1"}, {"a": {"b": "1"}}),
    ("FieldRemoved", "[*].b", array(AB), array(fields(a=STRING)), [{}, {"b": "b"}], [{"a": "a"}]),
    ("FieldRemoved", ".*", AB | PRESERVE, AB, {"c": 1}, {"a": "a"}),
    ("FieldRemoved", ".*", mapping(STRING), AB, {"c": "c"}, {"a": "a"}),
    ("FieldRequired", ".a", AB, AB | {"required": ["a"]}, {"a": None}, {"a": ""}),
    ("FieldRequired", ".c", AB, fields(["c"], a=STRING, b=STRING, c=STRING), {}, None),
    ("FieldRequired", ".*.a", mapping(AB), mapping(AB | {"required": ["a"]}), {"k": {}}, {}),
    ("TypeChanged", "", STRING, INTEGER | {"minimum": 1}, "1", None),
    ("TypeChanged", "", NUMBER, INTEGER, 1.5, 2.0),
    ("TypeChanged", "", EITHER, STRING, 1, "1"),
    ("TypeChanged", ".a", FREE, fields(a=AB) | PRESERVE, {"a": {"c": 1}}, {"a": {"b": "b"}, "c": 1}),
    ("EnumNarrowed", "", STRING | {"enum": ["a", "b"]}, STRING | {"enum": ["a", "c"]}, "b", "a"),
    ("TypeChanged", "[*]", array(PRESERVE), array(STRING), [None], ["a"]),
    ("EnumNarrowed", "", MAYBE, MAYBE | {"enum": [True, False]}, None, True),
    ("EnumNarrowed", "", STRING, STRING | {"enum": ["a"]}, "", "a"),
    ("LimitTightened", "", STRING | {"maxLength": 3}, STRING | {"maxLength": 2}, "abc", "éé"),
    ("LimitTightened", "", STRING, STRING | {"minLength": 1, "maxLength": 2}, "", "a"),
    ("LimitTightened", "", array(STRING), array(STRING) | {"maxItems": 0}, ["a"], []),
    ("LimitTightened", "", mapping(STRING), mapping(STRING) | {"minProperties": 1}, {"a": None}, {"a": ""}),
    ("LimitTightened", "", INTEGER, INTEGER | {"minimum": 0}, -1, 0),
    ("LimitTightened", "", UP_TO_1, UP_TO_1 | {"exclusiveMaximum": True}, 1, 0.9),
    ("LimitTightened", "", INTEGER | {"multipleOf": 2}, INTEGER | {"multipleOf": 4}, 6, 8),
    ("PatternChanged", "", STRING, STRING | {"pattern": r"^\d+$"}, "1\n", "12"),
    ("PatternChanged", "", STRING | {"pattern": "a"}, STRING | {"pattern": '", [[:upper:]]'}, "a", 'a", B'),
    ("DefaultChanged", "", STRING | {"default": "a"}, STRING | {"default": "b"}, None, "a"),
    ("DefaultChanged", "", INTEGER | {"default": 0}, INTEGER, None, 0),
    ("RuleAdded", "", INTEGER, ruled(INTEGER, "self > 1"), 1, 2),
    ("RuleAdded", "", NUMBER, ruled(NUMBER, "self / 2.0 > 0.5"), 1, 2),
    ("RuleAdded", "", ONE, ruled(ONE, "self.a == 1"), {"a": 2}, {}),
    ("NullableRemoved", "", STRING | {"nullable": True}, STRING, None, ""),
    ("ListTypeChanged", "", array(STRING), array(STRING) | SET, ["a", "a"], ["a", "b"]),
    ("ListTypeChanged", "", array(AB), array(AB) | KEYED, [{"a": "1"}, {"a": "1", "b": "b"}], [{"a": "1"}]),
    ("Unrecognized", ".*", mapping({"type": "boolean"}) | FEW, mapping(MAYBE) | FEW, {"a": None}, {}),
    ("LimitTightened", "", NUMBER | {"maximum": -0.5}, NEGATIVE, 0, -1),
    ("Unrecognized", "", AB, AB | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, {}, {"a": ""}),
]
HARMLESS = [
    (STRING, STRING | {"description": "new", "title": "new", "example": "new"}),
    (AB, fields(a=STRING, b=STRING, c=fields(["d"], d=STRING | {"maxLength": 1}))),
    (AB | {"required": ["a", "b"]}, AB | {"required": ["b"], "minProperties": 1}),
    (AB, AB | PRESERVE),
    (AB, FREE),
    (AB, mapping(STRING)),
    (INTEGER, NUMBER),
    (STRING, EITHER),
    (INTEGER | {"format": "int32"}, INTEGER | {"format": "int64"}),
    (STRING | {"enum": ["a", "b"]}, STRING | {"enum": ["c", "b", "a"]}),
    (STRING | {"enum": ["a"]}, STRING | {"minLength": 1, "pattern": "^[a-z]$"}),
    (STRING | {"maxLength": 1, "minLength": 1, "pattern": "a"}, STRING | {"maxLength": 2, "minLength": 0}),
    (INTEGER | {"minimum": 1}, INTEGER | {"minimum": 0, "exclusiveMinimum": True}),
    (INTEGER | {"multipleOf": 4}, INTEGER | {"multipleOf": 2}),
    (STRING, STRING | {"nullable": True}),
    (array(STRING), array(STRING) | {"x-kubernetes-list-type": "atomic", "minItems": 0}),
    (ruled(INTEGER, "self > 1", message="old"), ruled(INTEGER, "self >\n  1\n", message="new")),
    (ruled(INTEGER, "self > 1"), INTEGER),
    (STRING | {"anyOf": [{"pattern": "a"}]}, STRING | {"anyOf": [{"pattern": "b"}, {"pattern": "a"}]}),
]
UNSURE = [
    (STRING, ruled(STRING, "self == oldSelf"), "a"),
    (STRING, ruled(STRING, "isURL(self)"), "https://example.test"),
    (STRING, ruled(STRING, "self.replace('', self) != ''"), "a"),
    (STRING, ruled(STRING, "[self]" + ".map(x, x + x)" * 40 + ".size() > 0"), "a"),
    (STRING, ruled(STRING, "not a rule"), "a"),
    (STRING | {"format": "duration"}, ruled(STRING | {"format": "duration"}, "self == self"), "1h"),
    (array(INTEGER), ruled(array(INTEGER), "self.all(x, self.all(y, y >= 0))"), list(range(500))),
    (array(STRING) | SET, ruled(array(STRING) | SET, "self != ['b', 'a']"), ["a", "b"]),
    (STRING, STRING | {"pattern": "(?=a)"}, "a"),
    (STRING, STRING | {"pattern": "^[a-z${}]+$"}, "${zone}"),
    (STRING, STRING | {"format": "email"}, "a@example.test"),
    (NUMBER, NUMBER | {"multipleOf": 0.1}, 0.3),
    (NUMBER, NUMBER | {"not": {"enum": [1]}}, 1.5),
    (NUMBER, NUMBER | {"maximum": 1.5, "exclusiveMaximum": True}, 1),
    (STRING, STRING | {"x-kubernetes-from-the-future": 1}, "a"),
]
# fmt: on


@pytest.mark.parametrize(("change", "path", "old", "new", "hit", "missed"), BREAKS)
def test_a_break_is_found_and_hits_only_what_it_should(tmp_path, change, path, old, new, hit, missed):
    [finding] = findings(tmp_path, old, new)

    assert (finding.change, finding.basis, finding.informational) == (change, "Schema", None)
    assert [resource.field for resource in finding.resources] == [f"spec.x{path}"]
    # A manifest does not tell whether it is applied server-side, which matters for a list that was atomic.
    live = "wasAtomic" in (finding.resources[0].context or "")
    assert (outcome(finding, hit), outcome(finding, missed, live=live)) == (Match.HIT, Match.SAFE)


@pytest.mark.parametrize(("old", "new"), HARMLESS)
def test_a_loosening_is_no_finding(tmp_path, old, new):
    assert findings(tmp_path, old, new) == []


@pytest.mark.parametrize(("old", "new", "value"), UNSURE)
def test_what_cannot_be_judged_exactly_is_never_safe(tmp_path, old, new, value):
    [finding] = findings(tmp_path, old, new)
    assert outcome(finding, value) is Match.UNSURE
    assert outcome(finding, ABSENT) is Match.SAFE


def test_a_new_type_does_not_hide_what_happens_to_null_and_the_default(tmp_path):
    found = findings(tmp_path, STRING | {"nullable": True, "default": "a"}, INTEGER)
    assert [finding.change for finding in found] == ["DefaultChanged", "NullableRemoved", "TypeChanged"]


def test_a_default_below_a_map_that_its_own_schema_now_refuses_hits_whoever_takes_it(tmp_path):
    old, new = (mapping(fields(a=INTEGER | {"default": 10} | more)) for more in ({}, {"maximum": 5}))
    default, _ = findings(tmp_path, old, new)
    assert (default.informational, outcome(default, {"key": {}})) == (None, Match.HIT)


def test_spaces_inside_a_rules_string_count(tmp_path):
    assert len(findings(tmp_path, ruled(STRING, "self != 'a b'"), ruled(STRING, "self != 'ab'"))) == 1


@pytest.mark.parametrize(("name", "in_cel"), [("b", "b"), ("b-c", "b__dash__c"), ("if", "__if__")])
def test_a_default_added_to_an_existing_field_is_a_break(tmp_path, name, in_cel):
    old, new = (fields(a=STRING, **{name: STRING | more}) for more in ({}, {"default": "b"}))
    rule = f"!(has(self.a) && has(self.{in_cel}))"

    [plain] = findings(tmp_path, old, new)
    [watched] = findings(tmp_path, ruled(old, rule), ruled(new, rule))

    assert (plain.informational, watched.informational) == (None, None)
    assert plain.id != watched.id
    assert "can roll machines" in plain.description
    assert (outcome(plain, {}, live=True), outcome(plain, {name: "c"}, live=True)) == (Match.HIT, Match.SAFE)


def test_only_an_empty_string_is_the_same_as_no_value(tmp_path):
    [text] = findings(tmp_path, STRING, STRING | {"default": ""})
    [number] = findings(tmp_path, INTEGER, INTEGER | {"default": 0})
    assert (text.informational, number.informational) == (True, None)


def test_a_default_that_is_added_keeps_the_id_that_was_released(tmp_path):
    assert [each.id for each in findings(tmp_path, STRING, STRING | {"default": "b"})] == ["c8771fe2"]


@pytest.mark.parametrize(("holder", "informational"), [({}, True), (FEW, None)])
def test_a_new_fields_default_is_informational_unless_it_can_pass_a_limit(tmp_path, holder, informational):
    [finding] = findings(
        tmp_path, fields(a=STRING) | holder, fields(["b"], a=STRING, b=STRING | {"default": "b"}) | holder
    )
    assert (finding.change, finding.informational) == ("DefaultChanged", informational)


@pytest.mark.parametrize(("old", "was_atomic"), [(array(AB), True), (array(AB) | SET, False)])
def test_a_list_that_was_atomic_must_be_applied_once_unchanged(tmp_path, old, was_atomic):
    [finding] = findings(tmp_path, old, array(AB) | KEYED)
    assert ("once unchanged" in finding.description) is was_atomic
    assert ('"wasAtomic":true' in (finding.resources[0].context or "")) is was_atomic


def test_a_live_object_that_holds_the_old_default_may_have_taken_it(tmp_path):
    [finding] = findings(tmp_path, STRING | {"default": "a"}, STRING | {"default": "b"})
    assert (outcome(finding, "a", live=True), outcome(finding, "c", live=True)) == (Match.HIT, Match.SAFE)


@pytest.mark.parametrize(("holder", "expected"), [({"default": {}}, Match.HIT), ({}, Match.SAFE)])
def test_a_default_reaches_a_manifest_through_a_defaulted_parent(tmp_path, holder, expected):
    old, new = (fields(a=INTEGER | {"default": default}) | holder for default in (1, 2))
    [finding] = findings(tmp_path, old, new)
    assert outcome(finding, None) is expected
