"""Cooperative training: a generator that learns from how a descriptor revises its drafts."""
