"""What the Snakemake rules call. None of it is public, and none of it is science."""
