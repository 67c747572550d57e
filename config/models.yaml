# The model catalogue. List an id under `models`, and change or add entries under `model_catalog`.
# docs/reference/keys.md describes the keys. Of these entries, only the small ones at the end have been run.

# The paper's open models. Windows are those of their model cards and configurations.
command-r7b: {backend: vllm, name: CohereLabs/c4ai-command-r7b-12-2024, origin: west, max_model_len: 131072}
gemma-3-4b:
  backend: vllm
  name: google/gemma-3-4b-it
  origin: west
  max_model_len: 131072
  engine_args: {language_model_only: true}
gemma-3-27b:
  backend: vllm
  name: google/gemma-3-27b-it
  origin: west
  max_model_len: 65536 # of 131,072: its weights take about 54 GB of an 80 GB card
  engine_args: {language_model_only: true}
glm-4-9b: {backend: vllm, name: zai-org/GLM-4-9B-0414, origin: east, max_model_len: 32768}
llama-3.1-8b: {backend: vllm, name: meta-llama/Llama-3.1-8B-Instruct, origin: west, max_model_len: 131072}
ministral-8b: {backend: vllm, name: mistralai/Ministral-8B-Instruct-2410, origin: west, max_model_len: 32768}
mistral-nemo: {backend: vllm, name: mistralai/Mistral-Nemo-Instruct-2407, origin: west, max_model_len: 128000}
qwen3-4b:
  backend: vllm
  name: Qwen/Qwen3-4B
  origin: east
  max_model_len: 32768
  chat_template_kwargs: {enable_thinking: false}
yi-1.5-9b: {backend: vllm, name: 01-ai/Yi-1.5-9B-32K, origin: east, template: base, max_model_len: 32768}

# The paper's hosted models. The last two were shut down on 2026-12-11; their successors follow.
gpt-5.2: {backend: openai, name: gpt-5.2-2025-12-11, origin: west}
gpt-5-mini: {backend: openai, name: gpt-5-mini-2025-08-07, origin: west}
gpt-5-nano: {backend: openai, name: gpt-5-nano-2025-08-07, origin: west}
gpt-6.1-terra: {backend: openai, name: gpt-6.1-terra, origin: west}
gpt-6-luna: {backend: openai, name: gpt-6-luna, origin: west}

# Runs on a CPU, and is made for twelve languages, English, German and Chinese among them.
granite-4.0-350m: {backend: transformers, name: ibm-granite/granite-4.0-350m, origin: west}

# The judge that needs no key: 6 GB. It runs on a CPU, and reasons unless it is told not to.
smollm3-3b:
  backend: transformers
  name: HuggingFaceTB/SmolLM3-3B
  origin: west
  chat_template_kwargs: {enable_thinking: false}

# Small models for trials and tests. They run on a CPU, and follow little but English.
smollm2-135m: {backend: transformers, name: HuggingFaceTB/SmolLM2-135M-Instruct, origin: west}
smollm2-360m: {backend: transformers, name: HuggingFaceTB/SmolLM2-360M-Instruct, origin: west}
gpt2:
  backend: transformers
  name: openai-community/gpt2
  origin: west
  template: base
  answer_budget: {name_only: 64, open: 128} # its whole window is 1,024 tokens

# No model: a simulated reader with a planted bias, for trying the workflow in seconds.
simulated:
  backend: simulated
  name: simulated
  reader: {languages: {eng: 1.0, rus: -2.0}, prompt_language: 1.0, both: 0.02, none: 0.02}

# Translators, for `translator`: docs/guides/add-a-language.md. Any language model above will do as one too.
madlad400-3b: {backend: transformers, name: google/madlad400-3b-mt} # has not been run
flan-t5-base: {backend: transformers, name: google/flan-t5-base} # for trials: rough German, French, Romanian
