"""Runs workloads, and writes their tables and the chart to build/bench, or to WEIR_BENCH_DIR."""
import argparse
import html

import formats
import held
import kinds
import package
import serving
import shapes
import shards
import workloads
from measure import WORK

ALL = workloads.ALL | kinds.ALL | formats.ALL | held.ALL | shards.ALL | serving.ALL | package.ALL | shapes.ALL


def markdown(rows: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(rows[0]) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], rule, *rows[1:]])


def chart(title: str, rows: list[list[str]]) -> str:
    """A bar for the first figure of each row."""
    left, longest, pitch = 240, 400, 28
    scale = longest / max(float(row[1]) for row in rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="710" height="{50 + pitch * len(rows)}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             f'<text x="12" y="24" font-weight="bold">{html.escape(title)}: CPU seconds, less is better</text>']
    for number, (name, seconds, *_) in enumerate(rows):
        top, width = 40 + pitch * number, float(seconds) * scale
        colour = "#1b5f9c" if name.startswith("weir") else "#aab2ba"
        parts += [f'<text x="{left - 8}" y="{top + 15}" text-anchor="end">{html.escape(name)}</text>',
                  f'<rect x="{left}" y="{top}" width="{width:.0f}" height="20" fill="{colour}"/>',
                  f'<text x="{left + width + 6:.0f}" y="{top + 15}">{seconds}</text>']
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"among {', '.join(ALL)}; default: all")
    names = parser.parse_args().names or list(ALL)
    if not set(names) <= set(ALL):
        parser.error(f"the workloads are {', '.join(ALL)}")
    WORK.mkdir(parents=True, exist_ok=True)
    for name in names:
        title, rows = ALL[name].__doc__ or name, list(ALL[name]())
        section = f"## {title}\n\n{markdown(rows)}"
        print(section, flush=True)
        (WORK / f"{name}.md").write_text(section)
        if name == "peers":
            (WORK / "peers.svg").write_text(chart(title, rows[1:]))


if __name__ == "__main__":
    main()
