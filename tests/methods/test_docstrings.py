import doctest

import pytest

from ssl_exp.methods import all_estimators
from ssl_exp.methods.splitter import LabeledKFold

WITH_EXAMPLES = [found for found in all_estimators().values() if ">>>" in (found.__doc__ or "")]


@pytest.mark.parametrize("public", [*WITH_EXAMPLES, LabeledKFold])
def test_the_docstrings_example_is_true(public):
    (example,) = doctest.DocTestFinder(recurse=False).find(public, globs={public.__name__: public})
    assert not doctest.DocTestRunner().run(example).failed
