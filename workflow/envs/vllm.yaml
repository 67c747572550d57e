# Built on first need, unless `vllm_python` names an interpreter. vLLM brings its own CUDA PyTorch.
name: crossneedle-vllm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - vllm==0.32.0
      # What vLLM asks for. With ==, a machine's own pip settings could slip in a +cpu build.
      - torch===2.13.0
