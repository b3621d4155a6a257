"""The SpecTracle paper's experiment, on any recordings folder."""
