# ./run builds this. vLLM needs a CUDA PyTorch, and so has its own: workflow/envs/vllm.yaml.
name: crossneedle
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - cmdstan=2.39
  - pytorch=2.13=cpu*
  - pip
  - pip:
      # The dependencies of pyproject.toml
      - anyascii>=0.3.3,<1
      - babel>=2.17,<3
      - charset-normalizer>=3.5,<4
      - cmdstanpy>=2.0,<3
      - fastexcel>=0.22,<1
      - filelock>=4.2,<5
      - genai-prices>=0.4,<1
      - httpx2>=2.18,<3
      - huggingface-hub>=2.8,<3
      - jinja2>=3.1,<4
      - langcodes>=3.5,<4
      - language-data>=1.4,<2
      - markdown-it-py>=4,<5
      - markupsafe>=3,<4
      - matplotlib>=3.11,<4
      - numpy>=2.3,<3
      - openai>=3.76,<4
      - openpyxl>=3.1,<4
      - pandas>=3.0,<4
      - pillow>=12,<14
      - polars>=2.2,<3
      - pyarrow>=22
      - pydantic>=2.14,<3
      - pyyaml>=6.0,<7
      - pyzstd>=0.20,<1
      - regex>=2026.1
      - scipy>=1.16,<2
      - sentencepiece>=0.2,<1
      - snakemake>=9.27,<10
      - snakemake-executor-plugin-slurm>=2.8,<3
      - statsmodels>=0.15,<1
      - tenacity>=9.2,<10
      - tqdm>=4.70,<5
      - transformers>=5.27,<6
      - unicode-rbnf>=2.4,<3
      # Tests and checks
      - hypothesis>=6.177,<7
      - import-linter>=2.18,<3
      - mypy>=2.5,<2.6
      - pytest>=9.2,<10
      - pytest-xdist>=3.9,<4
      - ruff>=0.17,<0.18
      - snakefmt>=2.1,<2.2
      - types-pyyaml
      - types-regex
      - types-tqdm
