#!/usr/bin/env python3
"""Size a fleet from a stepped load test of one instance.

Reads a CSV with one row per request and the columns target_rps, latency_ms
and ok (1 or 0). Exits 1 if the lowest stage fails, and 2 on bad input.
"""

import argparse
import csv
import math
import sys
from dataclasses import dataclass, field

MIN_SAMPLES = 1000
RATE_TOLERANCE = 0.05
COLUMNS = ("target_rps", "latency_ms", "ok")


@dataclass
class Stage:
    """The requests sent at one target rate."""

    latencies: list[float] = field(default_factory=list)
    errors: int = 0


def positive(text: str) -> float:
    """Parse a finite number above zero."""
    value = float(text)
    if not 0 < value < math.inf:
        raise ValueError(f"{text!r} is not a positive number")
    return value


def read_stages(path: str) -> dict[float, Stage]:
    """Group the file's rows by target rate."""
    stages: dict[float, Stage] = {}
    with open(path, encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="")
        if not set(COLUMNS) <= set(rows.fieldnames or ()):
            raise ValueError(f"the header must contain {','.join(COLUMNS)}")
        for row in rows:
            try:
                target = positive(row["target_rps"])
                latency = float(row["latency_ms"])
            except ValueError as error:
                raise ValueError(f"line {rows.line_num}: {error}") from error
            if not 0 <= latency < math.inf or row["ok"] not in ("0", "1"):
                raise ValueError(
                    f"line {rows.line_num}: need latency_ms >= 0 and ok of 0 or 1"
                )
            stage = stages.setdefault(target, Stage())
            stage.latencies.append(latency)
            stage.errors += row["ok"] == "0"
    if not stages:
        raise ValueError("no requests in the file")
    return stages


def parse_args() -> argparse.Namespace:
    """Read and check the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("csv", help="the results file")
    add("--seconds", type=positive, required=True, help="length of each stage")
    add("--p99-ms", type=positive, required=True, help="highest acceptable p99")
    add("--peak-rps", type=positive, required=True, help="traffic to plan for")
    add("--max-errors", type=float, default=0.01, help="share of requests (0.01)")
    add("--utilization", type=positive, default=0.7, help="share of capacity (0.7)")
    add("--spare", type=int, default=1, help="instances that may be lost (1)")
    args = parser.parse_args()
    if not 0 <= args.max_errors < 1 or args.utilization > 1 or args.spare < 0:
        parser.error("need 0 <= --max-errors < 1, --utilization <= 1, --spare >= 0")
    return args


def main() -> int:
    """Print a verdict for each stage, then the instance count."""
    args = parse_args()
    try:
        stages = read_stages(args.csv)
    except (OSError, ValueError, csv.Error) as error:
        print(f"{args.csv}: {error}", file=sys.stderr)
        return 2

    capacity = 0.0
    failed = False
    print("  target delivered   p99 ms  errors  verdict")
    for target, stage in sorted(stages.items()):
        count = len(stage.latencies)
        rate = count / args.seconds
        p99 = sorted(stage.latencies)[math.ceil(count * 99 / 100) - 1]
        errors = stage.errors / count
        checks = {
            "too few samples": count < MIN_SAMPLES,
            "rate off target": abs(rate - target) > target * RATE_TOLERANCE,
            "too slow": p99 > args.p99_ms,
            "too many errors": errors > args.max_errors,
        }
        faults = ", ".join(name for name, broken in checks.items() if broken)
        print(f"{target:8g} {rate:9.1f} {p99:8.1f} {errors:7.2%}  {faults or 'pass'}")
        failed = failed or bool(faults)
        if not failed:
            capacity = (count - stage.errors) / args.seconds

    if not capacity:
        print("The lowest stage failed, so capacity is unknown.", file=sys.stderr)
        return 1
    # Round first, so that floating-point noise cannot add an instance.
    needed = math.ceil(round(args.peak_rps / (capacity * args.utilization), 9))
    bound = "" if failed else " (a lower bound: no stage failed)"
    print(f"Capacity: {capacity:.1f} requests per second per instance{bound}")
    print(f"Instances: {needed + args.spare}, including {args.spare} spare")
    return 0


if __name__ == "__main__":
    sys.exit(main())
