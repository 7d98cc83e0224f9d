"""The move to a new API version: one finding, with the new path of each field where the schemas show it."""

import pytest

from tests.schemas.builders import GROUP, compared, crd, fields, version

STRING, INTEGER = {"type": "string"}, {"type": "integer"}
PAIR = fields(a=STRING, b=STRING)


def array(items):
    return {"type": "array", "items": items}


def described(name):
    return STRING | {"description": f"{name} is the share of machines that may be down at once."}


def moved(folder, old, new):
    comparison = compared(folder, crd(version(old)), crd(version(old), version(new, "v2", storage=False)))
    [move] = comparison.findings
    return {
        each.name.removeprefix("spec."): each.to and each.to.removeprefix("spec.")
        for each in move.subjects
        if each.type == "Field"
    }


# fmt: off
MOVES = [
    (fields(a=STRING), fields(a=STRING, b=STRING), {}),
    (fields(old=PAIR), fields(other=STRING), {"old": None}),
    (fields(size=STRING), fields(size=INTEGER), {"size": "size"}),
    (fields(wait=STRING), fields(drain=fields(waitSeconds=INTEGER)), {"wait": "drain.waitSeconds"}),
    (fields(paintAfter=STRING), fields(paint=fields(after=STRING)), {"paintAfter": "paint.after"}),
    (fields(plan=STRING), fields(planRef=fields(name=STRING)), {"plan": "planRef.name"}),
    (fields(down=described("down")), fields(budget=described("budget")), {"down": "budget"}),
    (fields(namePolicy=PAIR), fields(name=fields(a=STRING)), {"namePolicy": "name", "namePolicy.b": None}),
    (fields(box=fields(lid=PAIR, c=STRING)), fields(lid=PAIR), {"box.lid": "lid", "box.c": None}),
    (fields(all=array(fields(ttl=STRING))), fields(all=array(fields(ttlSeconds=INTEGER))),
     {"all[*].ttl": "all[*].ttlSeconds"}),
    # Two candidates, one outside the list item, and a like name with nothing else in common.
    (fields(size=STRING), fields(disk=fields(size=STRING), pool=fields(size=STRING)), {"size": None}),
    (fields(all=array(fields(x=PAIR))), fields(all=array(fields()), x=PAIR), {"all[*].x": None}),
    (fields(zone=STRING), fields(zoneCount=INTEGER), {"zone": None}),
]
# fmt: on


@pytest.mark.parametrize(("old", "new", "paths"), MOVES)
def test_new_paths(tmp_path, old, new, paths):
    assert moved(tmp_path, old, new) == paths


def test_all_kinds_are_one_finding_that_leads_to_the_preferred_version(tmp_path):
    added = [version(name=name, storage=False) for name in ("v2alpha1", "v2beta2", "v2beta1")]
    old = [crd(kind=kind) for kind in ("Gadget", "Widget")]
    new = [crd(version(), *added, kind=kind) for kind in ("Gadget", "Widget", "Novelty")]

    [move] = compared(tmp_path, old, new).findings

    assert (move.change, move.title) == ("VersionAdded", "API version v2beta2 is added to Gadget and Widget")
    assert [(each.kind, each.name, each.to) for each in move.subjects] == [
        (kind, f"{GROUP}/v1", f"{GROUP}/v2beta2") for kind in ("Gadget", "Widget")
    ]


def test_a_version_that_is_not_served_is_no_move(tmp_path):
    new = crd(version(), version(name="v2", storage=False, served=False))
    assert compared(tmp_path, crd(), new).findings == []


def test_too_many_paths_cut_the_move_and_leave_the_comparison_whole(tmp_path):
    old = version(fields(**{f"f{n}": STRING for n in range(3000)}))
    comparison = compared(tmp_path, crd(old), crd(old, version(fields(), "v2", storage=False)))
    assert (comparison.migrations[0].truncated, comparison.truncated) == (True, None)


def test_what_the_status_loses_is_listed_and_is_no_part_of_the_id(tmp_path):
    def move(status):
        old = version(schema={"openAPIV3Schema": fields(status=PAIR)})
        new = version(name="v2", storage=False, schema={"openAPIV3Schema": fields(status=status)})
        return compared(tmp_path, crd(old), crd(old, new)).migrations[0]

    assert [(each.name, each.to) for each in move(fields(a=STRING)).subjects[1:]] == [("status.b", None)]
    assert move(fields(a=STRING)).id == move(PAIR).id
