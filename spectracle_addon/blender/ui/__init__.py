"""Settings, operators and panels.

Enabling the add-on imports these modules, and numpy alone would double the time that takes. They
therefore import the rest of Spectracle inside the functions that need it.
"""
