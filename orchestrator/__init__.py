"""What runs, where, and what came of it."""
