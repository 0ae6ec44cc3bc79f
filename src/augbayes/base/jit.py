"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, release the interpreter lock, and keep the machine code on disk."""
    try:
        return njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # Neither the package nor the user's cache folder can be written.
        return njit(function, nogil=True, error_model="numpy")


def inlined(function: Callable[..., Any]) -> Any:
    """For a small step of a kernel's inner loop, in the same file as the kernel. It must not allocate."""
    return njit(function, _nrt=False, forceinline=True, error_model="numpy")
