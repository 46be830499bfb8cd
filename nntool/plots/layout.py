"""Where a diagram's parts go, in inches at full size: one row of layers, with wires routed around it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

Point = tuple[float, float]

ROW = 0.44  # from one weight box to the next
END = 0.3  # the side of an input's or an output's square
CAPTION = 0.3  # room for a name above a part, or a size below
DELAY = 0.56  # extra width of a layer that has delays
_LAYER = 1.85
_END_PITCH = 1.0
_TRACK = 0.14  # between parallel wires
_CLEARANCE = 0.16


class DiagramLink(NamedTuple):
    """A weight, by the position of its source among the diagram's inputs followed by its layers."""

    source: int
    delays: tuple[int, ...] = (0,)


class DiagramPart(NamedTuple):
    """An input, an output (with one link) or a layer (with a transfer function)."""

    name: str
    size: int
    links: tuple[DiagramLink, ...] = ()
    transfer: str = ""
    bias: bool = False
    multiplies: bool = False

    @property
    def rows(self) -> int:
        """The number of weight and bias boxes."""
        return len(self.links) + self.bias

    @property
    def delayed(self) -> bool:
        """Whether any weight has taps."""
        return any(link.delays != (0,) for link in self.links)


class Box(NamedTuple):
    """A part in its place: its left edge and the height of its middle."""

    part: DiagramPart
    left: float
    y: float

    @property
    def width(self) -> float:
        return _LAYER + DELAY * self.part.delayed if self.part.transfer else END

    @property
    def height(self) -> float:
        return max(self.part.rows, 2) * ROW + 0.16 if self.part.transfer else END

    def port(self, row: int) -> Point:
        """Return where the wire of a row, counted from the top, meets the left edge."""
        return self.left, self.y + ((self.part.rows - 1) / 2 - row) * ROW


class Wire(NamedTuple):
    """The corners of a connection between two boxes, which are given by position."""

    source: int
    destination: int
    points: list[Point]


class DiagramLayout(NamedTuple):
    """The boxes (inputs, layers, outputs), the wires, and the left, right, bottom and top of it all."""

    boxes: list[Box]
    wires: list[Wire]
    bounds: tuple[float, float, float, float]


def arrange(
    inputs: Sequence[DiagramPart], layers: Sequence[DiagramPart], outputs: Sequence[DiagramPart]
) -> DiagramLayout:
    """Place the parts from left to right. Wires that skip a layer pass above, and feedback passes below."""
    parts = [part._replace(links=tuple(sorted(part.links))) for part in (*inputs, *layers, *outputs)]
    columns = [0] * len(inputs) + list(range(1, len(layers) + 1)) + [len(layers) + 1] * len(outputs)

    # Each gap between columns holds vertical tracks: first one per source, then one per arriving detour.
    arrivals = _arrival_tracks(parts, columns)
    boxes: list[Box] = []
    left = 0.0
    for column in range(len(layers) + 2):
        members = [i for i, place in enumerate(columns) if place == column]
        detours = max((track + 1 for (i, _), track in arrivals.items() if i in members), default=0)
        left += _TRACK * detours
        for rank, i in enumerate(members):
            boxes.append(Box(parts[i], left, _height(column, rank, len(members), layers)))
        left += max((boxes[i].width for i in members), default=0) + 2 * _CLEARANCE + _TRACK * len(members)

    wires = _route(boxes, columns, arrivals)
    corners = [point for wire in wires for point in wire.points]
    for box in boxes:
        reach, overhang = box.height / 2 + CAPTION, 0 if box.part.transfer else CAPTION
        corners += [(box.left - overhang, box.y - reach), (box.left + box.width + overhang, box.y + reach)]
    xs, ys = zip(*corners or [(0.0, 0.0)], strict=True)
    return DiagramLayout(boxes, wires, (min(xs) - 0.1, max(xs) + 0.1, min(ys) - 0.1, max(ys) + 0.1))


def junctions(wires: Sequence[Wire]) -> list[Point]:
    """Return the points at which the wires from one source part company."""
    found = []
    for source in {wire.source for wire in wires}:
        segments = [pair for wire in wires if wire.source == source for pair in pairwise(wire.points)]
        for x, y in {end for _, end in segments}:
            directions = {
                ((end_x > x) - (end_x < x), (end_y > y) - (end_y < y))
                for (x0, y0), (x1, y1) in segments
                if min(x0, x1) <= x <= max(x0, x1) and min(y0, y1) <= y <= max(y0, y1)
                for end_x, end_y in ((x0, y0), (x1, y1))
            }
            if len(directions - {(0, 0)}) > 2:
                found.append((x, y))
    return found


def _height(column: int, rank: int, count: int, layers: Sequence[DiagramPart]) -> float:
    """Inputs hang down from the first weight and outputs pile up, so that no two wires share a line."""
    if column == 0:
        first_weight = max(layers[0].rows - 1, 0) / 2 * ROW if layers else 0.0
        return first_weight - rank * _END_PITCH
    return (count - 1 - rank) * _END_PITCH


def _arrival_tracks(parts: Sequence[DiagramPart], columns: Sequence[int]) -> dict[tuple[int, int], int]:
    """Number the tracks of detours, by part and row, outwards from the column that they reach."""
    tracks = {}
    used: Counter[tuple[int, bool]] = Counter()
    for i, part in enumerate(parts):
        spans = [columns[i] - columns[link.source] for link in part.links]
        above = [row for row, span in enumerate(spans) if span > 1]
        below = [row for row, span in enumerate(spans) if span < 1]
        for row in above + below[::-1]:
            side = columns[i], row in above
            tracks[i, row] = used[side] + (not part.transfer)  # one further out, to clear an output's name
            used[side] += 1
    return tracks


def _route(boxes: Sequence[Box], columns: Sequence[int], arrivals: dict[tuple[int, int], int]) -> list[Wire]:
    def departure(source: int) -> float:
        box, rank = boxes[source], source if columns[source] == 0 else 0
        return box.left + box.width + _CLEARANCE + _TRACK * (rank + 0.5)

    def arrival(i: int, row: int) -> float:
        return boxes[i].left - _CLEARANCE - _TRACK * (arrivals[i, row] + 0.5)

    # The detours that leave one source on one side share a lane.
    reaches: dict[tuple[int, bool], list[float]] = {}
    for i, row in arrivals:
        source = boxes[i].part.links[row].source
        reaches.setdefault((source, source < i), [departure(source)]).append(arrival(i, row))
    lanes = _lanes(boxes, {key: (min(xs), max(xs)) for key, xs in reaches.items()})

    wires = []
    for i, box in enumerate(boxes):
        for row, link in enumerate(box.part.links):
            origin, x, port = boxes[link.source], departure(link.source), box.port(row)
            points = [(origin.left + origin.width, origin.y), (x, origin.y)]
            if (i, row) in arrivals:
                lane = lanes[link.source, link.source < i]
                points += [(x, lane), (arrival(i, row), lane)]
            wires.append(Wire(link.source, i, [*points, (points[-1][0], port[1]), port]))
    return wires


def _lanes(
    boxes: Sequence[Box], reaches: dict[tuple[int, bool], tuple[float, float]]
) -> dict[tuple[int, bool], float]:
    """Give each detour a height clear of the layers, the shortest nearest. Those far apart may share one."""
    clear = max((box.height / 2 for box in boxes), default=0) + CAPTION + 0.1
    top = max([clear, *(box.y + _TRACK for box in boxes)])
    levels: dict[tuple[int, bool], int] = {}
    for key, (start, stop) in sorted(reaches.items(), key=lambda item: item[1][1] - item[1][0]):
        met = [k for k in levels if k[1] == key[1] and reaches[k][0] <= stop and start <= reaches[k][1]]
        levels[key] = max((levels[k] + 1 for k in met), default=0)
    return {key: top + n * _TRACK if key[1] else -clear - n * _TRACK for key, n in levels.items()}
