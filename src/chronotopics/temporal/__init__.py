"""Topics through time: kernels, the Gaussian process prior, and Algorithm 1 of the thesis."""
