"""The figures as Markdown tables, and as an SVG bar chart."""

from statistics import geometric_mean
from xml.sax.saxutils import escape

from timing import Row

COLUMN_WIDTH = 13
COLOURS = {"adcc": "#1f6fb4", "Enzyme": "#d98032"}
LEFT, PLOT_WIDTH, BAR_HEIGHT, TOP = 170, 480, 11, 56


def table_row(cells: list[str]) -> str:
    """Padded, so that a table also reads well as it is printed, row by row."""
    return f"| {cells[0]:20} | " + " | ".join(c.rjust(COLUMN_WIDTH) for c in cells[1:]) + " |"


def table_head(titles: list[str]) -> str:
    rules = ["-" * 20] + ["-" * (COLUMN_WIDTH - 1) + ":"] * (len(titles) - 1)
    return f"{table_row(titles)}\n{table_row(rules)}"


def kernel_head(tools: list[str]) -> str:
    titles = [title for tool in tools for title in (f"{tool} ms", "Cost", "MiB", "Build s")]
    return table_head(["Kernel", "Primal ms", *titles, *["Speed-up"] * (len(tools) == 2)])


def kernel_row(row: Row, tools: list[str]) -> str:
    cells = [f"{row.kernel} {row.size}", f"{row.primal_seconds() * 1e3:.4g}" if row.figures else ""]
    for tool in tools:
        if figures := row.figures.get(tool):
            cells += [f"{figures.derivative_seconds * 1e3:.4g}", f"{row.cost(tool):.2f}",
                      f"{figures.peak_kib / 1024:.0f}", f"{figures.build_seconds:.2f}"]
        else:
            cells += ["failed", "", "", ""]
    if len(tools) == 2:
        speedup = row.speedup()
        cells.append(f"{speedup:.2f}x" if speedup else "")
    return table_row(cells)


def summary(rows: list[Row], tools: list[str]) -> str:
    parts = []
    for tool in tools:
        costs = [row.cost(tool) for row in rows if tool in row.figures]
        mean = f"costs {geometric_mean(costs):.2f} times the primal" if costs else "failed"
        parts.append(f"{tool} {mean} ({len(costs)} of {len(rows)} rows right)")
    if speedups := [speedup for row in rows if (speedup := row.speedup())]:
        parts.append(f"the speed-up is {geometric_mean(speedups):.2f}x (worst row "
                     f"{min(speedups):.2f}x)")
    return f"Geometric means: {'; '.join(parts)}."


def label(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(text)}</text>'


def chart(title: str, rows: list[Row], tools: list[str]) -> str:
    """A bar for each tool and row: the derivative's time over the primal's."""
    longest = max((row.cost(tool) for row in rows for tool in row.figures), default=1)
    pitch = BAR_HEIGHT * len(tools) + 7
    width, height = LEFT + PLOT_WIDTH + 60, TOP + pitch * len(rows) + 10
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             'font-family="sans-serif" font-size="11">',
             '<rect width="100%" height="100%" fill="white"/>',
             label(10, 20, f"{title}: time over the primal's (shorter is better)",
                   'font-size="14"')]
    for k, tool in enumerate(tools):
        parts.append(label(LEFT + 70 * k, 42, tool, f'fill="{COLOURS[tool]}" font-weight="bold"'))
    for i, row in enumerate(rows):
        top = TOP + pitch * i
        parts.append(label(LEFT - 8, top + pitch / 2, f"{row.kernel} {row.size}",
                           'text-anchor="end"'))
        for k, tool in enumerate(tools):
            y, is_right = top + BAR_HEIGHT * k, tool in row.figures
            length = PLOT_WIDTH * row.cost(tool) / longest if is_right else 0
            parts += [f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR_HEIGHT - 1}" '
                      f'fill="{COLOURS[tool]}"/>',
                      label(LEFT + length + 4, y + BAR_HEIGHT - 2,
                            f"{row.cost(tool):.2f}" if is_right else "failed", 'font-size="10"')]
    return "\n".join([*parts, "</svg>", ""])
