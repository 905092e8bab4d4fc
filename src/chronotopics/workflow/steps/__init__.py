"""A module for each kind of job, each with `run(job)`. A rule's fingerprint starts from its module."""
