"""The store keeps what cost money or GPU time, in append-only files that studies share."""
