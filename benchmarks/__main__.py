"""Print the named suites, or all of them, as Markdown tables."""

import importlib
import pkgutil
import sys
import warnings

import benchmarks
from benchmarks.harness import Row


def main(wanted: list[str]) -> int:
    modules = {
        entry.name: importlib.import_module(f"benchmarks.{entry.name}")
        for entry in pkgutil.iter_modules(benchmarks.__path__)
        if not entry.name.startswith("_")
    }
    suites = {name: module for name, module in modules.items() if hasattr(module, "measure")}
    if unknown := set(wanted) - set(suites):
        print(f"There is no suite {min(unknown)}. There are: {', '.join(suites)}.", file=sys.stderr)
        return 2
    warnings.simplefilter("ignore")
    for name in wanted or suites:
        print(f"\n## {name}\n\n| what | against | measured | target |\n|---|---|---|---|")
        for row in suites[name].measure():
            print(_line(row), flush=True)
    return 0


def _line(row: Row) -> str:
    target = f"{row.target}: **missed**" if row.met is not None and not row.met else row.target
    return f"| {row.what} | {row.against} | {row.measured} | {target} |"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
