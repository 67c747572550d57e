#!/usr/bin/env bash
# Usage: build.sh ENVIRONMENT_FILE PREFIX [--progress]
# Builds the environment unless it is whole and current. It needs no root and changes no shell settings.
set -euo pipefail

file=$1
prefix=$2
home=$(dirname "$prefix")
# Written last, so that an interrupted build is never taken for a whole one. A moved environment is broken too.
stamp=$prefix/.built-from

recipe() { echo "$prefix"; cat "$file"; }
current() { recipe | cmp -s - "$stamp"; }
fail() { printf '%s\n' "$@" >&2; exit 1; }

fetch_micromamba() {
    command -v python3 >/dev/null || fail "Setting up needs micromamba, mamba, conda or Python 3. Install one of them."
    echo "No conda was found, so micromamba is fetched into $home." >&2
    python3 "$(dirname "$0")/fetch_micromamba.py" "$home/micromamba" >>"$log" 2>&1 ||
        fail "$(tail -n 5 "$log")" "micromamba could not be fetched; see $log. Check the network, or install micromamba."
}

show_progress() {
    local next=10
    while sleep 1 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do
        if [ "$SECONDS" -ge "$next" ]; then
            printf 'Setting up: %02d:%02d gone\n' $((SECONDS / 60)) $((SECONDS % 60)) >&2
            next=$((SECONDS + 30))
        fi
    done
}

current && exit 0
mkdir -p "$home"
if command -v flock >/dev/null; then
    exec 9>"$prefix.lock"
    if ! flock -n 9 2>/dev/null; then
        echo "Waiting for another set-up of $prefix." >&2
        flock 9 || true # some cluster file systems have no locks
    fi
    current && exit 0
fi

log=$prefix.log
: >"$log"
tool=$(command -v micromamba || command -v mamba || command -v conda || echo "${MAMBA_EXE:-${CONDA_EXE:-}}")
if [ ! -x "$tool" ]; then
    tool=$home/micromamba/bin/micromamba
    [ -x "$tool" ] || fetch_micromamba
    export MAMBA_ROOT_PREFIX=$home/mamba
fi

echo "Setting up $prefix. This takes a few minutes, once; the log is $log." >&2
# A job shows its own progress.
if [ "${3:-}" = --progress ]; then
    show_progress 9>&- &
    trap "kill $! 2>/dev/null || true" EXIT
fi
rm -rf "$prefix"
# micromamba writes beside the file that it is given, and this one's folder may be read-only.
cp "$file" "$prefix.yml"
# pip must not count the user's own packages as installed. Older conda has no --yes here.
env -u PYTHONPATH -u PYTHONHOME PYTHONNOUSERSITE=1 PIP_USER=0 CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$tool" env create --prefix "$prefix" --file "$prefix.yml" >>"$log" 2>&1 ||
    fail "$(tail -n 8 "$log")" "Set-up failed; see $log. Check the network and the free disk space, then run again."
recipe >"$stamp"
