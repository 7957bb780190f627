"""The tables and the plot that topics.py puts in the docs."""

from typing import Any

from harness import DOCS, merged_table, update_section

Results = dict[str, dict[str, Any]]

PAGE = "speed.md"
LABELS = {"bigartm10": "BigARTM", "bigartm10 cheapest": "BigARTM (one document pass)"}


def write_results(results: Results) -> None:
    """The rows of corpora that have no results stay as they are."""
    tables = {
        "corpora": corpora(results),
        "models": models(results),
        "iteration": iteration(results),
        "command": command(results),
        "sim": sim(results),
    }
    for name, table in tables.items():
        update_section(PAGE, name, table)


def per_pass(curve: list[dict[str, Any]]) -> float:
    return curve[-1]["seconds"] / curve[-1]["passes"]


def corpora(results: Results) -> str:
    rows = [[name, *(f"{n:,}" for n in result["size"])] for name, result in results.items()]
    table = merged_table(
        PAGE, "corpora", ["Training counts", "Documents", "Terms", "Non-zeros", "Tokens"], rows, 1
    )
    return f"{table}\n\nHardware: {'; '.join({r['hardware'] for r in results.values()})}."


def models(results: Results) -> str:
    rows = []
    for name, result in results.items():
        ends = {"plsasim, default stop": result["ours"]["default"]}
        for peer, curve in result["peers"].items():
            best = min(curve, key=lambda point: point["perplexity"])
            ends[f"{LABELS.get(peer, peer)} {best['version']}"] = best
        rows += [
            [name, model, end["passes"], f"{end['seconds']:.1f}", f"{end['perplexity']:.0f}",
             f"{end['npmi']:.3f}", f"{end['diversity']:.2f}"]
            for model, end in ends.items()
        ]  # fmt: skip
    return merged_table(
        PAGE,
        "models",
        ["", "Model", "Passes", "Seconds", "Perplexity", "NPMI", "Diversity"],
        rows,
        2,
    )


def iteration(results: Results) -> str:
    rows = []
    for name, result in results.items():
        ours = result["ours"]["plsa_iteration"]
        peers = (per_pass(result["peers"][peer]) for peer in ("tomotopy", "bigartm10 cheapest"))
        cells = [f"{1000 * seconds:.0f} ms (**{seconds / ours:.1f}x**)" for seconds in peers]
        rows.append([name, f"{1000 * ours:.1f} ms", *cells])
    return merged_table(
        PAGE, "iteration", ["", "PLSA iteration", "tomotopy sweep", "BigARTM pass"], rows, 1
    )


def command(results: Results) -> str:
    rows = [
        [name, f"{result['command']['seconds']:.1f} s", f"{result['command']['megabytes']:.0f} MB",
         f"{100 * per_pass(result['peers']['tomotopy']):.1f} s"]
        for name, result in results.items()
    ]  # fmt: skip
    return merged_table(
        PAGE, "command", ["", "`plsasim fit`", "Peak memory", "100 tomotopy sweeps"], rows, 1
    )


def sim(results: Results) -> str:
    rows = []
    for name, result in results.items():
        plain, boosted = result["sim"]["PLSA"], result["sim"]["PLSA-SIM"]
        cells = [
            f"{plain[m]:.1f} → {boosted[m]:.1f} ({boosted[m] / plain[m] - 1:+.0%})" for m in plain
        ]
        rows.append([name, *cells])
    return merged_table(PAGE, "sim", ["PLSA → PLSA-SIM", "TC-PMI", "TC-PMI-nSIM"], rows, 1)


def plot(results: Results) -> None:
    import matplotlib

    matplotlib.use("svg")
    matplotlib.rcParams.update({"svg.hashsalt": "plsasim", "svg.fonttype": "none"})
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(
        1, len(results), figsize=(11, 3.6), squeeze=False, layout="constrained"
    )
    for axis, (name, result) in zip(axes[0], results.items(), strict=True):
        goal = result["peers"]["tomotopy"][-1]["perplexity"]
        for model, curve in ({"plsasim": result["ours"]["curve"]} | result["peers"]).items():
            points = [(point["seconds"], point["perplexity"]) for point in curve]
            axis.plot(*zip(*points, strict=True), marker=".", label=LABELS.get(model, model))
        axis.axhline(goal, color="grey", linewidth=0.7, linestyle="--")
        axis.set(title=name, xscale="log", xlabel="seconds", ylim=(0.94 * goal, 1.7 * goal))
        axis.xaxis.set_major_formatter("{x:g}")
        axis.spines[["top", "right"]].set_visible(False)
    axes[0, 0].set_ylabel("held-out perplexity (lower is better)")
    figure.legend(
        *axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False
    )
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})
