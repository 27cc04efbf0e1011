"""The process that talks to Ray: it prepares data, then trains and scores runs."""
