from releasefeed.controller.progress import Deadlines

A, B = ("team", "a"), ("team", "b")


def test_a_leader_vouches_only_for_the_feeds_that_it_keeps_up_with():
    now = 0
    deadlines = Deadlines(lambda: now)
    assert deadlines.progress() is None
    deadlines.add(A, "uid-a"), deadlines.add(B, "uid-b")
    deadlines.begin_term()
    deadlines.meet(A, next_in=3600)
    now = 10
    assert deadlines.progress() is None
    now = 60
    assert deadlines.progress().overdue == ["uid-b"]
    deadlines.meet(B, next_in=7200)
    assert deadlines.progress().overdue == []
    now = 3700
    assert deadlines.progress().overdue == ["uid-a"]
    deadlines.remove(A)
    deadlines.expect(B)
    assert deadlines.progress().overdue == []
    now = 3800
    deadlines.expect(B)
    assert deadlines.progress().overdue == ["uid-b"]
