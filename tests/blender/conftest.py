import shutil

import bpy
import pytest
from support.characters import add_face, empty_scene

import spectracle_addon
from spectracle_addon.blender import user_files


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
