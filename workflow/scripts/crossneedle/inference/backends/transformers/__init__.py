"""The `transformers` back end, which runs a model's weights on a CPU, a CUDA card or Apple silicon."""
