"""What the two back ends that run weights here, `transformers` and `vllm`, must do alike."""
