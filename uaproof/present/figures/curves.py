"""Figures over one input: a target with its network and error, and the sides of a formula."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from uaproof.kernel.core.terms import CONDITIONS, NEG, NIL, POS, Term, conjuncts
from uaproof.numeric.floats import Floats
from uaproof.present.figures import canvas
from uaproof.present.figures.canvas import BLUE, FAILING, GREY, INK, ORANGE, OUTSIDE, RED, SHADE
from uaproof.present.figures.labels import extent, label_points
from uaproof.present.figures.plane import dots, ring
from uaproof.present.figures.scene import ROUNDING, Scene, along, finite_rows
from uaproof.present.picture import Figure

LEGEND = 300
"""The points of width that a legend may take."""
MOST_HOLES = 12
_LAST_DIGITS = 1e-13
"""The share of a value below which floats cannot show a difference, even one that is proved."""
_HALVINGS = 60
"""A rise that is still there when its stretch has been halved this often is a jump."""
_ALIKE = 1 / 50
"""The share of their reach within which two curves look the same, so their difference is drawn."""
_TOUCHING = 0.03
"""The share of a figure's height within which two rings cover each other."""
LOOKS: tuple[dict[str, Any], ...] = (
    {"color": BLUE, "lw": 2.2},
    {"color": ORANGE, "lw": 1.6, "dashes": (3.5, 1.8)},
    {"color": INK, "lw": 1.3, "dashes": (1, 1.5)},
)


def _panels(across: str, strip: str) -> tuple[matplotlib.figure.Figure, list[Axes]]:
    """A sheet with the main axes, and below them a strip if that has a name."""
    if not strip:
        sheet = canvas.sheet(4.5, 2.9)
        return sheet, [canvas.panel(sheet, (0.85, 0.52, 3.5, 2), across, "")]
    sheet = canvas.sheet(4.5, 3.9)
    above = canvas.panel(sheet, (0.85, 1.75, 3.5, 1.8), "", "")
    below = canvas.panel(sheet, (0.85, 0.52, 3.5, 1.05), across, strip)
    above.tick_params(labelbottom=False)
    return sheet, [above, below]


class Graph:
    """Curves over the one input of a scene, with a strip below for the error if asked."""

    def __init__(self, scene: Scene, points: Floats | None = None, *, strip: str = "") -> None:
        self.scene, self.words = scene, list[str]()
        ((low, high),) = scene.window(points)
        special = np.concatenate([scene.counterexample(), scene.probes])[:, 0]
        self.x = np.unique(np.concatenate([along(low, high), special]))
        self.inside = scene.at(scene.domain, self.x[:, None])
        self.inside |= np.isin(self.x, scene.counterexample())  # even if rounded off the edge
        if self.inside.mean() < 0.02:
            self.inside = np.ones_like(self.inside)
        self.sheet, self.panels = _panels(scene.inputs[0], strip)
        self.axes = self.panels[0]
        for axes in self.panels:
            axes.set_xlim(low, high)
            if abs(low) > 1e4 * (high - low):  # the numbers are long
                axes.locator_params(axis="x", nbins=2)
        self.band(~self.inside, OUTSIDE, scene.outside)
        self._holes()

    def _holes(self) -> None:
        """Mark the single points that the domain leaves out, as x != 0 does."""
        holes: list[float] = []
        for test in conjuncts(self.scene.domain):
            if (test.op, test.data) == ("cmp", NEG | POS):
                signs = np.sign(self.values(test.args[0] - test.args[1]))
                holes += list(self.x[:-1][signs[:-1] * signs[1:] < 0])
        if 0 < len(holes) <= MOST_HOLES:
            self.axes.vlines(
                holes, 0, 1, GREY, "dotted", lw=1, transform=self.axes.get_xaxis_transform()
            )
            self.words.append("A dotted vertical line is a point that the claim leaves out.")

    def band(self, where: Any, colour: str, words: str) -> None:
        """Tint the stretches of the input where a mask is true."""
        ends = np.flatnonzero(np.diff(np.concatenate([[0], where, [0]]))).reshape(-1, 2)
        wide = [(a, b) for a, b in ends if b - a > 2][:60]
        for start, stop in wide:
            for axes in self.panels:
                axes.axvspan(self.x[start], self.x[stop - 1], fc=colour, lw=0, zorder=0)
        if wide:
            self.words.append(words)

    def values(self, t: Term) -> Floats:
        found = self.scene.at(t, self.x[:, None])
        return np.where(self.inside & (np.abs(found) < 1e100), found, np.nan)

    def curve(self, axes: Axes, t: Term, **look: Any) -> None:
        """The graph of a term, broken where it jumps. Near a pole it leaves the frame."""
        y = self.values(t)
        if not len(tame := self.scene.tame(t, y)):
            return
        size = np.ptp(tame)
        breaks = self._jumps(t, y, max(size / 200, ROUNDING * np.abs(tame).max())) + 1
        y = np.clip(y, tame.min() - 100 * size, tame.max() + 100 * size)
        axes.add_artist(
            Line2D(np.insert(self.x, breaks, np.nan), np.insert(y, breaks, np.nan), **look)
        )
        axes.update_datalim([(self.x[0], tame.min()), (self.x[0], tame.max())])
        axes.autoscale(axis="y")

    def _jumps(self, t: Term, y: Floats, least: float) -> Any:
        """The samples after which the term jumps by at least that much, found by bisection."""
        places = np.flatnonzero(np.abs(np.diff(y)) > least)
        ends = np.stack([self.x[places], y[places], self.x[places + 1], y[places + 1]])
        for _ in range(_HALVINGS):
            if not len(places):
                break
            a, at_a, b, at_b = ends
            middle = (a + b) / 2
            value = self.scene.at(t, middle[:, None])
            is_left = np.abs(value - at_a) > np.abs(at_b - value)
            ends = np.where(is_left, [a, at_a, middle, value], [middle, value, b, at_b])
            remains = ~(np.abs(ends[3] - ends[1]) <= least)
            places, ends = places[remains], ends[:, remains]
        return places

    def counterexample(self, terms: Sequence[Term]) -> None:
        """A line at the counterexample, and a ring at the value of each term that has one."""
        scene = self.scene
        for point in scene.counterexample():
            for axes in self.panels:
                axes.axvline(point[0], color=RED, lw=0.9, clip_on=False)
            heights = np.array([[point[0], scene.at(t, point)] for t in terms]).reshape(-1, 2)
            ring(self.axes, finite_rows(heights), size=10)
            self.words.append(
                "The solid vertical line is the counterexample."
                if scene.is_stated
                else f"The solid vertical line is at {scene.inputs[0]} = {point[0]:.6g}, where the "
                "failure is easier to see than at the proof's counterexample."
            )

    def probes(self, heights: Floats, *, are_drawn: bool = False) -> None:
        """Mark and label the points of the proof, which may be there already as a table's rows."""
        scene, x = self.scene, self.scene.probes
        if not len(x) or np.array_equal(x, scene.counterexample()):
            return
        if not np.isfinite(heights).all():
            return
        points = np.column_stack([x, heights])
        if not are_drawn:
            self.axes.plot(*points.T, "o", color=INK, ms=5, zorder=6, clip_on=False)
        self.axes.autoscale_view()
        is_labelled = label_points(self.axes, points, [mark.label for mark in scene.marks])
        if len(x) > 1 and (is_labelled or not are_drawn):
            which = "labelled points" if are_drawn else "points with a black dot"
            self.words.append(f"The proof uses the {which}.")

    def figure(self, start: str) -> Figure:
        handles, names = self.axes.get_legend_handles_labels()
        if handles:
            widths = [extent(name, 9)[0] + 36 for name in names]
            self.axes.legend(
                handles,
                [textwrap.fill(name, 50, break_on_hyphens=False) for name in names],
                ncols=len(names) if sum(widths) <= LEGEND else max(1, int(LEGEND // max(widths))),
                frameon=False,
                fontsize=9,
                columnspacing=1.2,
                loc="lower center",
                bbox_to_anchor=(0.42, 1),
                borderaxespad=0.3,
            )
        return canvas.finish(
            self.sheet, " ".join(filter(None, [start, *self.words, self.scene.note]))
        )


def approximation(
    scene: Scene, within: float, *, wrong: bool, table: Floats | None = None
) -> Figure | None:
    """Target, network and tolerance. `table` has rows (input, value) if the target is one."""
    target, output = scene.target, scene.output
    if not all(scene.is_faithful(t) for t in (target, output) if t):
        return None
    error = output - target if wrong and target and output else None
    graph = Graph(scene, None if table is None else table[:, :1], strip="error" if error else "")
    axes = graph.axes
    if target is not None:
        graph.curve(axes, target, label="target", **LOOKS[0])
        if within:
            _tolerance(graph, target, within)
    elif table is not None:
        size = 6 if len(table) < 70 else 2
        axes.errorbar(
            table[:, 0], table[:, 1], within or None, fmt="o", color=BLUE, ms=size, label="target"
        )
        if within:
            graph.words.append(f"Each bar reaches {within:.4g} either way.")
    if output is not None:
        graph.curve(axes, output, label="network", **LOOKS[1])
    if error is not None:
        _error(graph, error, within)
    graph.counterexample([output] if output else [])
    if target is not None:
        graph.probes(scene.at(target, scene.probes))
    elif table is not None:
        rows = dict(table.tolist())
        graph.probes(np.array([rows.get(x, np.nan) for x in scene.probes[:, 0]]))
    start = "The target" + (" and the network" if output else "")
    return graph.figure(start + (", with the error below." if error else "."))


def _tolerance(graph: Graph, target: Term, within: float) -> None:
    """The band around the target. To keep the file small, it has few points where it is level."""
    y = graph.values(target)
    y[~np.isin(y, graph.scene.tame(target, y))] = np.nan
    is_needed = np.isnan(y) | (np.abs(np.diff(y, prepend=y[0])) > within / 4)
    kept = (np.arange(len(y)) % 8 == 0) | is_needed | np.roll(is_needed, -1)
    x, y = graph.x[kept], y[kept]
    graph.axes.fill_between(x, y - within, y + within, fc=SHADE, label=f"within {within:.4g}")


def _error(graph: Graph, error: Term, within: float) -> None:
    """The error in the strip, against the tolerance."""
    strip = graph.panels[1]
    strip.axhspan(-within, within, fc=SHADE, ec=GREY, lw=0.4)
    graph.curve(strip, error, color=INK, lw=1)
    strip.locator_params(axis="y", nbins=3)
    strip.use_sticky_edges = False
    strip.margins(y=0.15)
    for point in graph.scene.counterexample():
        ring(strip, np.array([[point[0], graph.scene.at(error, point)]]))


def signs(
    scene: Scene, outputs: Sequence[tuple[str, Term]], points: Floats | None, classes: Any, key: str
) -> Figure:
    """Classes along a line, with the network's outputs."""
    graph = Graph(scene, points)
    graph.axes.axhline(0, color=GREY, lw=0.8)
    if points is not None:
        dots(graph.axes, np.column_stack([points, np.zeros(len(points))]), classes)
    elif scene.target is not None and scene.target.op in CONDITIONS:
        graph.band(
            scene.at(scene.target, graph.x[:, None]) & graph.inside,
            SHADE,
            "The target region is shaded.",
        )
    for k, (name, output) in enumerate(outputs[:6]):
        graph.curve(graph.axes, output, label=canvas.short(name), **LOOKS[(k + 1) % len(LOOKS)])
    if not outputs:
        graph.axes.set(yticks=[], ylim=(-1, 1))
    elif points is not None:  # what a network does beyond the points must not flatten the rest
        among = (points.min() <= graph.x) & (graph.x <= points.max())
        heights = np.abs([graph.values(t)[among] for _, t in outputs[:6]])
        if reach := 1.3 * heights[np.isfinite(heights)].max(initial=0):
            graph.axes.set_ylim(*np.clip(graph.axes.get_ylim(), -reach, reach))
    graph.counterexample([t for _, t in outputs])
    graph.probes(np.zeros(len(scene.marks)), are_drawn=points is not None)
    return graph.figure(key)


def sides(
    scene: Scene, curves: Sequence[tuple[str, Term]], start: str, *, may_differ: bool = True
) -> Figure | None:
    """Named curves, and below them the gap between two that are too close to tell apart."""
    graph, terms = Graph(scene), [t for _, t in curves]
    heights = [graph.values(t) for t in terms]
    if not all(np.isfinite(y).any() for y in heights) or not all(map(scene.is_faithful, terms)):
        return None
    size, reach = np.nanmax(np.abs(heights)), np.nanmax(heights) - np.nanmin(heights)
    if size < ROUNDING and not len(scene.counterexample()):
        return None  # it may be 0, and all that would show is rounding
    if len(terms) == 2 and may_differ:
        gap = np.nanmax(np.abs(heights[0] - heights[1]))
        noise = size * (_LAST_DIGITS if len(scene.counterexample()) else 10 * ROUNDING)
        if noise < gap < _ALIKE * reach:
            graph = Graph(scene, strip="difference")
            graph.curve(graph.panels[1], terms[0] - terms[1], color=INK, lw=1)
    for (name, t), look in zip(sorted(curves, key=lambda c: not c[1].free), LOOKS, strict=False):
        graph.curve(graph.axes, t, label=name, **look)
    if reach <= ROUNDING * size:
        graph.axes.set_ylim(heights[0][np.isfinite(heights[0])][0] + np.array([-1, 1]) * (1 + size))
    if len(scene.counterexample()):
        _failure(graph, terms, np.abs(heights).sum(axis=0))
    return graph.figure(start)


def _failure(graph: Graph, terms: Sequence[Term], sizes: Floats) -> None:
    """Tint where the test fails, mark the counterexample, and say what the rings cannot show."""
    scene = graph.scene
    if scene.tests:
        fails = scene.excess(scene.tests[0], graph.x[:, None]) > ROUNDING * sizes
        graph.band(graph.inside & fails, FAILING, "It fails where it is tinted.")
    steady = [t for t in terms if not _is_at_a_kink(graph, t)]
    graph.counterexample([t for t in steady if t.free])
    values = np.array([scene.at(t, scene.counterexample()[0]) for t in terms])
    if not np.isfinite(values).all():
        graph.words.append("A curve has no value there.")
    elif len(steady) < len(terms):
        graph.words.append("A curve jumps there.")
    elif len(terms) == 2 and not scene.tests[0].data & NIL and math.isclose(*values):
        graph.words.append("The sides are equal there, which the formula rules out.")
    elif len(terms) == 2 and np.ptp(values) < _TOUCHING * np.ptp(graph.axes.get_ylim()):
        graph.words.append("The sides are too close there to tell apart.")


def _is_at_a_kink(graph: Graph, t: Term) -> bool:
    """Whether a term with cases jumps at the counterexample, where it may have no value."""
    beside = graph.scene.counterexample() + np.ptp(graph.x) * np.array([[[-1e-12]], [[1e-12]]])
    before, after = graph.scene.at(t, beside)
    return "if" in t.ops and not np.allclose(before, after, atol=1e-6)


def pieces(scene: Scene, output: Term, joints: Floats) -> Figure:
    """A piecewise-affine function, with a dot where one piece meets the next."""
    graph = Graph(scene, joints)
    graph.x = np.unique(np.concatenate([graph.x, joints[:, 0]]))
    graph.inside = scene.at(scene.domain, graph.x[:, None])
    graph.curve(graph.axes, output, color=BLUE, lw=1.6)
    if len(joints) < 70:
        graph.axes.plot(
            joints[:, 0], scene.at(output, joints), "o", color=INK, ms=3.5, clip_on=False
        )
        graph.words.append("The dots are the ends of its pieces.")
    return graph.figure("The network's output.")
