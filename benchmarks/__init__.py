"""Each module times the product beside a baseline. `make bench` runs them all."""
