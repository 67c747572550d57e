# What happens around a run: one run of a study at a time, and a few plain lines at its end.

import atexit
import signal
import threading
from contextlib import ExitStack

from snakemake.common import NOTHING_TO_BE_DONE_MSG

from crossneedle.inference.plans import explain_left_out, left_out
from crossneedle.inference.runs import WorkflowRun
from crossneedle.runner.gate import status_of
from crossneedle.runner.snakemake_log import RunLog
from crossneedle.io.files import locked

RUN_LOG = RunLog(quiet=bool(workflow.output_settings.quiet), wanted=NOTHING_TO_BE_DONE_MSG)
HELD = ExitStack()
atexit.register(HELD.close)
INTERRUPTED = threading.Event()

if workflow.is_main_process:
    logger.addFilter(RUN_LOG)


def note_interrupt(number, frame):
    INTERRUPTED.set()
    raise KeyboardInterrupt


def compile_stan_ahead():
    """Start compiling what the fits of this run need, so that it happens while the models answer.

    This is no rule, since a run that fails must not wait for it, and no result depends on when it happened.
    """
    due = {job.name for job in workflow.dag.needrun_jobs()}
    if programs := [name for step, names in STAN_PROGRAMS_OF_RULE.items() if step in due for name in names]:
        from crossneedle.analysis.posteriors.compile import compile_in_background

        compile_in_background(programs)


onstart:
    if not (
        SETTINGS.models or SETTINGS.counts or {"scan", "prompts"} & set(workflow.dag_settings.targets)
    ):
        sys.exit(f"The study {NOTHING_TO_MEASURE} The target `scan` needs none.")
    # In place of Snakemake's own lock, which a killed run leaves behind.
    busy = f"Another run of the study {SETTINGS.study} is at work here. Wait for it, or stop it."
    HELD.enter_context(locked(Path(WORK, "lock"), lambda: sys.exit(busy)))
    retire_stale_results()
    compile_stan_ahead()
    if SETTINGS.models or IS_SCANNED:
        WorkflowRun.begin(Path(RUN), asks_gate=asks_gate(), on_cluster=ON_CLUSTER)
    signal.signal(signal.SIGINT, note_interrupt)
    RUN_LOG.running = True


onsuccess:
    record_results()
    if SUMMARY in outputs_of(workflow.dag.finished_jobs):
        print(f"\n{Path(SUMMARY).read_text(encoding='utf-8')}", flush=True)
    if waiting := outdated.what_waits(Path(RESULTS)):
        print(f"\n{waiting}", flush=True)
    if reasons := left_out(set(DESCRIPTIONS) & set(outputs_of(workflow.dag.jobs))):
        sys.exit(f"\n{explain_left_out(dict(sorted(reasons.items())))}")
    if any(job.name == "gate" for job in workflow.dag.finished_jobs):
        print(Path(GATE_FILES[1]).read_text(encoding="utf-8"), flush=True)
        if status := status_of(Path(GATE_FILES[0])):
            sys.exit(status)


onerror:
    stopped = "Stopped. Every answer so far is stored: run the same command to go on."
    failures = RUN_LOG.failures()
    print("", *([stopped] if INTERRUPTED.is_set() else failures), sep="\n", file=sys.stderr)
