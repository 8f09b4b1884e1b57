"""Random awkward selections, judged in extended precision. For a long run:

python -m tests.common.lasso_stress FIRST_SEED LAST_SEED
"""

import sys

import numpy as np
from scipy import sparse

import foglasso
from foglasso.rounds.drive import drive, in_turn
from foglasso.rounds.options import Options
from foglasso.rounds.shard import Shard
from foglasso.selecting import run
from tests.common.lasso_checks import spread, standardised


def awkward_table(rng):
    rows, width = rng.choice([3, 8, 30, 100, 400]), rng.choice([2, 6, 25, 120, 500])
    X = rng.standard_normal((rows, width))
    kind = rng.integers(6)
    if kind == 1:
        X += rng.choice([1, 10, 300]) * rng.standard_normal((rows, 1))
    elif kind == 2:
        X = X.cumsum(axis=rng.integers(2))
    elif kind == 3:
        X = (rng.choice([0, 1.5]) < X).astype(float)
    elif kind == 4:
        X = rng.integers(-2, 3, (rows, 4)) @ rng.integers(-1, 2, (4, width)).astype(float)

    def some():
        return rng.choice(width, width // 4 + 1, replace=False)

    if rng.random() < 0.4:
        copies = some()
        jitter = rng.choice([0, 0, 1e-13, 1e-9, 1e-6]) * rng.standard_normal((rows, len(copies)))
        X[:, copies] = X[:, some()] * rng.choice([1, -1, 3]) + jitter
    targets = rng.choice([1, 1, 1, 3])
    y = X[:, rng.choice(width, 5)] @ rng.choice([-1.0, 1.0, 2.0], (5, targets))
    y += rng.choice([0, 1e-7, 0.1, 3]) * rng.standard_normal(y.shape)
    if rng.random() < 0.2:
        y = (y > np.median(y)).astype(float)
    y = (y + rng.choice([0, 0, 1e6])) * rng.choice([1, 1, 1e-40, 1e40])

    if rng.random() < 0.3:
        X[:, some()] += rng.choice([50, 99, 1e4, 1e9])
    if rng.random() < 0.2:
        X[:, some()] = rng.choice([0, 0.1, 1e9])
    if rng.random() < 0.15:
        X[rng.integers(rows), some()] = 1e7
    if rng.random() < 0.3:
        X *= 10 ** (rng.uniform(-1, 1, width) * rng.choice([3, 30, 250]))
    if rng.random() < 0.3:
        X[rng.random(X.shape) < rng.choice([0.002, 0.1, 0.7])] = np.nan
    if rng.random() < 0.2:
        y[2:][rng.random(rows - 2) < 0.3] = np.nan
    return np.asarray(X, order=rng.choice(["C", "F"])), y


def awkward_terms(rng, Z, centred):
    width, terms = Z.shape[1], {"l1_ratio": float(rng.choice([1, 1, 1, 0.999, 0.5, 0.02]))}
    if rng.random() < 0.25:
        terms["costs"] = 10 ** (rng.uniform(-1, 1, width) * rng.choice([0.3, 2, 6]))
    if rng.random() < 0.25:
        terms["groups"] = rng.integers(width // 3 + 1, size=width)
    top = float(abs(Z.T @ centred).max()) / len(Z)
    if top and rng.random() < 0.3:
        return terms | {"alpha": top * 10 ** rng.uniform(-3, 0.2)}
    choices = len(set(terms.get("groups", range(width))))
    return terms | {"k": int(min(rng.choice([1, 2, 5, 15, 60]), choices))}


def selected(rng, X, y, terms):
    """The outcome and its indices, by one of the routes that a selection can take."""
    route = rng.choice(["columns", "sparse", "rows", "metered"])
    if route != "metered":
        table = sparse.csr_matrix(X) if route == "sparse" else X
        split = "rows" if route == "rows" else "columns"
        found = foglasso.select(table, y, split=split, shards=int(rng.choice([1, 3])), **terms)
        return found, found.indices
    own = {name: terms[name] for name in ("costs", "groups") if name in terms}
    homes = own.get("groups", np.arange(X.shape[1])) % 3
    parts = {str(home): np.flatnonzero(homes == home) for home in np.unique(homes)}
    shards = {
        name: Shard(X[:, part], **{key: value[part] for key, value in own.items()})
        for name, part in parts.items()
    }
    options = Options(**{name: value for name, value in terms.items() if name not in own})
    widths = {name: len(part) for name, part in parts.items()}
    found = drive(run(y, widths, options, metered=True), in_turn(shards))
    return found, [parts[name][index] for name, index in found.columns]


def judge(Z, centred, weights, alpha, terms):
    """The worst breach over what a certificate allows, and how many blocks are in use."""
    groups, ratio = terms.get("groups", np.arange(Z.shape[1])), terms["l1_ratio"]
    gradient = Z.T @ (centred - Z @ weights) / len(Z)
    round_off = 1e-14 * (abs(weights).sum() + abs(centred).max())
    worst = count = 0
    for members in (groups == label for label in set(groups)):
        price = alpha * terms.get("costs", np.ones(len(groups)))[members].mean()
        threshold, own = price * ratio * np.sqrt(members.sum()), weights[members]
        pull, length = gradient[members] - price * (1 - ratio) * own, np.linalg.norm(own)
        if length:
            breach = np.linalg.norm(pull - threshold * own / length)
        else:
            breach = np.linalg.norm(pull) - threshold
        if breach > 0:
            worst = max(worst, breach / min(1e-8 * threshold + round_off, 2e-6 * threshold))
        count += length > 0
    return worst, count


def check(seed):
    """Assert that a certificate is true, and return whether there was one."""
    rng = np.random.default_rng(seed)
    X, y = awkward_table(rng)
    Z, centred = standardised(X, y, np.longdouble)
    terms = awkward_terms(rng, Z, centred)
    found, indices = selected(rng, X, y, terms)
    weights = spread(indices, found.weights.reshape(-1, y.shape[1]), X.shape[1])
    breach, count = judge(Z, centred, weights, found.alpha, terms)
    assert count <= terms.get("k", count)
    assert found.note or (found.certified and count == terms.get("k", count))
    assert breach <= 1 or not found.certified, f"a breach of {breach:.3g} times the tolerance"
    return found.certified


if __name__ == "__main__":
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        try:
            if not check(seed):
                print(seed, "not certified")
        except AssertionError as error:
            print(seed, "WRONG", error)
