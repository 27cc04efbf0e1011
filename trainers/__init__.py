"""The science, in plain PyTorch: data, methods and their scores."""
