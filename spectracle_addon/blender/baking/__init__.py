"""Turning takes into actions, and actions back into takes."""
