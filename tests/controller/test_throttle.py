from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

from releasefeed.api.limits import MIB
from releasefeed.controller.throttle import ThrottledSource
from releasefeed.sources.source import Document


def source_of(*sizes):
    documents = [Document(str(number), lambda size=size: "a" * size) for number, size in enumerate(sizes)]
    return ThrottledSource(SimpleNamespace(documents=lambda: documents))


def size_read(source):
    return sum(len(each.read()) for each in source.documents())


def read_whole(source):
    with source:
        return size_read(source)


def test_a_large_source_waits_for_another_and_smaller_ones_do_not():
    with ThreadPoolExecutor() as pool:
        with source_of(5 * MIB) as first:
            size_read(first)
            second = pool.submit(read_whole, source_of(*[MIB] * 5))
            for size in (100, 2 * MIB):
                assert pool.submit(read_whole, source_of(size)).result(10) == size
            assert not wait([second], 0.2).done
        assert second.result(10) == 5 * MIB


def test_an_ordinary_source_lets_another_go_first_and_does_not_wait_for_its_end():
    with ThreadPoolExecutor() as pool, source_of(100_000) as first:
        size_read(first)
        second = pool.submit(read_whole, source_of(100_000))
        assert not wait([second], 0.2).done
        assert second.result(10) == 100_000
