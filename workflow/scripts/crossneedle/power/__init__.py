"""What bias a design would detect, by simulation. No model is called and no corpus is read."""
