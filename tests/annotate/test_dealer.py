import numpy as np
import pytest
from scipy.stats import chisquare

from ssl_exp.annotate.dealer import Dealer, Offer
from ssl_exp.labeling.table_rows import Question


def batch(dealer, generator, count=10):
    """As the loop makes it, with a strategy that wants the lowest rows."""
    rows = np.flatnonzero(dealer.open_rows)
    drawn = generator.permutation(rows)[: count // 5].tolist()
    picked = [row for row in rows.tolist() if row not in drawn][: count - len(drawn)]
    questions = [Question(row, "strategy") for row in picked]
    return list(map(Offer, questions + [Question(row, "random", 1.0) for row in drawn]))


def test_without_a_batch_each_open_row_is_drawn_once():
    dealer = Dealer(np.arange(50) % 2 == 0, 0.2, seed=0, turn=0)
    offers = list(iter(dealer.deal, None))
    assert sorted(offer.row for offer in offers) == list(range(0, 50, 2))
    assert {offer.question[1:] for offer in offers} == {("random", 1.0)}


@pytest.mark.parametrize("rows_per_refit", [1, 2, 7])
def test_every_fifth_row_is_drawn_however_often_the_batch_is_replaced(rows_per_refit):
    dealer, generator, drawn = Dealer(np.ones(500, bool), 0.2, 0, 0), np.random.default_rng(0), []
    for turn in range(100):
        if turn % rows_per_refit == 0:
            dealer.replace_batch(batch(dealer, generator))
        drawn.append(dealer.deal().question.chance > 0)
    assert np.flatnonzero(drawn).tolist() == list(range(2, 100, 5))


def test_a_drawn_row_is_any_open_row_alike_although_batches_arrive_late():
    counts, generator = np.zeros(20), np.random.default_rng(0)
    for seed in range(3000):
        dealer = Dealer(np.ones(22, bool), 0.2, seed, 0)
        dealer.replace_batch(Offer(Question(row, "strategy")) for row in (0, 1))
        late = batch(dealer, generator)
        assert [dealer.deal().row, dealer.deal().row] == [0, 1]
        dealer.replace_batch(late)
        counts[dealer.deal().row - 2] += 1
    assert chisquare(counts).pvalue > 0.01


def test_an_audit_keeps_its_chances():
    dealer = Dealer(np.ones(9, bool), 0, 0, 0)
    questions = [Question(4, "audit", 2.5), Question(1, "audit", 0.3)]
    dealer.replace_batch(map(Offer, questions))
    assert [dealer.deal().question, dealer.deal().question] == questions
