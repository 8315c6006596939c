from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import ssl_exp
from ssl_exp import Labeler
from ssl_exp.errors import InputError

SAMPLE = Path(__file__).parents[1] / "docs" / "sample"
QUICK = ("ssl_method=none", "classifier=logreg")
COMMAND = ("task=label", f"dataset.path={SAMPLE}/clients.csv", "dataset.target=subscribed", *QUICK)


@pytest.fixture
def clients():
    table = pd.read_csv(SAMPLE / "clients.csv", dtype={"client_id": str}, parse_dates=["joined"])
    return table.set_axis([f"c{number}" for number in range(len(table), 0, -1)])


def answers_for(rows):
    return pd.Series(np.where(rows["call_minutes"] > 6, "yes", "no"), index=rows.index)


def test_a_frame_gives_what_its_file_gives_and_is_not_changed(clients, workdir):
    before = clients.copy()
    figures = ssl_exp.run(*COMMAND, "output=out", "budget=20").iloc[0]
    labeler = Labeler(clients, "subscribed", *QUICK)
    rows, labels = labeler.query(20), labeler.labels()
    pd.testing.assert_frame_equal(rows, clients.iloc[pd.read_csv("out/to_label.csv")["row"] - 1])
    written = pd.read_csv("out/labeled.csv").set_axis(clients.index)
    pd.testing.assert_frame_equal(labels, written[labels.columns], check_dtype=False)
    assert labeler.estimate().to_dict() == figures[labeler.estimate().index].to_dict()
    inferred = labels["label_source"] == "inferred"
    predicted = labeler.predict(clients[inferred].drop(columns="subscribed"))
    pd.testing.assert_frame_equal(predicted, labels[inferred].iloc[:, :2], atol=2e-4)
    pd.testing.assert_frame_equal(clients, before)


def test_a_labeler_and_the_command_take_turns_in_one_folder(clients, workdir):
    labeler = Labeler(clients, "subscribed", *QUICK)
    labeler.teach(answers_for(labeler.query(20))[:10]).save("out")
    batch = pd.read_csv("out/to_label.csv", dtype=str)
    batch.assign(subscribed="no").to_csv("out/to_label.csv", index=False)
    result = ssl_exp.run(*COMMAND, "output=out", "budget=5").iloc[0]
    assert (result["n_labeled"], result["n_queried"]) == (120, 16)

    opened = Labeler.open("out", clients)
    assert opened.estimate()["expected_f1"] == result["expected_f1"]
    assert list(opened.history()["n_labeled"]) == [110, 120]
    asked = clients.iloc[pd.read_csv("out/to_label.csv")["row"] - 1]
    assert opened.teach(answers_for(asked)).estimate()["n_validated"] == 105


def test_a_folders_settings_run_no_code(clients, workdir):
    Labeler(clients, "subscribed", *QUICK).save("out")
    stored = Path("out/progress.json")
    stored.write_text(stored.read_text().replace("=logreg", "._target_=builtins.print"))
    with pytest.raises(InputError, match="name code"):
        Labeler.open("out", clients)


@pytest.mark.parametrize("values", [(0.0, 1.0), (False, True), (7, 3)])
def test_labels_come_back_as_the_table_has_them_on_an_index_with_repeats(clients, values):
    spelling = dict(zip(("no", "yes"), values, strict=True))
    table = clients.assign(subscribed=clients["subscribed"].map(spelling)).set_axis([0, 1] * 300)
    labeler = Labeler(table, "subscribed", *QUICK)
    answers = answers_for(labeler.query(10)).map(spelling)
    labels = labeler.teach(answers).labels()
    assert labeler.classes_ == list(values) and set(labels["predicted_label"]) == set(values)
    assert (labels["label_source"] == "given").sum() == 110 and labels.index.equals(table.index)
    with pytest.raises(InputError, match="Several rows have the index"):
        labeler.teach({1 - answers.index[0]: values[0]})


@pytest.mark.parametrize("start", ["nothing", "positives"])
def test_it_starts_from_nothing_or_from_positives_alone(clients, start):
    kept = (clients["subscribed"] == "yes") & (start == "positives")
    labeler = Labeler(clients.assign(subscribed=clients["subscribed"].where(kept)), "subscribed")
    assert set(labeler.labels()["label_source"][~kept]) == {"abstained"}
    assert "Nothing is inferred yet" in labeler.summary()
    labeler.teach(answers_for(labeler.query(40)))
    assert labeler.classes_ == ["no", "yes"]
    if start == "nothing":
        assert "expected_f1" not in labeler.estimate() and "12 more rows" in labeler.summary()
        inferred = labeler.labels().query("label_source == 'inferred'")
        assert len(inferred) == 560 and inferred["confidence"].isna().all()
        assert labeler.predict(clients)["confidence"].isna().all()
    labeler.teach(answers_for(labeler.query(60)))
    assert labeler.classes_ == ["no", "yes"] and labeler.estimate()["expected_f1"] > 0.7


def test_a_flipped_label_is_a_suspect_and_its_correction_outranks_the_table(clients, workdir):
    known = clients[clients["subscribed"] == "yes"]
    flipped = known["call_minutes"].idxmax()
    clients.loc[flipped, "subscribed"] = "no"
    labeler = Labeler(clients, "subscribed", *QUICK)
    assert list(labeler.suspects().loc[flipped][:2]) == ["no", "yes"]
    assert flipped in labeler.suspects().index[:3]
    labeler.save("out")
    review = pd.read_csv("out/to_review.csv", dtype=str)
    review.loc[review["client_id"] == clients.loc[flipped, "client_id"], "subscribed"] = "yes"
    review.to_csv("out/to_review.csv", index=False)
    for _ in range(2):
        opened = Labeler.open("out", clients)
        assert list(opened.labels().loc[flipped][:3]) == ["yes", 1, "given"]
        assert flipped not in opened.suspects().index
        opened.save("out")


def test_the_columns_that_matter_and_the_nearest_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 3)), columns=["noise", "cause", "more"])
    table["y"] = pd.Series(np.where(table["cause"] + table["more"] / 3 > 0, "a", "b"))[:100]
    labeler = Labeler(table, "y", *QUICK, encoder="plain")
    assert list(labeler.important_columns().index) == ["cause", "more", "noise"]
    distances = np.linalg.norm(table.iloc[:100, :3] - table.iloc[200, :3].astype(float), axis=1)
    assert list(labeler.nearest_labeled(200).index) == list(np.argsort(distances)[:3])
    assert labeler.shares()["value"].sum() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"c1": "yess"}, "Did you mean 'yes'"),
        ({"d": "no"}, "no row with the index 'd'"),
        ([], "Series"),
    ],
)
def test_a_bad_answer_is_named(clients, answers, message):
    with pytest.raises(InputError, match=message):
        Labeler(clients, "subscribed").teach(answers)


@pytest.fixture
def population():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(2000, 3)), columns=["a", "b", "c"])
    return table, pd.Series(np.where(table["a"] + rng.normal(0, 0.6, 2000) > 1, "yes", "no"))


def assert_holds(labeler, truth):
    figures, labels = labeler.estimate(), labeler.labels().query("label_source == 'inferred'")
    f1 = f1_score(truth[labels.index], labels["predicted_label"], pos_label="yes")
    assert figures["expected_f1_low"] <= f1 <= figures["expected_f1_high"]
    assert (
        figures["expected_share_low"] <= (truth == "yes").mean() <= figures["expected_share_high"]
    )
    sure = labels[labels["confidence"] >= 0.9]
    assert (sure["predicted_label"] == truth[sure.index]).sum() >= 0.87 * len(sure)
    return labels


def test_labels_sought_for_a_rare_class_mislead_neither_the_figures_nor_the_threshold(population):
    table, truth = population
    known = truth.groupby(truth).cumcount() < np.where(truth == "yes", 100, 20)
    labeler = Labeler(table.assign(y=truth.where(known)), "y", precision=0.95)
    labels = assert_holds(labeler, truth)
    assert labeler.classes_ == ["no", "yes"] and (labels["predicted_label"] == "yes").mean() < 0.3
    accepted = labels[labels["accepted"]]
    assert (
        len(accepted) > 700 and (accepted["predicted_label"] == truth[accepted.index]).mean() > 0.95
    )


@pytest.mark.parametrize("column", ["b", "a"])
def test_a_sorted_tables_estimates_wait_for_an_audit_which_leaves_the_model_alone(
    population, column
):
    table, truth = population
    known = table[column].rank() <= 200
    known[(truth == "yes").idxmax()] = True
    known[(truth == "yes")[::-1].idxmax()] = True
    labeler = Labeler(table.assign(y=truth.where(known)), "y", "query=audit", positive="yes")
    assert "expected_f1" not in labeler.estimate() and f"most in {column!r}" in labeler.summary()
    before = labeler.labels()
    assert before["confidence"][~known].isna().all()
    labeler.teach(truth[labeler.query(100).index])
    labels = assert_holds(labeler, truth)
    assert labeler.estimate()["n_validated"] == 100
    if "thresholds were corrected" not in labeler.summary():
        assert labels["predicted_label"].equals(before["predicted_label"][labels.index])


def test_copies_do_not_flatter_the_estimate(population):
    table, truth = (part.iloc[np.arange(2000) // 5].reset_index(drop=True) for part in population)
    labeler = Labeler(table.assign(y=truth[:400]), "y", "ssl_method=none", "classifier=tree")
    assert_holds(labeler, truth)
    assert labeler.estimate()["expected_f1"] < 0.9


def test_one_label_of_a_third_class_brings_no_score_and_no_verdict(population):
    table, truth = population
    labeler = Labeler(table.assign(y=truth[:150].mask(truth.index[:150] == 0, "maybe")), "y")
    assert "expected_f1" not in labeler.estimate() and "hinges on 'maybe'" in labeler.summary()


def test_with_hardly_a_row_left_the_score_is_that_of_new_rows(population):
    table, truth = population
    labeler = Labeler(table[:300].assign(y=truth[:297]), "y", *QUICK)
    assert "on new rows" in labeler.summary() and 0.5 < labeler.estimate()["expected_f1"] < 0.9
    assert labeler.estimate()["expected_share"] == pytest.approx(
        np.mean(truth[:300] == "yes"), abs=0.01
    )
