import hydra
import pytest
from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf

from ssl_exp.config.hydra_session import CONFIG_DIR
from ssl_exp.config.recipe import read_recipe
from ssl_exp.config.request import Request
from ssl_exp.errors import InputError
from ssl_exp.sweep.checks import COMPONENTS, check_component


def jobs(text, config_dir=None):
    return Request(tuple(text.split()), multirun=True, config_dir=config_dir).jobs


def assert_equal_to_hydras(found, *extra):
    with hydra.initialize_config_dir(str(CONFIG_DIR), version_base="1.3"):
        for job in found:
            expected = hydra.compose("config", [*job.overrides, *extra])
            assert job.config == OmegaConf.to_container(expected, resolve=True), job.overrides


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("dataset=digits,bank outlier=none,dbscan fraction=0.05,0.85", 8),
        ("tune=none,dbscan,all classifier=svm,logreg classifier.C=3", 6),
        ("ssl_method=glob(ctl_v*) seed=range(2) +note=${seed}", 4),
        ("classifier.search={C:{low:1}} ~classifier.tol ++classifier.dual=true,false", 2),
        (
            "dataset=bank dataset.drop=[age],[age,loan] tracking.experiment=${dataset.split}",
            2,
        ),
        ("task=label dataset.path='a,b.csv','\\${c}.csv' dataset.target=y", 2),
    ],
)
def test_the_configs_equal_hydras_own(text, count):
    found = jobs(text)
    assert len({repr(job.config) for job in found}) == len(found) == count
    assert_equal_to_hydras(found)


def test_the_thesis_overlay_is_the_published_grid_and_keys_narrow_or_widen_it():
    grid = jobs("experiment=thesis")
    assert len({repr(read_recipe(job.config)) for job in grid}) == 5720
    assert_equal_to_hydras(grid[::499])
    narrowed = jobs(
        "experiment=thesis query=none budget=1 fraction=0.85 classifier=forest seed=0,1"
    )
    assert len(narrowed) == 2 * 11 * 2
    assert len(Request(("experiment=thesis",)).jobs) == 1


def test_a_users_option_may_write_other_keys(tmp_path):
    (tmp_path / "classifier").mkdir()
    (tmp_path / "classifier/mine.yaml").write_text(
        "# @package _global_\nclassifier: {_target_: sklearn.naive_bayes.GaussianNB}\nseed: 7\n"
    )
    found = jobs("classifier=svm,mine ssl_method=none,labelprop", str(tmp_path))
    assert [job.config["seed"] for job in found] == [0, 0, 7, 7]
    assert_equal_to_hydras(found, f"hydra.searchpath=[file://{tmp_path}]")


def test_a_sub_key_applies_to_the_options_that_have_it():
    found = jobs("ssl_method=l2tsvm,labelprop ssl_method.k=3")
    assert [job.config["ssl_method"].get("k") for job in found] == [None, 3]
    with pytest.raises(InputError, match=r"no setting 'ssl_method\.k'"):
        jobs("ssl_method=l2tsvm,none ssl_method.k=3")


def test_a_range_gives_the_numbers_that_a_person_would_type():
    assert [job.config["fraction"] for job in jobs("fraction=range(0.1,0.45,0.1)")] == [
        0.1,
        0.2,
        0.3,
        0.4,
    ]


@pytest.mark.parametrize(
    "name", ["données d'été (1).csv", "a b.csv", 'say "hi".csv', "C:\\data\\x.csv"]
)
def test_plain_text_needs_no_inner_quotes(name):
    assert Request(("dataset=file", f"dataset.path={name}")).single()["dataset"]["path"] == name


def test_every_option_can_be_built():
    for group in COMPONENTS:
        given = "dataset.path=x dataset.target=y" if group == "dataset" else ""
        found = jobs(f"{group}=glob(*) {given}")
        assert len(found) == len(list((CONFIG_DIR / group).glob("*.yaml")))
        for job in found:
            check_component(group, getattr(read_recipe(job.config), group))


def test_a_callers_own_hydra_is_left_as_it_was(tmp_path):
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        theirs = GlobalHydra.instance().hydra
        jobs("seed=1")
        assert GlobalHydra.instance().hydra is theirs
