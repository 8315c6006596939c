"""What saved models call the classes of this part. tracking/saved_names.py has the rules."""

from collections.abc import Callable
from typing import Any

from ssl_exp.encoding.custom import CustomEncoder
from ssl_exp.encoding.sparse import SparseEncoder
from ssl_exp.encoding.table import TableEncoder
from ssl_exp.encoding.unit_range import UnitRangeEncoder


def _with_new_parameters(kind: type) -> Callable[[dict[str, Any]], Any]:
    """Parameters that came later take their defaults; the fitted state means what it meant."""

    def upgrade(old: dict[str, Any]) -> Any:
        encoder = kind(old["readings"]) if "readings" in old else kind()
        vars(encoder).update(old)
        return encoder

    return upgrade


NAMES = {
    "SparseEncoder": _with_new_parameters(SparseEncoder),
    "TableEncoder": _with_new_parameters(TableEncoder),
    "UnitRangeEncoder": _with_new_parameters(UnitRangeEncoder),
    "SparseEncoder2": SparseEncoder,
    "TableEncoder2": TableEncoder,
    "UnitRangeEncoder2": UnitRangeEncoder,
    "CustomEncoder": CustomEncoder,
}
