"""Fit the hidden weights of one architecture: variable projection, with Levenberg-Marquardt steps.

The output weights are always the least-squares ones for the hidden weights at hand. Lawson's
reweighting of the points turns least squares into the least largest error.
"""

from dataclasses import dataclass, field

import numpy as np

from uaproof.kernel.claims.tasks import Family
from uaproof.numeric.floats import Floats, evaluate
from uaproof.search.budget import Budget

HiddenWeights = list[Floats]
"""For each hidden layer, a row for each unit: its weights, then its bias."""


@dataclass(frozen=True)
class Model:
    """Hidden weights, with the best output weights for them at some points."""

    hidden: HiddenWeights
    sums: list[Floats]
    values: list[Floats]
    """The inputs, then each hidden layer's values."""
    output: Floats
    errors: Floats
    basis: Floats
    residual: Floats
    loss: float


@dataclass
class VariableProjection:
    """`shares` weigh the points. `ridge` is the error that an output weight of 1 is worth."""

    family: Family
    points: Floats
    targets: Floats
    ridge: float
    budget: Budget
    shares: Floats = field(init=False)
    work: float = 0
    """An estimate of the seconds spent, made of counts so that each run stops at the same place."""

    def __post_init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.shares = np.full(len(self.points), 1 / len(self.points))

    def add(self, points: Floats, targets: Floats) -> None:
        self.points = np.vstack([self.points, points])
        self.targets = np.vstack([self.targets, targets])
        self.shares = np.append(self.shares, np.full(len(points), 4 * self.shares.mean()))
        self.shares /= self.shares.sum()

    def activate(self, sums: Floats) -> Floats:
        self.work += 2e-5 + sums.size * (
            1e-7 if {"gelu", "erf"} & self.family.activation.ops else 1e-8
        )
        return evaluate(self.family.activation, {"x": sums})

    def layers(self, hidden: HiddenWeights, points: Floats) -> tuple[list[Floats], list[Floats]]:
        sums, values = [], [points]
        for rows in hidden:
            sums.append(values[-1] @ rows[:, :-1].T + rows[:, -1])
            values.append(self.activate(sums[-1]))
        return sums, values

    def features(self, values: list[Floats]) -> Floats:
        """What the output units see: the last layer, the inputs with a skip connection, and 1."""
        ones = np.ones((len(values[0]), int(self.family.has_output_bias)))
        return np.hstack([values[-1], *values[: self.family.skip], ones])

    def model(self, hidden: HiddenWeights) -> Model | None:
        """None if the weights overflow."""
        self.budget.tick()
        sums, values = self.layers(hidden, self.points)
        features, roots = self.features(values), np.sqrt(self.shares)[:, None]
        count = features.shape[1]
        self.work += 1e-4 + features.size * (count + 20) * 1e-9
        if not np.abs(features).max(initial=0) < 1e100:
            return None
        costs = np.full(count, self.ridge)
        costs[count - self.family.has_output_bias :] *= 1e-6
        matrix = np.vstack([features * roots, np.diag(costs)])
        wanted = np.vstack([self.targets * roots, np.zeros((count, self.targets.shape[1]))])
        used, output = np.arange(count), np.zeros((count, wanted.shape[1]))
        while True:
            basis, triangle = np.linalg.qr(matrix[:, used])
            solution = np.linalg.solve(triangle, basis.T @ wanted)
            signed = solution[: len(used) - self.family.has_output_bias].min(axis=1)
            if not self.family.nonnegative or not (signed < 0).any():
                break
            used = np.delete(used, signed.argmin())
        output[used] = solution
        residual = wanted - matrix @ output
        errors = self.targets - features @ output
        loss = float(np.linalg.norm(residual))
        return Model(hidden, sums, values, output, errors, basis, residual, loss)

    def _jacobian(self, model: Model) -> Floats:
        """Of the residual in the hidden weights, less what the output weights can follow."""
        slopes = [(self.activate(s + 1e-6) - self.activate(s - 1e-6)) / 2e-6 for s in model.sums]
        blocks, count = [], len(self.points)
        for output in model.output.T:
            pull = np.sqrt(self.shares)[:, None] * output[: len(model.hidden[-1])]
            parts: list[Floats] = []
            for k in reversed(range(len(model.hidden))):
                pull = pull * slopes[k]
                below = np.hstack([model.values[k], np.full((count, 1), float(self.family.bias))])
                parts.insert(0, (pull[:, :, None] * below[:, None, :]).reshape(count, -1))
                pull = pull @ model.hidden[k][:, :-1]
            block = np.hstack(parts)
            block = np.vstack([block, np.zeros((len(model.basis) - count, block.shape[1]))])
            blocks.append(block - model.basis @ (model.basis.T @ block))
        return np.vstack(blocks)

    def _moved(self, hidden: HiddenWeights, step: Floats) -> HiddenWeights:
        parts = np.split(step, np.cumsum([rows.size for rows in hidden])[:-1])
        moved = [rows + part.reshape(rows.shape) for rows, part in zip(hidden, parts, strict=True)]
        for rows in moved if self.family.nonnegative else ():
            rows[:, :-1] = rows[:, :-1].clip(0)
        return moved

    def descend(self, model: Model, steps: int, damping: float = 1e-2) -> tuple[Model, float]:
        """At most so many steps, and the damping to go on with."""
        stalled = 0
        for _ in range(steps):
            jacobian = self._jacobian(model)
            size = jacobian.shape[1]
            self.work += 2e-4 + jacobian.size * (size + 60) * 2e-10 + size**3 * 2e-9
            # A step in a large weight may be as large in proportion.
            scales = np.concatenate(
                [np.repeat(1 + np.abs(rows).max(axis=1), rows.shape[1]) for rows in model.hidden]
            )
            jacobian *= scales
            gram = jacobian.T @ jacobian
            if not 0 < np.trace(gram) < np.inf:
                break
            spectrum, axes = np.linalg.eigh(gram)
            pull = axes.T @ (jacobian.T @ model.residual.T.ravel())
            for _ in range(8):
                step = axes @ (pull / (spectrum.clip(0) + damping * spectrum[-1]))
                step *= scales / max(1, np.abs(step).max())
                trial = self.model(self._moved(model.hidden, step))
                if trial is not None and trial.loss < model.loss:
                    break
                damping *= 5
            else:
                return model, 1e-2
            stalled = stalled + 1 if trial.loss > 0.995 * model.loss else 0
            model, damping = trial, max(damping / 4, 1e-15)
            if stalled == 4:
                break
        return model, damping

    def reweigh(self, model: Model, norm: str) -> Model:
        """Move the shares towards those under which least squares minimises this norm."""
        sizes = np.abs(model.errors).max(axis=1)
        sizes /= sizes.max() + 1e-300
        if norm == "max":
            self.shares = self.shares * (sizes + 1e-3) + 1e-7 / len(sizes)
        elif norm == "mean":
            self.shares = 1 / (sizes + sizes.mean() / 20 + 1e-300)
        self.shares /= self.shares.sum()
        return self.model(model.hidden) or model
