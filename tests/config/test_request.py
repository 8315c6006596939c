import random
import re
from contextlib import suppress

import hydra
import pytest
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import OmegaConf

from ssl_exp.config.composer import CONFIG_DIR
from ssl_exp.config.recipe import read_recipe
from ssl_exp.config.request import Request
from ssl_exp.errors import InputError
from ssl_exp.sweep.checks import COMPONENTS, check_component


def jobs(text, config_dir=None):
    return Request(tuple(text.split()), multirun=True, config_dir=config_dir).jobs


def hydras_config(overrides):
    """Hydra alone takes a plain number for these two groups only under `value`."""
    texts = [re.sub(r"^(\+*(?:fraction|budget))=(?=\d)", r"\1.value=", text) for text in overrides]
    with hydra.initialize_config_dir(str(CONFIG_DIR), version_base="1.3"):
        config = hydra.compose("config", texts)
    for group in ("fraction", "budget"):
        config[group] = config[group].value
    return OmegaConf.to_container(config, resolve=True)


def assert_equal_to_hydras(found, *extra):
    for job in found:
        assert job.config == hydras_config([*job.overrides, *extra]), job.overrides


OVERRIDES = """
    classifier=svm,tree classifier=logreg classifier=tree ssl_method=none,labelprop
    ssl_method=labelprop ssl_method=glob(label*) outlier=none,dbscan tune=dbscan tune=none,dbscan
    dataset=bank,digits experiment=auto ~outlier task=predict query=random,diverse seed=3
    seed=range(2) seed=choice(4,5) ++seed=7 +seed=8 ~seed ~seed=5 +labels=20 ~labels
    labels=sort(30,10) fraction=0.3 fraction=0.05,0.5 ++fraction=0.2 budget=int(5.0) labels=${seed}
    classifier.class_weight=null classifier.class_weight={0:1,1:5} ++classifier.C=2,3
    +classifier.C=4 ++classifier.C=${seed} ~classifier.search +classifier={class_weight:null}
    ++classifier.search={C:{low:0.5}} ++classifier.search=[1] ++classifier.search.C.low=0.1
    ++ssl_method.k=3 +hints.labelprop.k=4,5 +seed.x=1 tune.searches=[c],[birch] tune.searches.0=c
    +tune.searches.3=c tune.searches={a:1} tracking.experiment=s${seed} tracking={experiment:a}
    output='a,b' output=a,b seed@x=1
"""


@pytest.mark.parametrize("seed", range(20))
def test_generated_overrides_give_hydras_own_configs_or_are_refused(seed):
    generator = random.Random(seed)
    while True:
        texts = generator.choices(OVERRIDES.split(), k=generator.randint(2, 5))
        with suppress(InputError):
            found = Request(tuple(texts), multirun=True).jobs
            break
    with hydra.initialize_config_dir(str(CONFIG_DIR), version_base="1.3"):
        parser = OverridesParser.create(GlobalHydra.instance().config_loader())
        (theirs,) = BasicSweeper.split_arguments(parser.parse_overrides(texts), None)
    assert len(found) == len(theirs), texts
    position = generator.randrange(len(found))
    # In a sweep, a sub-key applies only to the options that have it. Hydra would stop.
    applied = {text.partition("=")[0] for text in found[position].overrides}
    fitting = [text for text in theirs[position] if text.partition("=")[0] in applied]
    assert found[position].config == hydras_config(fitting), texts


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("dataset=digits,bank outlier=none,dbscan fraction=0.05,0.85", 8),
        ("tune=none,dbscan,all classifier=svm,logreg classifier.C=3", 6),
        ("ssl_method=glob(ctl_v*) +n=range(2) seed=${n}", 4),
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
    assert_equal_to_hydras(grid[::1499])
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


def test_an_overlay_reaches_every_swept_option_of_a_group_that_it_writes_to():
    held = "fraction=0.4 outlier=none query=none budget=1 ssl_method=none classifier=svm"
    found = jobs(f"experiment=thesis dataset=bank,digits {held}")
    assert [job.config["dataset"]["grouped"] for job in found] == [False, False]
    assert_equal_to_hydras(found)
