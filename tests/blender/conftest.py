import os
import shutil
import sys

import bpy
import pytest
from support.characters import add_face, empty_scene

import spectracle_addon
from spectracle_addon.blender import user_files


def pytest_sessionfinish(session, exitstatus):
    """The 4.2 module crashes on leaving, once any add-on has been enabled. Leave before it can."""

    def leave():
        sys.stdout.flush()
        os._exit(exitstatus)

    if bpy.app.version < (4, 3, 0):
        session.config.add_cleanup(leave)


@pytest.fixture
def scene():
    return empty_scene()


@pytest.fixture
def settings(scene):
    """The panel's settings, with the add-on enabled and its user folder empty."""
    shutil.rmtree(user_files.folder(""), ignore_errors=True)
    spectracle_addon.register()
    yield scene.spectracle
    spectracle_addon.unregister()


@pytest.fixture
def face(settings):
    """A character that is chosen in the panel."""
    settings.character = add_face()
    return settings.character


@pytest.fixture
def online():
    bpy.context.preferences.system.use_online_access = True
    yield
    bpy.context.preferences.system.use_online_access = False
