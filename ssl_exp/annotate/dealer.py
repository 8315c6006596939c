"""Which row a person gets next, without waiting for the model."""

from collections import deque
from collections.abc import Iterable
from math import floor
from typing import NamedTuple

import numpy as np

from ssl_exp.arrays import Mask
from ssl_exp.labeling.row_keys import RANDOM
from ssl_exp.labeling.table_rows import Question
from ssl_exp.seeds import stage_seed


class Offer(NamedTuple):
    """A question, with the classes and their probabilities, likeliest first, unless it is drawn."""

    question: Question
    likeliest: tuple[tuple[str, float], ...] = ()

    @property
    def row(self) -> int:
        return self.question.row


class Dealer:
    """Hands out each of the `open_rows` once.

    A refit replaces the whole batch, of which a person may have seen only the top. So the rows
    that were drawn at random wait apart from the strategy's, and get their share of the turns.
    While there is no batch, every row is drawn at random.

    Attributes
    ----------
    returned : deque of Offer
        Rows that were handed out, but not answered. They come first.
    """

    def __init__(self, open_rows: Mask, random_share: float, seed: int, turn: int) -> None:
        self.open_rows, self.turn, self._random_share = open_rows, turn, random_share
        self.returned: deque[Offer] = deque()
        self._picked: deque[Offer] = deque()
        self._drawn: deque[Offer] = deque()
        self._generator = np.random.default_rng(stage_seed(seed, "page", turn))

    def replace_batch(self, batch: Iterable[Offer]) -> None:
        self._picked.clear()
        self._drawn.clear()
        for offer in batch:
            (self._drawn if offer.question.chance else self._picked).append(offer)

    def deal(self) -> Offer | None:
        if self.returned:
            return self.returned.popleft()
        if not self.open_rows.any():
            return None
        before, after = (floor((self.turn + step) * self._random_share + 0.5) for step in (0, 1))
        offer = self._first_open(self._picked) if before == after else None
        offer = offer or self._first_open(self._drawn) or self._draw()
        self.open_rows[offer.row] = False
        self.turn += 1
        return offer

    def _first_open(self, queue: deque[Offer]) -> Offer | None:
        while queue:
            if self.open_rows[(offer := queue.popleft()).row]:
                return offer
        return None

    def _draw(self) -> Offer:
        row = self._generator.choice(np.flatnonzero(self.open_rows))
        return Offer(Question(int(row), RANDOM, 1.0))
