"""The `benchmarks` target: this package and its peers on the same splits, a process each, with one scorer."""
