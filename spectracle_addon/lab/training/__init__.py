"""Training a headset network on a recordings folder."""
