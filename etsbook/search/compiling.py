"""Turns the search into machine code that runs without numba."""

from typing import Any

import llvmlite.binding as llvm
from numba import cfunc, config, types

from etsbook.search.descent import search
from etsbook.search.lanes import FLAGS
from etsbook.search.problem import Problem


def search_module(name: str, machine: Any) -> Any:
    """The optimised LLVM module, in which `name` is a C function of a pointer to a Problem."""
    kinds = {int: types.int64, float: types.float64}
    fields = [kinds.get(kind, types.CPointer(types.float64)) for kind in Problem.__annotations__.values()]
    # NUMBA_DISABLE_JIT is for debugging one's own code; the search cannot run uncompiled.
    disabled, config.DISABLE_JIT = config.DISABLE_JIT, False
    try:
        entry = cfunc(types.void(types.CPointer(types.NamedTuple(fields, Problem))), **FLAGS)(search)
    finally:
        config.DISABLE_JIT = disabled
    module = llvm.parse_assembly(entry.inspect_llvm())
    module.get_function(entry.native_name).name = name
    # numba's wrapper calls into Python to report an exception. The search raises none, and must load without numba.
    outside = [function.name for function in module.functions if function.is_declaration]
    reporting = [callee for callee in outside if callee.startswith(("Py", "numba_", "NRT_"))]
    module.link_in(llvm.parse_assembly("\n".join(f"define void @{callee}() {{ ret void }}" for callee in reporting)))
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name != name and not symbol.is_declaration:
            symbol.linkage = "internal"
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    return module
