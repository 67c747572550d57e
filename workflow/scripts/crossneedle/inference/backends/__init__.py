"""One file per engine that runs here, each imported on first use."""
