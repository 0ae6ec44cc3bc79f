"""Steps that make kernels use the processor's vector instructions in full."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from augbayes.base.jit import inlined
from augbayes.base.private_apis import add_attribute

# The words in a line of the cache, which is also the widest vector.
LINE = 8
# The columns that are crossed at once, so that each word that is fetched serves two vectors.
LANES = 2 * LINE


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _unpacked(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """An array among the arguments gets its fields."""
    typed = zip(signature.args, args, strict=True)
    return [
        context.make_array(kind)(context, builder, own) if isinstance(kind, types.Array) else own
        for kind, own in typed
    ]


def _vector_at(builder: Any, start: Any, offset: Any, lanes: int) -> Any:
    vector = ir.VectorType(start.type.pointee, lanes)
    return builder.bitcast(builder.gep(start, [offset]), vector.as_pointer())


def _everywhere(builder: Any, value: Any, lanes: int) -> Any:
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)
    one = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, zeros)


@intrinsic
def matches(_: Any, codes: Any, start: Any, level: Any) -> Any:
    """A bit for each of the 64 codes from `start` that equals `level`, as one vector comparison."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = _unpacked(context, builder, signature, args)[0].data
        loaded = builder.load(_vector_at(builder, data, args[1], 64), align=1)
        wanted = _everywhere(builder, builder.trunc(args[2], loaded.type.element), 64)
        return builder.bitcast(builder.icmp_signed("==", loaded, wanted), ir.IntType(64))

    return types.uint64(codes, types.int64, types.int64), generate


@intrinsic
def cross_columns(_: Any, words: Any, column: Any, start: Any, counts: Any) -> Any:
    """Set the `counts` of LANES columns from `start` to the bits that each shares with words[:, column]."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table, _, _, out = _unpacked(context, builder, signature, args)
        height, width = cgutils.unpack_tuple(builder, table.shape)
        kind = ir.FunctionType(vector := ir.VectorType(ir.IntType(64), LANES), [vector])
        count_bits = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{LANES}i64")
        sums = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
        with cgutils.for_range(builder, height) as loop:
            row = builder.gep(table.data, [builder.mul(loop.index, width)])
            ours = _everywhere(builder, builder.load(builder.gep(row, [args[1]])), LANES)
            shared = builder.and_(ours, builder.load(_vector_at(builder, row, args[2], LANES), align=8))
            builder.store(builder.add(builder.load(sums), builder.call(count_bits, [shared])), sums)
        builder.store(builder.load(sums), _vector_at(builder, out.data, args[2], LANES), align=8)
        return context.get_dummy_value()

    return types.void(words, types.int64, types.int64, counts), generate


@intrinsic
def sum_bits(_: Any, words: Any, column: Any, rows: Any, sums: Any) -> Any:
    """Set each of 64 `sums` to the number of words[rows, column] that have its bit."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table, _, chosen, out = _unpacked(context, builder, signature, args)
        vector, width = ir.VectorType(out.data.type.pointee, 64), builder.extract_value(table.shape, 1)
        total = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
        with cgutils.for_range(builder, chosen.nitems) as loop:
            row = builder.zext(builder.load(builder.gep(chosen.data, [loop.index])), width.type)
            word = builder.load(builder.gep(table.data, [builder.add(builder.mul(row, width), args[1])]))
            bits = builder.zext(builder.bitcast(word, ir.VectorType(ir.IntType(1), 64)), vector)
            builder.store(builder.add(builder.load(total), bits), total)
        builder.store(builder.load(total), builder.bitcast(out.data, total.type), align=1)
        return context.get_dummy_value()

    return types.void(words, types.int64, rows, sums), generate


@intrinsic
def use_widest_vectors(_: Any) -> Any:
    """For the loops of the calling kernel. Left to itself, LLVM uses only half of a 512-bit vector."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        add_attribute(builder.function, '"prefer-vector-width"="512"')
        return context.get_dummy_value()

    return types.void(), generate


@inlined
def bits_from(first: int) -> np.uint64:
    """A word with the bits from `first` on, which may lie outside it."""
    return ~np.uint64(0) << np.uint64(max(first, 0)) if first < 64 else np.uint64(0)


@register_jitable
def lined_words(height: int, width: int) -> np.ndarray:
    """Unfilled rows of whole lines, at least so wide. A vector across two lines takes twice as long."""
    width += -width % LINE
    room = np.empty(height * width + LINE, np.uint64)
    start = -np.int64(room.ctypes.data // 8) % LINE
    return room[start : start + height * width].reshape(height, width)
