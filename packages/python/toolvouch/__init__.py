"""Finds the toolvouch binary that was installed with this package."""

from importlib.metadata import distribution
from pathlib import Path

__all__ = ["binary_path"]


def binary_path() -> Path:
    """The installer has recorded where it put the binary, which need not be on PATH."""
    package = distribution("toolvouch")
    recorded = [file for file in package.files or [] if file.name in ("toolvouch", "toolvouch.exe")]
    places = [Path(str(package.locate_file(file))) for file in recorded]
    # `pip install --target` moves it after it has been recorded.
    places += [Path(str(package.locate_file("bin"))) / name for name in ("toolvouch", "toolvouch.exe")]
    for place in places:
        if place.is_file():
            return place.resolve()
    raise FileNotFoundError("The toolvouch binary is missing. Install the package toolvouch again.")
