"""`etsbook.mark`: from a folder of keys and the returned files to a gradebook and feedback."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from etsbook.errors import DataError, EtsbookError
from etsbook.files import csv_bytes, safe_stems
from etsbook.teach.folders import FEEDBACK, KEY, MARKS, drafting, free_folder, is_output, move_aside
from etsbook.teach.gradebook import gradebook_bytes, mark_rows
from etsbook.teach.grading import Grading
from etsbook.teach.keys import Key, read_key
from etsbook.teach.pages import class_page, feedback_page
from etsbook.teach.results import Marks, Script, Skipped
from etsbook.teach.returns import Return, read_return

Files: TypeAlias = str | PathLike[str] | Iterable[str | PathLike[str]]


def mark(
    folder: str | PathLike[str],
    files: Files,
    output: str | PathLike[str] | None = None,
    *,
    force: bool = False,
    progress: Callable[[int], None] = lambda finished: None,
) -> Marks:
    """Mark returned workbooks, or folders of them, against the keys that `exercise` wrote in `folder`.

    The results go in `marks`, under `output` or else under `folder`. A file that cannot be marked is listed in
    `skipped` and stops nothing.
    """
    home = Path(folder)
    if home.name == KEY and not (home / KEY).exists():
        home = home.parent
    skipped: list[Skipped] = []
    keys, paths = _keys(home, skipped), returned_files(files)
    stems = dict(zip(keys, safe_stems(key.paper.student.id for key in keys.values()), strict=True))
    chosen = _returns(paths, keys, stems, skipped, progress)
    parent = home if output is None else Path(output)
    target = parent / MARKS if force else free_folder(parent, MARKS)
    with drafting(parent) as draft:
        (draft / FEEDBACK).mkdir()
        scripts = []
        for code in filter(chosen.__contains__, keys):
            work, page = chosen[code], Path(FEEDBACK, stems[code] + ".html")
            grading = Grading(work.key, work.entries)
            scripts.append(Script(work.key.paper.student, work.path, tuple(grading.steps), work.notes, target / page))
            (draft / page).write_bytes(feedback_page(work.key.paper, scripts[-1], grading.values))
        missing = tuple(key.paper.student for code, key in keys.items() if code not in chosen)
        marks = Marks(target, tuple(scripts), missing, tuple(skipped))
        outline = next(iter(keys.values())).paper.outline
        (draft / marks.gradebook.name).write_bytes(gradebook_bytes(marks, outline))
        (draft / marks.csv.name).write_bytes(csv_bytes(mark_rows(marks, outline)))
        (draft / marks.page.name).write_bytes(class_page(marks, outline))
        aside = move_aside(parent, [target.name])
        draft.rename(target)
    if aside:
        return replace(marks, notes=(f"The earlier marks have moved to {aside}.",))
    return replace(marks, notes=(f"{parent / MARKS} exists, so these marks are in {target}.",) * (target.name != MARKS))


def _is_litter(path: Path) -> bool:
    """Lock files, and what file managers leave behind."""
    return path.name.startswith(("~$", ".")) or path.name.lower() in ("thumbs.db", "desktop.ini")


def _files_in(folder: Path) -> Iterator[Path]:
    """At any depth, but not pages, nor an exercise's own folders: its keys would earn everyone full marks."""
    for path in sorted(folder.iterdir()):
        if path.is_file() and path.suffix != ".html" and not _is_litter(path):
            yield path
        elif path.is_dir() and not (path.is_symlink() or is_output(path)):
            yield from _files_in(path)


def returned_files(files: Files) -> list[Path]:
    """Each file once. A folder stands for the files in it."""
    found: dict[Path, Path] = {}
    for path in map(Path, [files] if isinstance(files, str | PathLike) else files):
        for one in _files_in(path) if path.is_dir() else [path]:
            found.setdefault(one.resolve(), one)
    if not any(path.exists() for path in found):
        where = f"{next(iter(found.values()))} does not exist" if found else "There are no files to mark"
        raise DataError(f"{where}. Give the returned workbooks, or a folder that holds them.")
    return list(found.values())


def _keys(folder: Path, skipped: list[Skipped]) -> dict[str, Key]:
    keys: dict[str, Key] = {}
    for path in sorted(one for one in (folder / KEY).glob("*.xlsx") if not _is_litter(one)):
        try:
            key = read_key(path)
        except (EtsbookError, OSError) as error:
            skipped.append(Skipped(path, f"This key cannot be used. {error}"))
            continue
        first = next(iter(keys.values()), key).paper.outline
        if key.paper.outline != first:
            raise DataError(f"{path} is the key of another exercise than those before it. Move it out of this folder.")
        keys[key.code] = replace(key, paper=replace(key.paper, outline=first))
    if not keys:
        problem = skipped[0].reason if skipped else f"{folder / KEY} holds no keys."
        raise DataError(f"{problem} Give the folder that etsbook exercise wrote to, and then the returned files.")
    return keys


def _words(path: Path) -> set[str]:
    return {path.stem.casefold(), *re.split(r"[\W_]+", path.stem.casefold())}


def _returns(
    paths: Sequence[Path],
    keys: dict[str, Key],
    stems: dict[str, str],
    skipped: list[Skipped],
    progress: Callable[[int], None],
) -> dict[str, Return]:
    """One for each paper. Of several, no key and none that is named for another student, and then the fullest."""
    found: dict[str, list[Return]] = {}
    owners = {stem.casefold(): code for code, stem in stems.items()}

    def named_for_another(work: Return) -> str:
        codes = {owners[word] for word in _words(work.path) if word in owners}
        return "" if not codes or work.key.code in codes else keys[min(codes)].paper.student.id

    for path in paths:
        try:
            work = read_return(path, keys)
            found.setdefault(work.key.code, []).append(work)
        except (EtsbookError, OSError) as error:
            skipped.append(Skipped(path, str(error)))
        progress(1)
    chosen = {}
    for code, copies in found.items():
        best = min(copies, key=lambda work: (work.is_key, bool(named_for_another(work)), work.entries.count("")))
        whose, notes = best.key.paper.student.id, list(best.notes)
        if other := named_for_another(best):
            notes.append(f"The file is named for {other}, but holds the paper of {whose}.")
        for copy in (copy for copy in copies if copy is not best):
            reason = (
                f"It is a duplicate: the paper of {whose} was marked from {best.path}. To use this one, give it alone."
            )
            skipped.append(Skipped(copy.path, reason))
        notes += ["This file is the key, or a copy of it."] * best.is_key
        notes += [f"This paper came in {len(copies)} times."] * (len(copies) > 1)
        chosen[code] = replace(best, notes=tuple(notes))
    return chosen
