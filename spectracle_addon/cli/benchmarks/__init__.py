"""What `spectracle bench` times. Each module but `timing` has a `run` that yields timings."""
