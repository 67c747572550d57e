"""The back ends: one module or folder each, imported on first use. `local` is shared by two of them."""
