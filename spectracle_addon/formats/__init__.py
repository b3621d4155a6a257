"""Take files, network protocols and the recordings folder."""
