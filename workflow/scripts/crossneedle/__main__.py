"""`python -m crossneedle`."""

from crossneedle.cli.main import main

main()
