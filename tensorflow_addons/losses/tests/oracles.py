"""The losses in float64 NumPy, by their definitions."""

import itertools

import numpy as np
from scipy import optimize, special
from scipy.spatial.distance import cdist

METRICS = {"L2": "euclidean", "squared-L2": "sqeuclidean", "angular": "cosine"}


def contrastive(y, d, margin=1.0):
    return y * d**2 + (1 - y) * np.maximum(margin - d, 0) ** 2


def focal(y, p, alpha=0.25, gamma=2.0, from_logits=False):
    p = special.expit(p) if from_logits else p
    entropy = -y * np.log(p) - (1 - y) * np.log1p(-p)
    weight = y * alpha + (1 - y) * (1 - alpha)
    return (weight * (1 - y * p - (1 - y) * (1 - p)) ** gamma * entropy).sum(-1)


def giou(a, b, mode="giou"):
    def area(low, high):
        return np.maximum(high - low, 0).prod(-1)

    overlap = area(np.maximum(a, b)[:, :2], np.minimum(a, b)[:, 2:])
    hull = area(np.minimum(a, b)[:, :2], np.maximum(a, b)[:, 2:])
    union = area(a[:, :2], a[:, 2:]) + area(b[:, :2], b[:, 2:]) - overlap
    return 1 - overlap / union + (mode == "giou") * (hull - union) / hull


def pinball(y, p, tau=0.5):
    return np.maximum(np.multiply(tau, y - p), np.subtract(tau, 1) * (y - p)).mean(-1)


def sparsemax(y, z):
    def one(q, row):
        ordered = np.sort(row)[::-1]
        level = max((ordered[:k].sum() - 1) / k for k in range(1, len(row) + 1))
        return -q @ row + 0.5 * (row[row > level] ** 2 - level**2).sum() + 0.5 * q @ q

    return np.array([one(q, row) for q, row in zip(y, z, strict=True)])


def kappa(y, p, num_classes, weightage="quadratic", weights=None):
    weights = np.ones(len(y)) if weights is None else weights
    classes = np.arange(num_classes)
    cost = abs(classes[:, None] - classes) ** (1 if weightage == "linear" else 2)
    seen = (y.T * weights) @ p
    chance = np.outer(seen.sum(1), seen.sum(0)) / seen.sum()
    return np.log((cost * seen).sum() / (cost * chance).sum() + 1e-6) * weights.mean()


def npairs(y, logits, weights=1.0):
    shared = y @ y.T if y.ndim == 2 else y[:, None] == y
    shares = shared / np.maximum(shared.sum(1, keepdims=True), 1)
    return (-(shares * special.log_softmax(logits, 1)).sum(1) * weights).mean()


def positive_pairs(y):
    return [(a, p) for a, p in itertools.permutations(range(len(y)), 2) if y[a] == y[p]]


def semihard(y, x, margin=1.0, distance_metric="L2", weights=None):
    d, terms = cdist(x, x, METRICS[distance_metric]), []
    for a, p in positive_pairs(y):
        negatives = d[a, y != y[a]]
        beyond = negatives[negatives > d[a, p]]
        chosen = beyond.min() if beyond.size else negatives.max()
        terms.append(max(d[a, p] - chosen + margin, 0) * (1 if weights is None else weights[a]))
    return np.mean(terms)


def hard(y, x, margin=1.0, soft=False, distance_metric="L2", weights=1.0):
    d = cdist(x, x, METRICS[distance_metric])
    gaps = np.array([d[a, y == y[a]].max() - d[a, y != y[a]].min() for a in range(len(y))])
    return ((np.logaddexp(0, gaps) if soft else np.maximum(gaps + margin, 0)) * weights).mean()


def lifted(y, x, margin=1.0, weights=None):
    d, terms = cdist(x, x), []
    for a, p in positive_pairs(y):
        crowd = special.logsumexp(margin - d[[a, p]][:, y != y[a]])
        terms.append(max(crowd + d[a, p], 0) ** 2 / 2 * (1 if weights is None else weights[a]))
    return np.mean(terms)


def transducer(logits, labels, logit_lengths, label_lengths, blank=-1):
    """The sum over what is left of each alignment, from the last node back."""
    losses = []
    for x, y, frames, count in zip(logits, labels, logit_lengths, label_lengths, strict=True):
        scores = special.log_softmax(x[:frames, : count + 1], -1)
        rest = np.full((frames + 1, count + 2), -np.inf)
        rest[frames, count] = 0
        for t, u in reversed(list(np.ndindex(frames, count + 1))):
            by_label = scores[t, u, y[u]] + rest[t, u + 1] if u < count else -np.inf
            rest[t, u] = np.logaddexp(scores[t, u, blank] + rest[t + 1, u], by_label)
        losses.append(-rest[0, 0])
    return np.array(losses)


def assignment(cost, num_rows, num_columns, maximize=False):
    columns = np.full(cost.shape[:2], -1, "int32")
    for b, (n, m) in enumerate(zip(num_rows, num_columns, strict=True)):
        rows, chosen = optimize.linear_sum_assignment(cost[b, :n, :m], maximize)
        columns[b, rows] = chosen
    return columns


def soft_dtw(x, y, x_lengths, y_lengths, gamma=1.0):
    """The recursion of Cuturi and Blondel, a diagonal at a time."""
    results = []
    for a, b, n, m in zip(x, y, x_lengths, y_lengths, strict=True):
        costs, table = cdist(a[:n], b[:m], "sqeuclidean"), np.full((n + 1, m + 1), np.inf)
        table[0, 0] = 0
        for diagonal in range(n + m - 1 if n and m else 0):
            i = np.arange(max(0, diagonal - m + 1), min(n, diagonal + 1))
            j = diagonal - i
            ways = np.stack([table[i, j], table[i, j + 1], table[i + 1, j]])
            soft = -gamma * np.logaddexp.reduce(-ways / gamma) if gamma else ways.min(0)
            table[i + 1, j + 1] = costs[i, j] + soft
        results.append(table[n, m])
    return np.array(results)
