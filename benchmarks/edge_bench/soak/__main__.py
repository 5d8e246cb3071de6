"""python -m edge_bench.soak: prints a JSON report, and exits with 1 if it lists any fault."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from edge_bench.soak.running import soak
from edge_bench.soak.work import Site


def main() -> int:
    parser = argparse.ArgumentParser(description="Ask, record, import and sync from several processes on one home.")
    parser.add_argument("--minutes", type=float, default=60, help="not counting pauses of the machine (default 60)")
    parser.add_argument("--cores", type=float, default=0.5, help="the processor time to use in all (default 0.5)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder in which to leave the homes")
    args = parser.parse_args()
    if args.minutes <= 0 or args.cores <= 0:
        parser.error("--minutes and --cores must be above 0")
    if args.keep and args.keep.exists():
        parser.error(f"{args.keep} exists")
    with tempfile.TemporaryDirectory() as scratch:
        report = soak(Site((args.keep or Path(scratch)).absolute()), args.minutes * 60, args.cores)
    print(json.dumps(report, indent=1))
    return 1 if report["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
