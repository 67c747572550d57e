"""The sections of report.html that follow its answers."""
