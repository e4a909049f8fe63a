"""Draws the README's chart: how many times as fast as the fastest peer, on a log scale."""

from dataclasses import dataclass
from html import escape
from math import log
from statistics import geometric_mean

from outcomes import Outcome, by_kind

WIDTH, LEFT, RIGHT, TOP, ROW, HEADING = 760, 110, 215, 52, 22, 32
TICKS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
COLOURS = ("#1565c0", "#00796b", "#78909c")  # by kind of data
STYLE = "text{font:13px system-ui,sans-serif;fill:#1f2933}.note{fill:#52606d;font-size:12px}" \
        ".title{font-weight:600}"


@dataclass(frozen=True, order=True)
class Bar:
    ratio: float
    name: str
    note: str


def bars_of(outcomes: list[Outcome]) -> list[Bar]:
    return sorted((Bar(ratio, each.workload.name,
                       f"{each.ours.train_s:.2g} s; {each.peer.trainer} {each.peer.train_s:.3g} s")
                   for each in outcomes if each.peer and (ratio := each.training_ratio(each.peer))),
                  reverse=True)


def draw(outcomes: list[Outcome]) -> str:
    """A group of bars for each kind of data, under its own mean."""
    groups = {title: bars for title, some in by_kind(outcomes).items() if (bars := bars_of(some))}
    largest = max([2, *(bars[0].ratio for bars in groups.values())])
    ticks = [tick for tick in TICKS if tick <= largest]

    def x_of(ratio: float) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * log(max(ratio, 1)) / log(largest), 1)

    parts = ['<text class="title" x="12" y="22">Training speed against the fastest peer</text>']
    parts += [f'<text class="note" x="{x_of(tick)}" y="{TOP - 6}" text-anchor="middle">'
              f'{tick}×</text>' for tick in ticks]
    y = TOP
    for (title, bars), colour in zip(groups.items(), COLOURS):
        y += HEADING
        parts.append(f'<text class="title" x="12" y="{y - 11}">{escape(title)} <tspan class="note">'
                     f'{geometric_mean(bar.ratio for bar in bars):.1f}× by geometric mean</tspan>'
                     '</text>')
        parts += [f'<path d="M{x_of(tick)} {y - 3}v{ROW * len(bars) + 2}" stroke="#d9e2ec"/>'
                  for tick in ticks]
        for bar in bars:
            end = x_of(bar.ratio)
            parts.append(
                f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{escape(bar.name)}</text>'
                f'<path d="M{LEFT} {y + 9}H{end}" stroke="{colour}" stroke-width="15"/>'
                f'<text x="{end + 6}" y="{y + 13}">{bar.ratio:.1f}× '
                f'<tspan class="note">{bar.note}</tspan></text>')
            y += ROW
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 12}" role="img">',
        f'<style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>',
        *parts, "</svg>\n"])
