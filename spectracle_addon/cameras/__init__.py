"""Devices, videos, image folders and streams, as timestamped frames."""
