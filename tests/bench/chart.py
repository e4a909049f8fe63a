"""Draws the README's chart: how many times as fast as the fastest peer, on a log scale."""

from html import escape
from math import log

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 110, 215, 58, 24
TICKS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
STYLE = "text{font:13px system-ui,sans-serif;fill:#1f2933}.note{fill:#52606d;font-size:12px}"


def draw(rows: list[tuple[str, float, str, float]]) -> str:
    """Each row is a workload, svmpool's seconds, the peer and its seconds."""
    largest = max(2, *(theirs / ours for _, ours, _, theirs in rows))
    bottom = TOP + ROW * len(rows)

    def x_of(ratio: float) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * log(max(ratio, 1)) / log(largest), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 12}" role="img">',
        f'<style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>',
        '<text x="12" y="22" font-weight="600">Training speed against the fastest peer</text>',
    ]
    for tick in (tick for tick in TICKS if tick <= largest):
        parts.append(f'<path d="M{x_of(tick)} {TOP - 6}V{bottom}" stroke="#d9e2ec"/>'
                     f'<text class="note" x="{x_of(tick)}" y="{TOP - 12}" text-anchor="middle">'
                     f'{tick}×</text>')
    for place, (name, ours, peer, theirs) in enumerate(sorted(rows, key=lambda r: r[1] / r[3])):
        y, end = TOP + ROW * place, x_of(theirs / ours)
        parts.append(
            f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{escape(name)}</text>'
            f'<path d="M{LEFT} {y + 9}H{end}" stroke="#1565c0" stroke-width="16"/>'
            f'<text x="{end + 6}" y="{y + 13}">{theirs / ours:.1f}× <tspan class="note">'
            f'{ours:.2g} s; {peer} {theirs:.3g} s</tspan></text>')
    return "\n".join([*parts, "</svg>\n"])
