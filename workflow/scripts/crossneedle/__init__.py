"""The code behind the Crossneedle workflow.

Everything in this package is private. The public interface is the commands, the config keys and the
result files that the manual describes.
"""

__version__ = "0.1.0"
