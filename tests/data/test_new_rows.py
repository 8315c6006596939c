import pandas as pd
import pytest

from ssl_exp.data.file import load_file
from ssl_exp.data.new_rows import read_new_rows
from ssl_exp.encoding.unit_range import UnitRangeEncoder
from ssl_exp.io.sheet import Form, read_sheet

WORDS = [
    "where is my new card",
    "it has not come and I need it by the end of this week",
    "top up failed",
]


@pytest.mark.parametrize("mark", ["", ", please", "; thanks"])
@pytest.mark.parametrize("header", [True, False])
def test_a_file_of_free_text_alone_is_one_column(tmp_path, header, mark):
    pd.DataFrame({"the text": WORDS, "y": list("aba")}).to_csv(
        tmp_path / "t", index=False, header=header
    )
    table = load_file(tmp_path / "t", -1, text=0, header=header)
    texts = [WORDS[0] + mark, *WORDS[1:], "the text is wrong"]
    pd.DataFrame({"the text": texts}).to_csv(tmp_path / "new", index=False, header=header)
    _, features, _ = read_new_rows(table.encoder.fit(table.features), tmp_path / "new", Form())
    assert list(features.iloc[:, 0]) == [text.lower() for text in texts]


def test_short_phrases_of_one_length_are_not_split_at_spaces(tmp_path):
    (tmp_path / "new").write_text("good phone\nbad screen\nvery slow\n")
    assert read_sheet(tmp_path / "new", Form(), expect_header=False).cells.shape == (3, 1)
    (tmp_path / "new").write_text("good 1\nbad 2\nslow 3\n")
    assert read_sheet(tmp_path / "new", Form(), expect_header=False).cells.shape == (3, 2)


def test_a_named_data_sets_model_reads_numbers_as_any_other_does(tmp_path):
    encoder = UnitRangeEncoder().fit(pd.DataFrame({"rate": [1.0, 5.0], "loan": ["no", "yes"]}))
    (tmp_path / "new").write_text("loan;rate\nno;4,9\nyes;1,250\nno;high\n")
    _, features, notes = read_new_rows(encoder, tmp_path / "new", Form())
    assert list(features["rate"][:2]) == [4.9, 1.25]
    assert list(features["loan"]) == ["no", "yes", "no"]
    assert "'high' in row 4" in notes[-1]
