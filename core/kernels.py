"""Kernels that numba compiles once, and that later runs call without it: loading numba takes half a second.

A kernel allocates nothing, raises nothing and returns a number. Its helpers are plain functions.
"""

import ctypes
import functools
import hashlib
import inspect
import logging
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, ParamSpec

import numpy as np

from .cache import Arrays, cached

log = logging.getLogger(__name__)

P = ParamSpec("P")
_Kind = type | tuple[np.dtype[Any], int]
"""An argument's type, or an array's element type and dimensions."""

_HEADER = object.__basicsize__  # in NumPy's ABI the address of the elements comes next; `ctypes.data` is slow
_loading = threading.Lock()


def kernel[**P](function: Callable[P, float]) -> Callable[P, float]:
    """The call releases Python's lock. Arrays must be contiguous."""
    loaded: dict[tuple[_Kind, ...], Callable[..., float]] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> float:
        kinds, values = list[_Kind](), list[float]()
        for one in arguments:
            if isinstance(one, np.ndarray):
                if not one.flags.c_contiguous:
                    raise ValueError(f"{function.__name__} takes only contiguous arrays")
                kinds.append((one.dtype, one.ndim))
                values += id(one) + _HEADER, *one.shape
            else:
                kinds.append(float if isinstance(one, float) else int)
                values.append(one)
        if (key := tuple(kinds)) not in loaded:
            with _loading:
                loaded[key] = _loaded(function, key)
        return loaded[key](*values)

    return call  # type: ignore[return-value]


@functools.cache
def _engine() -> tuple[Any, Any, object]:
    """LLVM's linker, its code generator for this processor, and what the generated code depends on."""
    from llvmlite import __version__, binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    host = binding.get_process_triple(), binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    machine = binding.Target.from_triple(host[0]).create_target_machine(*host[1:], opt=3, jit=True)
    return binding.create_mcjit_compiler(binding.parse_assembly(""), machine), machine, (__version__, host)


@functools.cache
def _loaded(function: Callable[..., float], kinds: tuple[_Kind, ...]) -> Callable[..., float]:
    from llvmlite import binding

    linker, _, host = _engine()
    depends_on = _makings(function), _digest(__file__), kinds, host
    code = cached(f"the kernel {function.__name__}", depends_on, lambda: _compiled(function, kinds), quick=True)
    linker.add_object_file(binding.ObjectFileRef.from_data(code["object"].tobytes()))
    linker.finalize_object()
    types: list[Any] = []
    for kind in kinds:
        if isinstance(kind, tuple):
            types += [ctypes.c_void_p, *[ctypes.c_int64] * kind[1]]
        else:
            types.append(ctypes.c_double if kind is float else ctypes.c_int64)
    return ctypes.CFUNCTYPE(ctypes.c_double, *types)(linker.get_function_address(str(code["name"])))


def _named_in(function: Callable[..., Any]) -> dict[str, Any]:
    return {name: inspect.unwrap(value) for name, value in inspect.getclosurevars(function).globals.items()}


@functools.cache
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def _makings(function: Callable[..., Any]) -> list[object]:
    """The source files and the constants of a function and its helpers."""
    used = [value for _, value in sorted(_named_in(function).items())]
    constants = [value for value in used if isinstance(value, int | float)]
    return [_digest(inspect.getfile(function)), constants, *map(_makings, filter(inspect.isfunction, used))]


@functools.cache
def _jitted(function: Callable[..., Any]) -> Any:
    import numba

    helpers = {name: _jitted(value) for name, value in _named_in(function).items() if inspect.isfunction(value)}
    jit: Any = numba.njit(error_model="numpy", fastmath=True, _nrt=False)  # type: ignore[call-overload]
    return jit(FunctionType(function.__code__, function.__globals__ | helpers))


def _compiled(function: Callable[..., float], kinds: tuple[_Kind, ...]) -> Arrays:
    """The object code of a C function that takes each array as the place of its address, and its shape."""
    import numba
    from llvmlite import binding

    log.info("compiling the kernel %s, once only", function.__name__.lstrip("_"))
    parameters: dict[str, Any] = {}
    passed, pointer = [], numba.types.CPointer
    for place, kind in enumerate(kinds):
        if isinstance(kind, tuple):
            sides = [f"side_{place}_{axis}" for axis in range(kind[1])]
            parameters[f"value_{place}"] = pointer(pointer(numba.from_dtype(kind[0])))  # type: ignore[no-untyped-call]
            parameters |= dict.fromkeys(sides, numba.int64)
            passed.append(f"numba.carray(value_{place}[0], ({', '.join(sides)},))")
        else:
            parameters[f"value_{place}"] = numba.float64 if kind is float else numba.int64
            passed.append(f"value_{place}")
    scope = {"numba": numba, "work": _jitted(function)}
    entry = eval(f"lambda {', '.join(parameters)}: work({', '.join(passed)})", scope)
    compiled = numba.cfunc(numba.float64(*parameters.values()))(entry)
    module = binding.parse_assembly(compiled.inspect_llvm())
    name = "kernel_" + hashlib.sha256(str(module).encode()).hexdigest()[:16]
    for one in (*module.functions, *module.global_variables):
        if one.name == compiled.native_name:
            one.name = name
        elif not one.is_declaration:
            one.linkage = "internal"
    machine = _engine()[1]
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)  # drops the error handling, which can never run
    if needed := [
        one.name for one in module.functions if one.is_declaration and one.name.startswith(("NRT", "Py", "numba"))
    ]:
        raise TypeError(f"{function.__name__} allocates or raises: it needs {needed}")
    return {"object": np.frombuffer(machine.emit_object(module), np.uint8), "name": np.array(name)}
