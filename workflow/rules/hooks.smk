# What happens around a run: one run of a study at a time, and a few plain lines at its end.

import time
from contextlib import ExitStack

from crossneedle.cli.snakemake_log import Failures, is_news
from crossneedle.core.locks import locked

FAILURES = Failures()
HELD = ExitStack()
STARTED = time.time()
SUMMARY = Path(RESULTS, "summary.txt")

if workflow.is_main_process:
    logger.addFilter(FAILURES)
    if workflow.output_settings.quiet:
        logger.addFilter(is_news)


onstart:
    # In place of Snakemake's own lock, which a killed run leaves behind.
    busy = f"Another run of the study {SETTINGS.study} is at work here. Wait for it, or stop it."
    HELD.enter_context(locked(Path(WORK, "lock"), lambda: sys.exit(busy)))


onsuccess:
    if SUMMARY.exists() and SUMMARY.stat().st_mtime >= STARTED:
        print(f"\n{SUMMARY.read_text(encoding='utf-8')}", flush=True)


onerror:
    wiring.forget_unfinished_plans(Path(WORK, "models"))
    HELD.close()
    if FAILURES.interrupted:
        print("\nStopped. Every answer so far is stored: run the same command to go on.", file=sys.stderr)
    else:
        broken_models.close_failed_run(FAILURES.messages(), Path(LOGS, "models"), MODEL_IDS)
