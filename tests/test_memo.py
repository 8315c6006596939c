import numpy as np
import pytest
from scipy import sparse

from ssl_exp.memo import Memory, fingerprint, shared


def test_fingerprints_differ_with_content_shape_type_and_nesting():
    zeros = np.zeros(4)
    values = [zeros, zeros + 1, zeros.reshape(2, 2), zeros.astype(int), sparse.csr_array([zeros])]
    values += [1, 1.0, "1", None, True, [[1], 2], [[1, 2]], {"a": 1}, {"a": 2}, [("a", 1)]]
    assert len({fingerprint(value) for value in values}) == len(values)


def test_fingerprints_ignore_memory_layout_and_key_order():
    X = np.arange(6.0).reshape(2, 3)
    assert fingerprint(X, {"a": 1, "b": 2}) == fingerprint(np.asfortranarray(X), {"b": 2, "a": 1})


def test_an_object_without_a_key_is_refused():
    with pytest.raises(TypeError, match="object"):
        fingerprint(object())


def counting():
    calls = []

    @shared
    def filled(value):
        calls.append(value)
        return np.full(1000, value)

    return filled, calls


def test_a_call_is_remembered_only_while_a_memory_is_in_use():
    filled, calls = counting()
    with Memory().in_use():
        assert filled(1) is filled(1)
    filled(1)
    assert calls == [1, 1]


def test_the_least_recently_used_result_makes_room():
    filled, calls = counting()
    with Memory(max_bytes=20_000).in_use():
        for value in (1, 2, 1, 3, 1, 2):
            filled(value)
    assert calls == [1, 2, 3, 2]


def test_remembered_work_is_charged_once_to_each_user():
    inner, _ = counting()
    outer = shared(lambda: (inner(1), inner(1)))
    memory = Memory()
    with memory.in_use() as first:
        outer()
    with memory.in_use() as second:
        outer(), inner(1)
    assert len(first.costs) == 2
    assert second.costs == first.costs
