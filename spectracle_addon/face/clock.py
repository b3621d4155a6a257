"""Another device's timestamps on this machine's clock."""

_JUMP = 1.0
_STUCK = 0.5
_DRIFT = 2e-4
"""More than two quartz clocks drift apart, in seconds a second."""


class RemoteClock:
    """Keeps the spacing of a sender's stamps, which is truer than that of their arrival.

    With `follow`, times also stay close to the quickest arrivals, so two devices can be compared.
    """

    def __init__(self, *, follow: bool = False) -> None:
        self._follow = follow
        self._stuck = False
        self._stamp: float | None = None
        self._arrival = self._time = float("-inf")

    def place(self, stamp: float | None, arrival: float) -> float | None:
        """Return a time later than the last, or None for a repeated or overtaken packet."""
        time = arrival
        if stamp is not None and self._stamp is not None:
            step, waited = stamp - self._stamp, arrival - self._arrival
            self._stuck = step == 0 and (self._stuck or waited >= _STUCK)
            if -_JUMP < step <= 0 and waited < _STUCK and not self._stuck:
                return None
            if 0 < step < waited + _JUMP:
                time = self._time + step
                if self._follow:
                    time = min(time + _DRIFT * step, arrival)
        self._stamp, self._arrival, self._time = stamp, arrival, max(time, self._time + 1e-5)
        return self._time
