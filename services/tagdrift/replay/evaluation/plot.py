"""The paper's Figure 6, score against rank, as an SVG that needs nothing else."""

import numpy as np

from tagdrift.movement.counts import Floats

_WIDTH, _HEIGHT = 720, 420
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 590, 56, 364
_POINTS = 200

# Okabe and Ito's colours, and a dash each, so that no line is told by colour alone.
_STROKES = (
    ("#0072b2", "none"),
    ("#56b4e9", "9 4"),
    ("#009e73", "2 3"),
    ("#e69f00", "10 3 2 3"),
    ("#cc79a7", "5 3"),
    ("#222222", "none"),
)


def score_by_rank(movement: dict[str, Floats]) -> str:
    """Each measure's scores in falling order, scaled to run from 1 to 0."""
    pairs = len(next(iter(movement.values())))
    # The steep part is the first few ranks, which even steps would skip.
    steps = np.append(np.linspace(1, pairs, _POINTS), np.geomspace(1, pairs, _POINTS // 4))
    ranks = np.unique(steps.round().astype(int))
    title = f"Movement score against rank, {pairs:,} pair{'s' * (pairs > 1)} of frames"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        f'width="{_WIDTH}" role="img" font-family="sans-serif" font-size="13" fill="#333">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        _text(_LEFT, 30, title, 'font-size="16" font-weight="bold"'),
        *_axes(pairs),
    ]
    for line, ((name, scores), (colour, dash)) in enumerate(
        zip(movement.items(), _STROKES, strict=True)
    ):
        scaled = (np.sort(scores)[::-1] - scores.min()) / (np.ptp(scores) or 1)
        points = " ".join(f"{_x(rank, pairs):.1f},{_y(scaled[rank - 1]):.1f}" for rank in ranks)
        stroke = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dash}"'
        y = _TOP + 8 + 22 * line
        parts += [
            f'<polyline points="{points}" {stroke} stroke-linejoin="round"/>',
            f'<path d="M{_RIGHT + 18} {y}h30" {stroke}/>',
            _text(_RIGHT + 55, y + 4, name),
        ]
    return "\n".join([*parts, "</svg>\n"])


def _axes(pairs: int) -> list[str]:
    parts = []
    for score in np.linspace(0, 1, 6):
        parts.append(f'<path d="M{_LEFT} {_y(score):.1f}H{_RIGHT}" stroke="#e2e2e2"/>')
        parts.append(_text(_LEFT - 8, _y(score) + 4, f"{score:.1f}", 'text-anchor="end"'))
    step = next(m * 10**e for e in range(12) for m in (1, 2, 5) if m * 10**e * 7 >= pairs)
    middle = 'text-anchor="middle"'
    for rank in sorted({1, *range(step, pairs + 1, step)}):
        parts.append(f'<path d="M{_x(rank, pairs):.1f} {_BOTTOM}v5" stroke="#888"/>')
        parts.append(_text(_x(rank, pairs), _BOTTOM + 20, f"{rank:,}", middle))
    upright = f'{middle} transform="rotate(-90)"'
    return [
        *parts,
        _text((_LEFT + _RIGHT) / 2, _HEIGHT - 14, "Rank under each measure", middle),
        _text(-(_TOP + _BOTTOM) / 2, 20, "Score, from least (0) to most movement (1)", upright),
    ]


def _x(rank: int, pairs: int) -> float:
    return _LEFT + (_RIGHT - _LEFT) * (rank - 1) / max(pairs - 1, 1)


def _y(score: float) -> float:
    return _BOTTOM - (_BOTTOM - _TOP) * score


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{text}</text>'
