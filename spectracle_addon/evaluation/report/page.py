"""An HTML page that holds its own pictures, runs no script and fetches nothing."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from pathlib import Path

from ...outputs import replacing
from ..table import Rows

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .6rem; text-align: right; border-bottom: 1px solid #d8dde4; }
th:first-child, td:first-child { text-align: left; }
img { max-width: 100%; }
figure { margin: 0; display: inline-block; width: 32%; margin-right: 1%; vertical-align: top; }
figcaption { font-size: .85rem; margin-bottom: .75rem; }
"""


class Page:
    """Built from the top down. Every text is escaped here, so callers pass plain text."""

    def __init__(self, title: str) -> None:
        self._parts = [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"{_tag('title', title)}<style>{_STYLE}</style>{_tag('h1', title)}",
        ]

    def heading(self, text: str) -> None:
        self._parts.append(_tag("h2", text))

    def paragraph(self, text: str) -> None:
        self._parts.append(_tag("p", text))

    def table(self, rows: Rows) -> None:
        """Add a table whose first row is its header."""
        lines = (
            "<tr>" + "".join(_tag("td" if index else "th", cell) for cell in row) + "</tr>"
            for index, row in enumerate(rows)
        )
        self._parts += ["<table>", *lines, "</table>"]

    def plot(self, svg: bytes, description: str) -> None:
        self._parts.append(f"<p>{_image(svg, 'image/svg+xml', description)}</p>")

    def strip(self, pictures: Iterable[tuple[bytes, str]]) -> None:
        """Add JPEG pictures side by side, each with its caption."""
        figures = (
            f"<figure>{_image(jpeg, 'image/jpeg', caption)}{_tag('figcaption', caption)}</figure>"
            for jpeg, caption in pictures
        )
        self._parts.append(f"<div>{''.join(figures)}</div>")

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_text("\n".join([*self._parts, "</html>\n"]), "utf-8", "replace")


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _image(content: bytes, kind: str, description: str) -> str:
    return (
        f'<img alt="{escape(description)}" src="data:{kind};base64,{b64encode(content).decode()}">'
    )
