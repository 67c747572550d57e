"""Fake programs, for machines that this one is not."""

import os


def fake_program(folder, name, script):
    """Returns a PATH that finds it first."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def fake_cards(folder, count, driver="580.65.06", cuda="13.0"):
    script = f"""case $1 in
        -L) seq -f 'GPU %g: Fake card' 0 {count - 1};;
        --query-gpu=driver_version) echo {driver};;
        *) echo '| NVIDIA-SMI {driver}   Driver Version: {driver}   CUDA Version: {cuda} |';;
    esac"""
    return fake_program(folder, "nvidia-smi", script if count else "exit 9")
