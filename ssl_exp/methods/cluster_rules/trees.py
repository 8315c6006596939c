"""A Gini tree with balanced classes in every cluster, all grown together a level at a time.

A bin is one value of one column in one node. The bins of a node's column lie side by side in
rising order, so running sums of their labels score every split there is.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssl_exp.arrays import Distributions, Rows, Scores
from ssl_exp.methods.cluster_rules.layout import (
    MixedClusters,
    PackedColumns,
    cluster_layout,
    label_counts,
)

MAX_DEPTH = 6
MAX_TALLIES_PER_TREE = 8_000


class Bins(NamedTuple):
    nodes: Rows
    columns: Rows
    values: Scores

    def take(self, chosen: Rows) -> "Bins":
        return Bins(self.nodes[chosen], self.columns[chosen], self.values[chosen])


def worth_growing_together(mixed: MixedClusters) -> bool:
    """Large trees are faster one by one, and together would take too much memory."""
    n_trees, n_classes = np.count_nonzero(mixed.counts.any(axis=1)), mixed.counts.shape[1]
    widths = cluster_layout(mixed.X, mixed.clusters).widths
    return n_classes * (mixed.counts.sum(axis=1) @ widths) <= MAX_TALLIES_PER_TREE * n_trees


def _root_bins(layout: PackedColumns, labeled: Rows) -> tuple[Bins, Rows, Rows]:
    """The bins of the clusters, and the row (a position in `labeled`) and bin of every cell."""
    clusters, parts, n_bins = layout.clusters[labeled], [], 0
    widths = layout.widths[clusters]
    for column in range(max(widths.max(), 1)):
        rows = np.flatnonzero(widths > column)
        distinct, ranks = np.unique(layout.values[labeled[rows], column], return_inverse=True)
        keys, bins = np.unique(clusters[rows] * len(distinct) + ranks, return_inverse=True)
        nodes, ranks = np.divmod(keys, max(len(distinct), 1))
        parts.append((nodes, np.full(len(keys), column), distinct[ranks], rows, n_bins + bins))
        n_bins += len(keys)
    nodes, columns, values, cell_rows, cell_bins = map(np.concatenate, zip(*parts, strict=True))
    return Bins(nodes, columns, values), cell_rows, cell_bins


def tree_rule(mixed: MixedClusters, max_depth: int = MAX_DEPTH) -> Distributions:
    layout = cluster_layout(mixed.X, mixed.clusters)
    bins, cell_rows, cell_bins = _root_bins(layout, mixed.labeled)
    n_classes = mixed.counts.shape[1]
    class_weights = 1 / np.maximum(mixed.counts, 1)
    distributions = np.empty((len(mixed.unlabeled), n_classes))

    # The labeled rows come first; `nodes` is the node of each, and -1 once that is a leaf.
    rows, n_labeled = np.concatenate([mixed.labeled, mixed.unlabeled]), len(mixed.labeled)
    nodes, y = mixed.clusters[rows], mixed.y[mixed.labeled]
    going = np.arange(len(rows))
    for depth in range(max_depth + 1):
        labeled, unlabeled = np.split(going, [going.searchsorted(n_labeled)])
        counts = label_counts(nodes[labeled], y[labeled], n_classes, len(class_weights))
        distributions[unlabeled - n_labeled] = (counts * class_weights)[nodes[unlabeled]]
        worth_splitting = np.count_nonzero(counts, axis=1) > 1
        worth_splitting &= np.bincount(nodes[unlabeled], minlength=len(counts)) > 0
        if depth == max_depth or not worth_splitting.any():
            break

        keys = y[cell_rows] * len(bins.nodes) + cell_bins
        tallies = np.bincount(keys, minlength=n_classes * len(bins.nodes)).reshape(n_classes, -1)
        kept = tallies.any(axis=0) & worth_splitting[bins.nodes]
        chosen = np.flatnonzero(kept)
        bins = bins.take(chosen)
        split, columns, thresholds = _best_splits(
            bins, tallies.take(chosen, axis=1), counts, class_weights
        )

        # The left children of the split nodes are numbered first, then the right ones.
        child = np.full(len(counts), -1)
        child[split] = np.arange(len(split))
        going = going[child[nodes[going]] >= 0]
        parents = child[nodes[going]]
        right = np.zeros(len(rows), np.intp)
        right[going] = layout.values[rows[going], columns[parents]] > thresholds[parents]
        nodes[going] = parents + len(split) * right[going]
        class_weights = np.tile(class_weights[split], (2, 1))

        parents = child[bins.nodes]
        renumbered = np.full(len(kept), -1)
        renumbered[chosen] = np.where(parents >= 0, np.arange(len(chosen)), -1)
        cell_bins = renumbered[cell_bins]
        live = cell_bins >= 0
        cell_rows = cell_rows[live]
        cell_bins = cell_bins[live] + len(chosen) * right[cell_rows]
        children = np.concatenate([parents, parents + len(split)])
        bins = Bins(children, np.tile(bins.columns, 2), np.tile(bins.values, 2))
    return distributions


def _best_splits(
    bins: Bins, tallies: NDArray[np.intp], counts: NDArray[np.intp], class_weights: Distributions
) -> tuple[Rows, Rows, Scores]:
    """The nodes that can be split, with the column and threshold that leave least impurity."""
    continues = (bins.nodes[1:] == bins.nodes[:-1]) & (bins.columns[1:] == bins.columns[:-1])
    cuts = np.flatnonzero(continues)
    firsts = np.flatnonzero(np.append(True, ~continues))
    before = firsts.repeat(np.diff(firsts, append=len(bins.nodes)))[cuts]
    nodes = bins.nodes[cuts]
    running = np.zeros((len(tallies), len(bins.nodes) + 1), np.intp)
    np.cumsum(tallies, axis=1, out=running[:, 1:])
    left = running.take(cuts + 1, axis=1) - running.take(before, axis=1)
    weights = class_weights.T.take(nodes, axis=1)
    sides = left * weights, (counts.T.take(nodes, axis=1) - left) * weights
    purity = sum(np.square(side).sum(axis=0) / side.sum(axis=0) for side in sides)

    best = np.zeros(len(counts))
    np.maximum.at(best, nodes, purity)
    cuts = cuts[purity == best[nodes]]
    # Small nodes have many equally good splits; the widest gap is the safest.
    cuts = cuts[np.argsort(bins.values[cuts] - bins.values[cuts + 1], kind="stable")]
    split, first = np.unique(bins.nodes[cuts], return_index=True)
    cuts = cuts[first]
    low, high = bins.values[cuts], bins.values[cuts + 1]
    middle = low / 2 + high / 2
    return split, bins.columns[cuts], np.where(middle < high, middle, low)
