"""Tracking error in millimetres, correlation and reports."""
