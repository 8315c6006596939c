import errno
import os

import pytest

from ssl_exp.errors import InputError
from ssl_exp.io.output import writing_to


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_the_advice_fits_the_cause(tmp_path, code):
    with pytest.raises(InputError, match=os.strerror(code)) as error, writing_to(tmp_path):
        raise OSError(code, os.strerror(code))
    assert ("spreadsheet" in str(error.value)) == (code == errno.EACCES)
    assert ("disk is full" in str(error.value)) == (code == errno.ENOSPC)
