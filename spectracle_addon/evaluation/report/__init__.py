"""Self-contained HTML reports. They need the `report` extra."""
