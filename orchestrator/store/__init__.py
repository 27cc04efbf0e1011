"""Runs, checkpoints, plans and prepared data, in a folder or a bucket."""
