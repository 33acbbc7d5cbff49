"""Fail if a solver has slowed down, relative to a LAPACK yardstick timed in the same run."""

import argparse
import json
import sys
from pathlib import Path

LIMITS = Path(__file__).with_name("limits.json")
HEADROOM = 2.25  # for other processors and BLAS kernels; a threefold slowdown still fails


def ratios(run):
    """Each benchmark's best time over that of its group's yardstick. Noise only ever adds time."""
    yardsticks = {b["group"]: b["stats"]["min"] for b in run["benchmarks"] if b["name"].endswith("-yardstick]")}
    return {
        b["name"]: b["stats"]["min"] / yardsticks.get(b["group"], float("nan"))
        for b in run["benchmarks"]
        if not b["name"].endswith("-yardstick]")
    }


def limits_for(width, limits):
    """Where a width has no limit of its own yet, the one for the narrowest vectors stands in."""
    return limits["256-bit"] | limits.get(width, {})


def complaints(measured, limits):
    for name in sorted(measured.keys() | limits.keys()):
        if name not in measured:
            yield f"{name} is missing or was renamed"
        elif name not in limits:
            yield f"{name} has no limit; run make bench-limits"
        elif not measured[name] <= limits[name]:
            yield f"{name} takes {measured[name]:.3g} yardsticks, and the limit is {limits[name]:.3g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="written by pytest-benchmark")
    parser.add_argument("--refresh", action="store_true", help="set the limits from this run")
    arguments = parser.parse_args()
    run, limits = json.loads(arguments.json.read_text()), json.loads(LIMITS.read_text())
    # Our kernel's speed follows the vector width and the yardstick's does not, so each width has its limits.
    measured, width = ratios(run), f"{run['machine_info']['vector_bits']}-bit"
    if arguments.refresh:
        limits[width] = {name: float(f"{HEADROOM * ratio:.3g}") for name, ratio in measured.items()}
        LIMITS.write_text(json.dumps(limits, indent=2, sort_keys=True, allow_nan=False) + "\n")
    own = limits_for(width, limits)
    for name in sorted(measured.keys() & own.keys()):
        print(f"{name:<45} {measured[name]:8.3f} of at most {own[name]:.3f}")
    found = list(complaints(measured, own))
    print("\n".join(f"FAILED: {text}" for text in found) or f"The gate passes ({width} limits).")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
