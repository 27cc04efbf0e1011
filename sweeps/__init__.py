"""The shipped sweep files, with the published figures."""
