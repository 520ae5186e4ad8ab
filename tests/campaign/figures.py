"""Check figures against their claims, as a reader with a calculator would.

    python -m tests.campaign.figures proofs/ [--out CERTIFICATES]

Curves are worked out again from their legends and captions, in the kernel's ball arithmetic.
"""

import argparse
import re
from collections import Counter
from contextlib import nullcontext
from itertools import combinations
from pathlib import Path
from unittest import mock

import matplotlib.path
import numpy as np
from flint import fmpq
from matplotlib.colors import same_color
from matplotlib.text import Text

from uaproof.certificates import files
from uaproof.certificates.store import Store
from uaproof.errors import UaproofError
from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.claims.networks import exact
from uaproof.kernel.claims.propositions import Holds, Matches, Not, terms_in, under
from uaproof.kernel.core.functions import defined, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import FALSE, NIL, TRUE, num, rewrite, substitute
from uaproof.numeric.floats import evaluate
from uaproof.present.figures import canvas, figures
from uaproof.present.figures.instances import shown
from uaproof.present.parts import example, parts_of
from uaproof.present.statement import task_of
from uaproof.reading.claims import build
from uaproof.reading.files.sources import read_paths
from uaproof.reading.formulas.meaning import parse
from uaproof.search.budget import Budget
from uaproof.search.prove import prove

JUMPS = {"step", "sign", "if", "floor", "mod", "diff"}
PHONE = 340
"""The pixels that a card on a 390 px screen has for a figure."""


def drawn(theorem):
    """Each figure of a theorem, with the matplotlib figure that it was made from."""
    sheets, finish = {}, canvas.finish

    def keep(sheet, caption):
        made = finish(sheet, caption)
        sheets[made.svg] = sheet
        return made

    with mock.patch.object(canvas, "finish", keep):
        return [(figure, sheets[figure.svg]) for figure in figures(theorem)]


def faults(theorem, checked=None):
    """What is wrong with a theorem's figures. `checked` counts what could be compared."""
    if not (made := drawn(theorem)):
        return []
    about = shown(example(parts_of(theorem)).nodes[0])
    checked = Counter() if checked is None else checked
    checked["figures"] += len(made)
    found = [fault for pair in made for fault in Reader(about, *pair, checked).of_layout()]
    if theorem.claim.notation and theorem.claim.notation.calls:
        with mock.patch("uaproof.present.figures.as_written", nullcontext):
            made = drawn(theorem)  # with definitions written out, so that legends can be read back
    return found + [fault for pair in made for fault in Reader(about, *pair, checked).of_content()]


def value(t, point):
    """A term at a point, by ball arithmetic and difference quotients; nan if that fails."""

    def quotient(d):
        (body, at), (name, order) = d.args, d.data
        for _ in range(order):
            shifted = substitute(body, {name: parse(name) + fmpq(1, 2**40)})
            body = (shifted - body) * 2**40
        return substitute(body, {name: at})

    low, high, *_ = enclose(substitute(rewrite(t, "diff", quotient), point), bits=512)
    return np.nan if low is None or high is None or high - low > fmpq(1, 10**6) else float(low)


class Reader:
    def __init__(self, about, figure, sheet, checked):
        self.about, self.figure, self.sheet, self.checked = about, figure, sheet, checked
        self.is_true = not isinstance(about.goal, Not)
        self.said = about.goal if self.is_true else about.goal.inner
        self.task, self.axes, self.caption = task_of(about.goal), sheet.axes[0], figure.caption

    def of_layout(self):
        with canvas.style():
            self.sheet.draw_without_rendering()
            return [*self.labels(), *self.frame()]

    def of_content(self):
        is_of_functions = self.caption.endswith(". The counterexample.")
        return [] if is_of_functions else [*self.graph(), *self.plane()]

    def labels(self):
        texts = [t for axes in self.sheet.axes for t in self._texts(axes) if t.get_text()]
        boxes = [Text.get_window_extent(text).padded(-0.75) for text in texts]
        for (a, one), (b, other) in combinations(zip(texts, boxes, strict=True), 2):
            if one.overlaps(other):
                yield f"{a.get_text()!r} overlaps {b.get_text()!r}"
        width = float(re.search(r'width="([\d.]+)pt"', self.figure.svg)[1])
        for text in texts:
            self.checked["labels"] += 1
            if "…" in text.get_text():
                yield f"{text.get_text()!r} is cut short"
            if text.get_fontsize() * min(4 / 3, PHONE / width) < 6.5:
                yield f"{text.get_text()!r} is too small on a phone"

    @staticmethod
    def _texts(axes):
        yield from axes.texts
        yield from axes.get_legend().texts if axes.get_legend() else ()
        for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
            low, high = axis.get_view_interval()
            yield axis.label
            ticks = (tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high)
            yield from (tick.label1 for tick in ticks if tick.label1.get_visible())

    def _marked(self, **look):
        lines = (line for line in self.axes.lines if line.get_linestyle() == "None")
        if "marker" in look:  # A thin circle around a point has no class.
            lines = (line for line in lines if line.get_markerfacecolor() != "none")
        chosen = [
            line.get_xydata()
            for line in lines
            if all(getattr(line, f"get_{key}")() == v for key, v in look.items())
        ]
        return np.concatenate([np.empty((0, 2)), *chosen])

    def frame(self):
        places = self.axes.transData.transform(self._marked())
        if self.axes.bbox.padded(1).count_contains(places) < len(places):
            yield "a marked point is outside the window"

    def _point(self, x):
        """The values of all variables at a place on the axis, as the caption gives them."""
        across = self.sheet.axes[-1].get_xlabel()
        point = {across: num(exact(float(x)))}
        for said in re.findall(r"Drawn at (.*?)\.(?: |$)", self.caption):
            point |= {n: parse(v) for n, v in (pair.split(" = ") for pair in said.split(", "))}
        for name, formula in reversed(re.findall(r"Here (\w+) = (.*?)\.(?: |$)", self.caption)):
            point[name] = substitute(parse(formula), point)
        return point

    def _term(self, label):
        """What a legend says that a curve is."""
        if self.task is not None and self.task.outputs == 1:
            net = self.about.found.network
            outputs = self.said.outputs if isinstance(self.said, Matches) else net and net.terms()
            return {"target": self.task.formulas}.get(label, outputs)[0]
        try:
            return under(0, parse(label.replace("\n", " ")))
        except UaproofError:
            return None

    def graph(self):
        curves = [c for c in self.axes.lines if len(c.get_xdata()) > 1000]
        low, high = self.axes.get_ylim()
        for curve in (c for c in curves if not c.get_label().startswith("_")):
            if (t := self._term(curve.get_label())) is None:
                continue
            x, y = curve.get_xydata().T
            seen = np.flatnonzero((low <= y) & (y <= high))
            for k in seen[37 :: len(seen) // 5 + 1]:
                true = value(t, self._point(x[k]))
                self.checked["heights"] += not np.isnan(true)
                if abs(true - y[k]) > (high - low) / 100:
                    yield f"{curve.get_label()} is {true} at {x[k]}, and is drawn at {y[k]}"
            is_continuous = JUMPS.isdisjoint(s.op for s in terms_in(t)) and defined(t) is TRUE
            if is_continuous and np.isnan(x).any():
                yield f"{curve.get_label()} is continuous, and has a gap"
        if curves and isinstance(self.said, Holds):
            yield from self._truth(curves) if self.is_true else self._failure(curves)
        if self.task is not None and len(self.task.inputs) == 1 and not self.task.classifies:
            yield from self._approximation(high - low)

    def _truth(self, curves):
        if "tinted" in self.caption or "counterexample" in self.caption:
            yield "a true claim is shown to fail"
        if (self.said.formula.op, self.said.formula.data) == ("cmp", NIL) and len(curves) == 2:
            self.checked["equalities"] += 1
            x = curves[0].get_xdata()
            first, second = (dict(curve.get_xydata().tolist()) for curve in curves)
            gaps = [abs(first[at] - second[at]) for at in x[np.isfinite(x)]]
            if len(self.sheet.axes) > 1 or np.nanmax(gaps) > np.ptp(self.axes.get_ylim()) / 500:
                yield "a proved equality shows a difference"

    def _failure(self, curves):
        [x] = [
            line.get_xdata()[0]
            for line in self.axes.lines
            if len(line.get_xdata()) == 2 and line.get_linestyle() == "-"
        ]
        tints = [p for p in self.axes.patches if same_color(p.get_facecolor(), canvas.FAILING)]
        formula, domain = self.said.formula, self.said.domain
        places = [patch.get_x() + patch.get_width() * 0.4142 for patch in tints[:3]]
        for at in places + [x] * ("easier" in self.caption) if "net" not in formula.ops else ():
            self.checked["failures"] += 1
            if normal(surely(formula), self._point(at)) is TRUE:
                yield f"the formula is shown to fail at {at}, where it holds"
            if normal(surely(domain), self._point(at)) is FALSE:
                yield f"the formula is shown to fail at {at}, outside its domain"
        if len(curves) == 2:
            heights = np.array([dict(c.get_xydata().tolist())[x] for c in curves])
            apart = np.ptp(heights) / np.ptp(self.axes.get_ylim())
            is_told = re.search("jumps there|equal there|no value there", self.caption)
            self.checked["gaps"] += 1
            if not apart >= 0.03 and not is_told and len(self.sheet.axes) == 1:
                yield "the sides are not visibly apart at the counterexample"

    def _approximation(self, height):
        table = self.task.table if not self.task.formulas else None
        rows = table and dict(
            zip(table.points.floats[:, 0], table.targets.floats[:, 0], strict=True)
        )
        for x, y in self._marked(color=canvas.INK):
            true = rows[x] if rows else value(self.task.formulas[0], self._point(x))
            self.checked["points"] += 1
            if abs(true - y) > height / 100:
                yield f"the point at {x} has the target {true}, and is drawn at {y}"
        is_bounded = self.is_true and self.task.norm == "max" and self.task.within != "any"
        if is_bounded and len(self.sheet.axes) == 2:
            errors = [c.get_ydata() for c in self.sheet.axes[1].lines if len(c.get_xdata()) > 1000]
            if np.nanmax(np.abs(errors)) > 1.001 * value(self.task.tolerance, {}):
                yield "the error leaves the tolerance"

    def plane(self):
        task, names = self.task, (self.axes.get_xlabel(), self.axes.get_ylabel())
        if task is None or names != task.inputs or not task.classifies or task.outputs > 1:
            return

        def classes(points):
            if task.formulas:
                return evaluate(task.formulas[0], dict(zip(names, points.T, strict=True)))
            rows = zip(map(tuple, task.table.points.floats), task.table.targets.floats, strict=True)
            known = list(rows)
            return np.array([[t[0] for q, t in known if q == tuple(p)] for p in points], object)

        for marker, wanted in (("s", 0), ("o", 1)):
            for found in classes(self._marked(marker=marker, markeredgecolor=canvas.INK)):
                self.checked["points"] += 1
                if wanted not in np.ravel(found) and "discs are" in self.caption.lower():
                    yield "a point has the shape of the wrong class"
        if "target region is shaded" in self.caption:
            points = np.random.default_rng(0).uniform(*self.axes.viewLim.get_points(), (400, 2))
            [patch] = [p for p in self.axes.patches if same_color(p.get_facecolor(), canvas.SHADE)]
            loops = [matplotlib.path.Path(loop) for loop in patch.get_path().to_polygons()]
            shaded = sum(loop.contains_points(points) for loop in loops) % 2
            self.checked["regions"] += 1
            if (shaded == classes(points)).mean() < 0.98:
                yield "the shading is not the region"


def theorem_of(entry, store=None):
    claim, path = build(entry.keys), store and store.path(entry.file, entry.name)
    if path and path.exists():
        return files.establish(files.load(path), claim)
    return prove(claim, Budget(entry.timeout or 60))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--out", type=lambda text: Store(Path(text)), help="certificates to reuse")
    options, checked = parser.parse_args(), Counter()
    for entry in read_paths(options.paths):
        checked["claims"] += 1
        try:
            theorem = theorem_of(entry, options.out)
        except UaproofError:
            checked["undecided"] += 1
            continue
        for fault in dict.fromkeys(faults(theorem, checked)):
            checked["faults"] += 1
            print(f"{entry.name}: {fault}", flush=True)
    print(", ".join(f"{count:,} {what}" for what, count in checked.items()))
    return bool(checked["faults"])


if __name__ == "__main__":
    raise SystemExit(main())
