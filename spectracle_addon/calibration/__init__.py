"""Adapting a tracker to one performer."""
