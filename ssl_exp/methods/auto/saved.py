"""What saved models call the classes of this part. tracking/saved_names.py has the rules."""

from ssl_exp.methods.auto import classifier, committee, kernel, model, scaling, student, supervised
from ssl_exp.methods.auto.words import WordBayes, WordLogistic

NAMES = {
    "AutoClassifier": classifier.AutoClassifier,
    "Committee": committee.Committee,
    "KernelLogistic": kernel.KernelLogistic,
    "Logistic": kernel.Logistic,
    "Model": model.Model,
    "Nearest": student.Nearest,
    "Scaling": scaling.Scaling,
    "Student": student.Student,
    "Supervised": supervised.Supervised,
    "WordBayes": WordBayes,
    "WordLogistic": WordLogistic,
}
