"""`python -m crossneedle`."""

from crossneedle.runner.main import main

main()
