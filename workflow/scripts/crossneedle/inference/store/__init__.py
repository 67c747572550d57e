"""What cost money or GPU time, kept outside Snakemake's reach. The inference job imports this."""
