"""The compiled search, kept on disk.

numba's own cache would miss an edit to the equations, and importing numba to read it takes longer than all
the rest of a forecast. So numba only compiles, and llvmlite loads the result.
"""

import ctypes
import hashlib
import os
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
from platformdirs import user_cache_path

from etsbook.files import write_whole
from etsbook.methods import equations
from etsbook.search.problem import Problem

_ENTRY = "etsbook_search"
_RECORD = struct.Struct("=" + "".join("d" if kind is float else "q" for kind in Problem.__annotations__.values()))
_LOADING = threading.Lock()
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def run(problem: Problem) -> None:
    with _LOADING:  # A second load would free the code that another thread is running.
        search, _ = _load()
    search(_RECORD.pack(*problem))


def _host_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), jit=True)


def _cache_path() -> Path:
    """Named after all that the machine code depends on, so that machines and versions can share a folder."""
    sources = [Path(equations.__file__), *sorted(Path(__file__).parent.glob("*.py"))]
    host = llvmlite.__version__, llvm.get_process_triple(), llvm.get_host_cpu_features().flatten()
    key = hashlib.sha256(b"".join([repr(host).encode(), *(source.read_bytes() for source in sources)]))
    folder = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("etsbook", appauthor=False)
    return Path(folder, f"etsbook-search-{key.hexdigest()[:20]}.bin")


def _machine_code(machine: Any) -> bytes:
    path = _cache_path()
    with suppress(OSError):
        stored = path.read_bytes()
        checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(code).digest() == checksum:  # Damaged code would crash the process.
            return code
    print("Compiling the search for constants. This takes a few seconds, the first time only.", file=sys.stderr)
    from etsbook.search.compiling import search_module

    code = bytes(machine.emit_object(search_module(_ENTRY, machine)))
    try:
        write_whole(path, hashlib.sha256(code).digest() + code)
    except OSError as error:
        print(
            f"The compiled search cannot be kept in {path.parent} ({error.strerror}). "
            "Set NUMBA_CACHE_DIR to a folder that you can write to.",
            file=sys.stderr,
        )
    return code


@cache
def _load() -> tuple[Callable[[bytes], None], Any]:
    """The function, and the engine that owns its memory."""
    machine = _host_machine()
    code = _machine_code(machine)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return ctypes.CFUNCTYPE(None, ctypes.c_char_p)(engine.get_function_address(_ENTRY)), engine
