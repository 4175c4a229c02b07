"""Prints the main speed tables, each beside its peer. Run it on an idle machine."""

import subprocess
import sys

from benchmarks import cohorts

PARTS = ("default_job", "search_speed", "serving", "scale")

if __name__ == "__main__":
    shared = cohorts.parser(__doc__).parse_args().shared
    for part in PARTS:
        print(f"\n## {part}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{part}", "--shared", shared], check=True)
