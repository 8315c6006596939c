"""What saved models call the classes of this part. tracking/saved_names.py has the rules."""

from ssl_exp.encoding.sparse import SparseEncoder
from ssl_exp.encoding.table import TableEncoder
from ssl_exp.encoding.unit_range import UnitRangeEncoder

NAMES = {
    "SparseEncoder": SparseEncoder,
    "TableEncoder": TableEncoder,
    "UnitRangeEncoder": UnitRangeEncoder,
}
