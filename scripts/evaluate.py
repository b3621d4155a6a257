"""Run 'spectracle evaluate' inside Blender, where it can measure on a mesh of the open file.

  blender --background --python scripts/evaluate.py -- truth.csv footage.mp4
  blender --background head.blend --python scripts/evaluate.py -- truth.csv take.csv \\
      --vertices 1 2 3 4 5 6 7 8 9 10 11 12 13 --canthi 14 15

OpenCV and onnxruntime come from the installed extension, or else from this checkout's .venv.
"""

import sys
import traceback
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FAULT = 70


def run() -> int:
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    sys.path.insert(0, str(ROOT))
    sys.path.append(str(ROOT / ".venv" / "lib" / python / "site-packages"))
    from spectracle_addon.cli import REFUSED, main, tell

    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    try:
        return main(["evaluate", *arguments])
    except ModuleNotFoundError as error:
        tell(f"Blender's {python} lacks {error.name}. Install and enable the extension's zip.")
        return REFUSED


if __name__ == "__main__":
    try:
        status = run()
    except Exception:  # Blender would print it, and then exit with 0.
        traceback.print_exc()
        status = FAULT
    sys.stdout.flush()
    sys.exit(status)
