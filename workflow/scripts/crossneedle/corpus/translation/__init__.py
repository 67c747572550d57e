"""Check machine translations, and keep the files in which users correct them."""
