"""Binding the 52 shapes and the head pose to any character."""
