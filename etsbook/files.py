"""Writing output files: never half a file, and never over one that exists unless asked."""

import csv
import io
import os
import re
import sys
import unicodedata
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # on Windows


def write_whole(path: Path, content: bytes) -> Path:
    """Write beside `path`, then rename, so that an interruption leaves nothing half-written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return path


def free_paths(
    folder: Path, stem: str, endings: Sequence[str], *, force: bool = False, inputs: Sequence[Path] = ()
) -> list[Path]:
    """One path for each ending, under the first of `stem`, `stem-2`, ... that all of them may take."""

    def taken(path: Path) -> bool:
        if not os.path.lexists(path):
            return False
        return not force or (path.exists() and any(path.samefile(source) for source in inputs))

    stems = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    choices = ([folder / (name + ending) for ending in endings] for name in stems)
    return next(paths for paths in choices if not any(map(taken, paths)))


def renaming_notes(wanted: str, path: Path) -> tuple[str, ...]:
    """A note if `free_paths` had to give another name than the one wanted."""
    return () if path.name == wanted else (f"The name {wanted} was taken, so the next free one was used.",)


def safe_stems(names: Iterable[str]) -> list[str]:
    """File names for users' text that every system accepts, and that differ even where case is ignored."""
    stems, taken, repeats = [], set(), Counter[str]()
    encoding = sys.getfilesystemencoding()
    for name in names:
        storable = unicodedata.normalize("NFKC", name).encode(encoding, "replace").decode(encoding)
        base = stem = re.sub(r"[^\w-]+", "_", storable)[:50].strip("_-") or "item"
        if _RESERVED.fullmatch(base):
            base = stem = base + "_"
        while stem.casefold() in taken:
            repeats[base.casefold()] += 1
            stem = f"{base}-{repeats[base.casefold()] + 1}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV for a spreadsheet: text that would run as a formula gets an apostrophe, and a BOM marks UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")
