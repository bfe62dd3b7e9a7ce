#!/usr/bin/env python3
# LEEWAY HEADER — DO NOT REMOVE
#
# REGION: AI.RAG
# TAG: AI.RAG.SCORE_RETRIEVAL
#
# 5WH:
# WHAT = Scorer for ranked retrieval results
# WHY = Answer quality alone does not show whether search found the evidence
# WHO = skillbake maintainers
# WHERE = skills/rag-knowledge/rag-systems/scripts/score_retrieval.py
# WHEN = 2026
# HOW = Compare each query's first k results with its labelled sections
#
# LICENSE:
# MIT
"""Score ranked retrieval results against relevance labels.

Each input line is a JSON object with "query" (a string), "relevant" and
"retrieved" (lists of string identifiers, the latter in rank order).
Exit status: 0 passed, 1 recall below --min-recall, 2 bad input.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from math import isclose
from pathlib import Path
from statistics import fmean


@dataclass(frozen=True)
class Case:
    query: str
    relevant: frozenset[str]
    retrieved: list[str]


def identifiers(value: object, field: str) -> list[str]:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return value
    raise ValueError(f'"{field}" must be a list of strings')


def parse(line: str) -> Case:
    row = json.loads(line.strip())
    if isinstance(row, dict) and isinstance(row.get("query"), str):
        return Case(
            row["query"],
            frozenset(identifiers(row.get("relevant"), "relevant")),
            identifiers(row.get("retrieved"), "retrieved"),
        )
    raise ValueError('expected an object with a string "query"')


def load(path: Path) -> list[Case]:
    cases: list[Case] = []
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, start=1):
            if line.strip():
                try:
                    cases.append(parse(line))
                except ValueError as error:
                    raise ValueError(f"line {number}: {error}") from error
    return cases


def recall(case: Case, k: int) -> float:
    return len(case.relevant.intersection(case.retrieved[:k])) / len(case.relevant)


def reciprocal_rank(case: Case, k: int) -> float:
    for rank, item in enumerate(case.retrieved[:k], start=1):
        if item in case.relevant:
            return 1 / rank
    return 0.0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="JSON Lines file, one query per line")
    parser.add_argument("-k", type=int, default=5, help="results to score (default 5)")
    parser.add_argument(
        "--min-recall", type=float, default=0.0, help="fail below this mean recall"
    )
    args = parser.parse_args()
    k: int = args.k
    minimum: float = args.min_recall
    if k < 1:
        parser.error("-k must be at least 1")
    if not 0 <= minimum <= 1:
        parser.error("--min-recall must be between 0 and 1")

    try:
        cases = load(args.run)
    except (OSError, ValueError) as error:
        print(f"{args.run}: {error}", file=sys.stderr)
        return 2
    scored = [case for case in cases if case.relevant]
    if not scored:
        print(f"{args.run}: no query has a relevant identifier", file=sys.stderr)
        return 2

    mean_recall = fmean(recall(case, k) for case in scored)
    ranks = [reciprocal_rank(case, k) for case in scored]
    print(f"queries: {len(scored)} scored, {len(cases) - len(scored)} unanswerable")
    print(f"recall@{k}: {mean_recall:.3f}")
    print(f"hit@{k}: {fmean(rank > 0 for rank in ranks):.3f}")
    print(f"mrr@{k}: {fmean(ranks):.3f}")
    for case in scored:
        if missed := case.relevant.difference(case.retrieved[:k]):
            print(f"missed for {case.query!r}: {', '.join(sorted(missed))}")

    if mean_recall < minimum and not isclose(mean_recall, minimum):
        print(f"recall@{k} is below {minimum}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
