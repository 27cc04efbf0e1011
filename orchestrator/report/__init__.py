"""From the store to tables, in every format."""
