"""The 52 shapes, and samples and takes of them."""
