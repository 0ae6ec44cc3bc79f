"""How kernels are compiled.

numba notices edits only to a kernel's own file: after changing a step that another file's kernel calls,
delete the __pycache__ folders.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from augbayes.base.borrowed import WITHOUT_REFERENCE_COUNTS
from augbayes.base.compiler import Kernel


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use, release the interpreter lock, and keep the machine code on disk."""
    compiled = Kernel(function, targetoptions={"nogil": True, "error_model": "numpy", **options})
    compiled.enable_caching()
    return compiled


def filling_kernel(function: Callable[..., Any], **options: Any) -> Any:
    """A kernel that makes no arrays, not even by `ravel`. It compiles sooner, and a call costs less."""
    return kernel(function, **options | WITHOUT_REFERENCE_COUNTS)


def summing_kernel(function: Callable[..., Any]) -> Any:
    """A filling kernel whose floating-point sums may be reordered, so that they use vector instructions."""
    return filling_kernel(function, fastmath={"reassoc", "contract"})


def inlined(function: Callable[..., Any]) -> Any:
    """For a small step of a kernel's inner loop. It must not allocate."""
    options = {"forceinline": True, "error_model": "numpy", "fastmath": {"contract"}}
    return Kernel(function, targetoptions=options | WITHOUT_REFERENCE_COUNTS)


def read_only(array: np.ndarray) -> np.ndarray:
    """A contiguous view. pandas gives some arrays read-only, and a kernel would compile again for those."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
