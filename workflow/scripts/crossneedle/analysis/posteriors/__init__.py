"""The Stan models: compiling, fitting, checking and summarising them."""
