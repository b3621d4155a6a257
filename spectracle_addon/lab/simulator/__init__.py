"""Labelled pictures of random wearers, from a fast rasteriser or from Cycles."""
