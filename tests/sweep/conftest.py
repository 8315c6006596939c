import pytest

USERS_MODULE = '''
import os
import signal
import time
from pathlib import Path

from sklearn.naive_bayes import GaussianNB


class Moody(GaussianNB):
    """Misbehaves while a file of the right name lies in the working folder."""

    def __init__(self, random_state=None):
        super().__init__()
        self.random_state = random_state

    def fit(self, X, y):
        def asked(what):
            return Path(f"{what}-{self.random_state}").exists()

        with open("fits", "a") as log:
            print(os.getpid(), file=log)
        if asked("fail"):
            raise RuntimeError("[bold]not today")
        if asked("die-once"):
            Path(f"die-once-{self.random_state}").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        if asked("die"):
            os.kill(os.getpid(), signal.SIGKILL)
        if asked("hang"):
            Path("hanging").touch()
            time.sleep(600)
        return super().fit(X, y)
'''


@pytest.fixture
def moody(workdir):
    """The arguments that choose a user's own classifier, in the user's own config folder."""
    (workdir / "moody.py").write_text(USERS_MODULE)
    (workdir / "mine/classifier").mkdir(parents=True)
    (workdir / "mine/classifier/moody.yaml").write_text("_target_: moody.Moody\n")
    return ["--config-dir", "mine", "-m", "classifier=moody", "ssl_method=none"]
