"""The passes over the documents on an NVIDIA GPU, through CuPy."""
