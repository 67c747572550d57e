"""How quick a report is in Chromium. `paper_shape.py --keep FOLDER` makes one of 270,000 answers."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.browser import browser

_TIMED = """new Promise(done => {{
    const start = performance.now();
    {action};
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
}})"""
_ACTIONS = {
    "Filtering by outcome": "form.elements.outcome.selectedIndex = 1; filter()",
    "Searching for a word": "form.elements.word.value = 'e'; filter()",
    "Opening a pair": "document.querySelector('.pair').open = true",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    report = parser.parse_args().report
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        browser(shutil.which("chromium"), profile) as window,
    ):
        window.resize(1280)
        window.open(report)
        opened, pairs, is_sample = window.evaluate("[performance.now(), data.pairs.length, isSample]")
        print(f"Opening {report.stat().st_size / 1e6:.1f} MB: {opened:,.0f} ms")
        print(f"It holds {pairs:,} pairs, {'a sample' if is_sample else 'which is all of them'}.")
        for name, action in _ACTIONS.items():
            print(f"{name}: {window.evaluate(_TIMED.format(action=action)):,.0f} ms")


if __name__ == "__main__":
    main()
