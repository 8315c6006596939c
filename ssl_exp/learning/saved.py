"""What saved models call the classes of this part. tracking/saved_names.py has the rules."""

from ssl_exp.learning.calibration import Pool
from ssl_exp.learning.predictor import Predictor

NAMES = {"Pool": Pool, "Predictor": Predictor}
