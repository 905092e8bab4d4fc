"""One module for each entry of the catalogue. Each has `run(study)`, which gives None if it has no corpus."""
