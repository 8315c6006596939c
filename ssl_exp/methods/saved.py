"""What saved models call the classes of this part. tracking/saved_names.py has the rules."""

from ssl_exp.methods import all_estimators
from ssl_exp.methods.generative.gaussian import Gaussians
from ssl_exp.methods.generative.multinomial import Multinomials

NAMES = {**all_estimators(), "Gaussians": Gaussians, "Multinomials": Multinomials}
