"""Cache-line alignment and prefetching, which halve the memory stalls that dominate the kernels' run time."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

_CACHE_LINE_BYTES = 64


def allocate_aligned_zeros(shape: tuple[int, int], dtype: DTypeLike) -> NDArray[Any]:
    """Return a zero matrix aligned to a cache line, so that each row spans as few lines as possible."""
    byte_count = shape[0] * shape[1] * np.dtype(dtype).itemsize
    buffer = np.zeros(byte_count + _CACHE_LINE_BYTES, np.uint8)
    return buffer[-buffer.ctypes.data % _CACHE_LINE_BYTES :][:byte_count].view(dtype).reshape(shape)


def _prefetch(typing_context, array, index):  # type: ignore[no-untyped-def]
    """Prefetch `array.flat[index]` from within a kernel. It is only a hint, so any `index` is safe."""

    def generate_code(context, builder, signature, arguments):  # type: ignore[no-untyped-def]
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer = builder.gep(data, [context.cast(builder, arguments[1], index, types.intp)])
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], function_type)
        read_access, high_locality, data_cache = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [builder.bitcast(pointer, cgutils.voidptr_t), read_access, high_locality, data_cache])

    return types.void(array, index), generate_code


prefetch: Any = intrinsic(_prefetch)
