"""Writing output files: never half a file, and never over one that exists unless asked."""

import os
import uuid
from collections.abc import Sequence
from itertools import count
from pathlib import Path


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
