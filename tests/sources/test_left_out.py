"""What a source leaves out is unchecked where it may belong to the plan, and nowhere else."""

import pytest

from releasefeed.api.left_out import LeftOut, unchecked_left_out
from releasefeed.api.versions import version_of


@pytest.mark.parametrize(
    ("fields", "target", "seeks_newest", "belongs"),
    [
        ({}, "v1.2.0", False, True),
        ({}, "v1.0.0", True, False),
        ({"may_be_release": True}, "v1.0.0", True, True),
        ({"lowest": "v1.0.0", "highest": "v1.0.0"}, "v1.2.0", True, False),
        ({"lowest": "v1.2.0", "highest": "v1.2.0"}, "v1.2.0", False, True),
        ({"lowest": "v1.3.0", "highest": "v1.3.0"}, "v1.2.0", True, False),
        ({"lowest": "v1.3.0", "highest": "v1.3.0", "may_be_release": True}, "v1.2.0", True, True),
        ({"lowest": "v1.3.0", "highest": "v1.3.0", "may_be_release": True}, "v1.2.0", False, False),
        ({"lowest": "v1.1.0", "highest": "v1.3.0", "read_into": "v1.3.0"}, "v1.2.0", False, True),
        ({"lowest": "v1.1.0", "highest": "v1.3.0", "read_into": "v1.3.0"}, "v1.3.0", False, False),
    ],
)
def test_what_may_belong_to_a_plan(fields, target, seeks_newest, belongs):
    left_out = [LeftOut(id="a1", message="x", **fields)]
    found = unchecked_left_out(left_out, version_of("v1.0.0"), version_of(target), seeks_newest=seeks_newest)
    assert len(found) == belongs
