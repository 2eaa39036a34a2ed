"""Draws each compiler's compile time against its programs' run time, as ratios to the first compiler's."""

from pathlib import Path

from bench.commands import run

_COLOURS = ("#444444", "#d1495b", "#999999", "#edae49")


def draw(points: dict[str, list[tuple[float, float]]], path: Path) -> None:
    """A compiler's last point is its mean, and the others are the workloads."""
    lines = ["set terminal svg size 720,400 font 'sans,13' background 'white'", f"set output '{path.name}'",
             "set logscale x", "set xrange [0.01:1.5]", "set grid", "set key outside top center horizontal",
             "set xlabel 'compile time, against llc -O2 (small marks: workloads; large: their mean)'",
             "set ylabel 'run time, against llc -O2'"]
    plots = []
    for index, ((name, figures), colour) in enumerate(zip(points.items(), _COLOURS)):
        lines += [f"$data{index} << END",
                  *(f"{x} {y} {1.5 if at == len(figures) else 0.5}" for at, (x, y) in enumerate(figures, 1)), "END"]
        plots.append(f"$data{index} with points pointtype 7 pointsize variable linecolor '{colour}' title '{name}'")
    script = path.with_suffix(".gnuplot")
    script.write_text("\n".join([*lines, "plot " + ", ".join(plots), ""]))
    run(["gnuplot", script.name], cwd=path.parent)
