"""Scores for what a trainer put out. Labels are read here."""
