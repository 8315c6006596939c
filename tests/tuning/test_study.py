import optuna
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

from ssl_exp.errors import InputError
from ssl_exp.tuning.study import Problem, Studies, Trial

SPACE = {"a.x": {"low": -5.0, "high": 5.0}, "a.kind": {"choices": ["p", "q"]}}


def search(studies, tried, stop_after=None, seed=0, space=SPACE):
    def evaluate(params):
        if len(tried) == stop_after:
            raise KeyboardInterrupt
        tried.append(params)
        return Trial(params, None if params["a.x"] < -4 else -((params["a.x"] - 2) ** 2))

    return studies.search(Problem("c", "height", "inputs", space, {"a.x": 0.0}, seed), evaluate, 25)


def test_a_search_is_seeded_starts_from_the_settings_and_finds_the_top():
    found = search(Studies(), [])
    assert found.trials[0].params["a.x"] == 0
    assert found.best.params["a.x"] == pytest.approx(2, abs=0.3)
    assert found == search(Studies(), [])
    assert found.trials != search(Studies(), [], seed=1).trials


def test_an_interrupted_search_resumes_to_the_same_trials(tmp_path):
    studies, later = Studies(str(tmp_path)), []
    with pytest.raises(KeyboardInterrupt):
        search(studies, [], stop_after=14)
    (journal,) = tmp_path.glob("*.log")
    journal.write_bytes(journal.read_bytes() + b'{"op_code": 4, "cut sh')
    resumed = search(studies, later)
    assert len(later) == 11
    assert resumed == search(Studies(), [])
    stored = optuna.load_study(
        study_name=None, storage=JournalStorage(JournalFileBackend(str(journal)))
    )
    assert (len(stored.trials), stored.best_params) == (25, resumed.best.params)


def test_changed_code_gets_no_old_trials(tmp_path):
    search(Studies(str(tmp_path), "old"), [])
    search(Studies(str(tmp_path), "new"), tried := [])
    assert len(tried) == 25


def test_a_search_from_elsewhere_is_kept_once_and_opens_in_the_dashboard(tmp_path, serve):
    import json
    from urllib.request import ProxyHandler, build_opener

    found = search(Studies(), [])
    for _ in range(2):
        Studies(str(tmp_path)).keep(found)
    journal = str(tmp_path / f"{found.name}.log")
    (tmp_path / "dashboard.py").write_text("from optuna_dashboard._cli import main; main()")
    port = serve("dashboard", journal, "--host", "127.0.0.1", "--port", "{port}", cwd=tmp_path)
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/api/studies/0") as response:
        assert len(json.load(response)["trials"]) == 25


def test_a_malformed_range_is_named():
    with pytest.raises(InputError, match=r"range of a\.x"):
        search(Studies(), [], space={"a.x": {"low": 0.0, "high": 1.0, "log": True}})
