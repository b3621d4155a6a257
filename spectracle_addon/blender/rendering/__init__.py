"""Heads built from parts, and pictures of them made by Cycles."""
