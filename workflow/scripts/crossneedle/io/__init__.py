"""Tables and text files in and out, through libraries."""
