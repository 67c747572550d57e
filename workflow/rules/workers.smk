# Has the rules' scripts run by processes that are used again, since starting one takes longer than most jobs.
# Snakemake has no option for this, so its method that starts a script's process is replaced.

import atexit

from snakemake.script import PythonScript

from crossneedle.runner.workers import WorkerPool

WORKERS = WorkerPool()
atexit.register(WORKERS.close)
# A version of Snakemake that lacks the method never calls ours, and so starts a process for each script.
RUN_IN_NEW_PROCESS = getattr(PythonScript, "execute_script", None)
# A script that has any of these needs what Snakemake sets up. So does one of a version that lacks them.
NEEDS_SNAKEMAKE = ("conda_env", "container_img", "env_modules", "shadow_dir", "bench_record")


def run_in_worker(script, file, *arguments, **options):
    """Run the file that Snakemake wrote for a script: in a worker if it can be, or else as Snakemake does."""
    # A workflow that includes this one has scripts of its own.
    is_ours = Path(str(getattr(script, "path", ""))).resolve().parent == Path(SCRIPTS)
    if not is_ours or any(getattr(script, name, True) for name in NEEDS_SNAKEMAKE):
        return RUN_IN_NEW_PROCESS(script, file, *arguments, **options)
    scratch = script.resources.get("tmpdir")
    WORKERS.run(file, {"TMPDIR": scratch} if scratch else {})


PythonScript.execute_script = run_in_worker
