# For `device: cuda`. Built on first need, unless `vllm_python` names an interpreter.
name: crossneedle-transformers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - accelerate>=1.15,<2
      - filelock>=4.2,<5
      - httpx2>=2.18,<3
      - huggingface-hub>=2.8,<3
      - jinja2>=3.1,<4
      - peft>=0.22,<1
      - pydantic>=2.14,<3
      - regex>=2026.1
      - sentencepiece>=0.2,<1
      - tqdm>=4.70,<5
      - transformers>=5.27,<6
      # With ==, a machine's own pip settings could slip in a +cpu build.
      - torch===2.13.0
