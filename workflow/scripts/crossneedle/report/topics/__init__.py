"""One module for each topic. `report/contents.py` lists them."""
