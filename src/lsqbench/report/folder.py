"""Put figures, snippets and the report into a folder, over nothing but our own.

A hidden list there holds the checksum of all that we wrote. Release 0.1.0 kept no list, so a file
that is not on it counts as ours only if it has the form which that release gave it.
"""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from lsqbench.saving import naming, write_whole

_LIST = ".lsqbench-drawn"

# The first pattern that fits a file's name gives the start, or the whole, of its contents.
_RELEASED_FORMS = {
    "report.html": rb'<!doctype html>\n<html lang="en">\n.{,200}<title>How many digits of a regression are right\?<',
    "summary.md": rb"\| solver \|[^\n]*\n\|---\|(---:\|)+\n(\|[^\n]*\n)*\nMeasured on [^\n]*\n\Z",
    "summary.tex": rb"\\begin\{table\*}\n\\centering\n.*\\caption\{Measured on [^\n]*\n\\end\{table\*}\n\Z",
    "*.md": rb"!\[([\w-]+)]\(\.\./figures/\1\.svg\)\n\n[^\n]*\n\Z",
    "*.tex": (
        rb"\\begin\{figure}\n  \\centering\n  \\includegraphics\[width=\\columnwidth,height=0\.7\\textheight,"
        rb"keepaspectratio]\{figures/([\w-]+)\.pdf}\n  \\caption[^\n]*\n  \\label\{fig:\1}\n\\end\{figure}\n\Z"
    ),
    # Matplotlib's own files are indented, dated, and in full colour.
    "*.svg": rb"<\?xml.{,800}<cc:Work>\n<dc:type [^\n]*\n<dc:format>[^\n]*\n<dc:creator>\n.{,30}Matplotlib",
    "*.pdf": rb"%PDF(?!.*/CreationDate).*/Creator \(Matplotlib",
    "*.png": rb"\x89PNG.{8}IHDR.{9}\x03.{11}PLTE.{,776}pHYs\0\0(\x18\x9b|\x1e\xc2)",  # a palette; 160 or 200 dpi
}


def _unified(content: bytes) -> bytes:
    """Git may have changed the line ends."""
    return content if content.startswith((b"\x89PNG", b"%PDF")) else content.replace(b"\r\n", b"\n")


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(_unified(content)).hexdigest()}  {name}\n"


def _has_released_form(path: Path) -> bool:
    form = next(form for pattern, form in _RELEASED_FORMS.items() if path.match(pattern))
    return re.match(form, _unified(path.read_bytes()), re.DOTALL) is not None


class DrawingFolder:
    """Names are relative to it, with forward slashes."""

    def __init__(self, path: Path) -> None:
        self.path, self._list = path, path / _LIST
        self._entries = self._list.read_text("utf-8", "replace") if self._list.is_file() else ""

    def _is_listed(self, name: str) -> bool:
        return f"  {name}\n" in self._entries

    def drawn_earlier(self, name: str) -> bool:
        """By us, though the user may have edited it since."""
        path = self.path / name
        return path.is_file() and (self._is_listed(name) or _has_released_form(path))

    def _may_replace(self, name: str) -> bool:
        if not self.drawn_earlier(name):
            return not os.path.lexists(self.path / name)
        return not self._is_listed(name) or _entry(name, (self.path / name).read_bytes()) in self._entries

    def write(self, files: Mapping[str, bytes]) -> None:
        """All of them, or none if one would replace the user's work."""
        if foreign := [name for name in files if not self._may_replace(name)]:
            more = f" (and {len(foreign) - 1} more: {', '.join(foreign[1:])})" if foreign[1:] else ""
            raise ValueError(
                f"{self.path / foreign[0]}{more} was not written by lsqbench, or was edited since; "
                "move it away, or choose another --out"
            )
        for folder in {(self.path / name).parent for name in files}:
            with naming(folder):
                folder.mkdir(parents=True, exist_ok=True)
        # Listed first, with what they replace, so that a file is known wherever the writing stops.
        replaced = [(name, (self.path / name).read_bytes()) for name in files if (self.path / name).exists()]
        entries = dict.fromkeys(_entry(name, content) for name, content in (*replaced, *files.items()))
        with naming(self._list), self._list.open("a", encoding="utf-8") as file:
            file.writelines(entry for entry in entries if entry not in self._entries)
        for name, content in files.items():
            write_whole(self.path / name, content)
