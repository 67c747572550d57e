# For a Crossneedle installed with pip, on a machine with no CmdStan. It brings its own compiler.
name: crossneedle-cmdstan
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmdstan=2.39
