# Has the rules' scripts run by processes that are used again, since starting one takes longer than most jobs.
# Snakemake has no option for this, so its method that starts a script's process is replaced.

import atexit

from snakemake.script import PythonScript

from crossneedle.runner.workers import WorkerPool

WORKERS = WorkerPool()
atexit.register(WORKERS.close)
RUN_IN_NEW_PROCESS = PythonScript.execute_script
# A script that has any of these needs what Snakemake sets up. So does one of a version that lacks them.
NEEDS_SNAKEMAKE = ("conda_env", "container_img", "env_modules", "shadow_dir", "bench_record")


def run_in_worker(script, file, edit=False):
    # A workflow that includes this one has scripts of its own.
    is_ours = Path(str(script.path)).resolve().parent == Path(SCRIPTS)
    if not is_ours or any(getattr(script, name, True) for name in NEEDS_SNAKEMAKE):
        return RUN_IN_NEW_PROCESS(script, file, edit=edit)
    scratch = script.resources.get("tmpdir")
    WORKERS.run(file, {"TMPDIR": scratch} if scratch else {})


PythonScript.execute_script = run_in_worker
