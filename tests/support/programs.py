"""Fake programs, for machines that this one is not."""

import os


def fake_program(folder, name, script):
    """Returns a PATH that finds it first."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def fake_cards(folder, count):
    return fake_program(
        folder, "nvidia-smi", f"seq -f 'GPU %g: Fake card' 0 {count - 1}" if count else "exit 9"
    )
