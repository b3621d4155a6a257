import time
from itertools import islice

import pytest
from support.takes import random_take

from spectracle_addon.face.clock import RemoteClock
from spectracle_addon.face.feed import Playback, looped


def test_playback_gives_every_sample_and_none_early():
    take = random_take(rows=7)
    with Playback(take) as feed:
        played = [(sample.time, time.perf_counter() - feed.origin) for sample in feed]
    assert [own for own, _ in played] == take.times.tolist()
    assert all(wall >= own - 1e-3 for own, wall in played)


def test_playback_returns_nothing_before_a_sample_is_due():
    feed = Playback(random_take(rows=2, fps=0.001))
    assert feed.poll(0) is not None
    assert feed.poll(0.01) is None
    assert not feed.ended


def test_playback_catches_up_after_a_stall():
    feed = Playback(random_take(rows=3000), patience=0.5)
    feed.poll(0)
    feed.origin -= 10
    assert feed.poll(30).time >= 9.5


def test_a_loop_keeps_its_pace_across_the_join():
    times = [sample.time for sample in islice(looped(lambda: random_take(rows=3, fps=10)), 7)]
    assert times == pytest.approx([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6])


@pytest.mark.parametrize(
    ("stamps", "arrivals", "times"),
    [
        pytest.param([5, 5.1, 5.2], [0, 0.17, 0.18], [0, 0.1, 0.2], id="network jitter"),
        pytest.param(
            [5, 5, 5.2, 5.1], [0, 0, 0.2, 0.2], [0, None, 0.2, None], id="repeat, reorder"
        ),
        pytest.param([5, 5.1, 5.2], [0, 3, 3], [0, 0.1, 0.2], id="burst after a stall"),
        pytest.param([86399.9, 0, 0.1], [0, 0.1, 0.25], [0, 0.1, 0.2], id="midnight"),
        pytest.param([5, 9e9, 5.2], [0, 0.1, 0.2], [0, 0.1, 0.2], id="one wild stamp"),
        pytest.param([None, None], [0, 0.3], [0, 0.3], id="no stamps"),
        pytest.param([5, 5, 5, 5], [0, 0.3, 0.6, 0.7], [0, None, 0.6, 0.7], id="stuck"),
    ],
)
def test_a_senders_clock(stamps, arrivals, times):
    clock = RemoteClock()
    assert list(map(clock.place, stamps, arrivals)) == pytest.approx(times)


def test_a_followed_clock_forgets_a_slow_first_frame():
    clock = RemoteClock(follow=True)
    placed = list(map(clock.place, [0, 1, 1.1, 1.2], [0.9, 1, 1.15, 1.2]))
    assert placed[1:] == pytest.approx([1, 1.1, 1.2], abs=1e-3)
