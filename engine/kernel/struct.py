"""Mutable records that Python fills and compiled code reads through one pointer.

A tuple of arrays costs microseconds to pass, which `dispatch: each` would pay for every event.
Numba's own mutable records count references atomically, which makes threads fight over the shared
network. Here Python keeps the arrays alive and compiled code sees bare pointers, whose indices are
checked when NUMBA_BOUNDSCHECK=1. No two fields may share a buffer that compiled code writes to.
"""

import operator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, get_args, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numpy.typing import NDArray

Floats = Annotated[NDArray[np.float64], np.float64]
Bytes = Annotated[NDArray[np.int8], np.int8]
Ints = Annotated[NDArray[np.int32], np.int32]
Longs = Annotated[NDArray[np.int64], np.int64]
Hashes = Annotated[NDArray[np.uint64], np.uint64]

Constants = dict[str, Any]
"""Values by field name, nested like the structs."""

_SCALARS = (bool, int, float, np.uint64)
_WORD = ir.IntType(64)


class Struct:
    """Subclasses declare fields by annotation. A field that is never set is zero or empty.

    A field is a scalar, another struct, or a buffer of numbers or of named tuples of 8-byte ones.
    """

    _numba_type_: ClassVar[Any]
    _layout: ClassVar["np.dtype[np.void]"]
    _dtypes: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        hints = {name: hints[name] for name in cls.__annotations__}
        cls._dtypes = {name: _dtype(hint) for name, hint in hints.items() if get_args(hint)}
        fields = {name: _numba_type(h, f"{cls.__name__}.{name}") for name, h in hints.items()}
        cls._numba_type_ = _StructType(cls.__name__, fields, {})
        # Two words for each field: its value, or a buffer's address and length.
        formats = [hint if hint in _SCALARS else (np.intp, 2) for hint in hints.values()]
        offsets = [16 * index for index in range(len(hints))]
        cls._layout = np.dtype({"names": list(hints), "formats": formats, "offsets": offsets})

    def __init__(self, **fields: Any) -> None:
        memory = np.zeros(1, self._layout)
        self.__dict__.update(_record=memory[0], _address=memory.ctypes.data)
        for name, value in fields.items():
            setattr(self, name, value)

    def allocate(self, name: str, size: int) -> None:
        """Give a buffer zeroed memory, which costs nothing until it is touched."""
        setattr(self, name, np.zeros(size, self._dtypes[name]))

    def replaced(self, **changes: Any) -> Self:
        """A copy with some fields changed. It shares the other buffers."""
        fields = {name: getattr(self, name) for name in self.__dict__ if not name.startswith("_")}
        copy = type(self)(**fields)
        copy.__dict__["_record"].base[:] = self.__dict__["_record"].base
        for name, value in changes.items():
            setattr(copy, name, value)
        return copy

    def has(self, constants: Constants) -> bool:
        return all(
            getattr(self, name).has(value)
            if isinstance(value, dict)
            else getattr(self, name) == value
            for name, value in constants.items()
        )

    @classmethod
    def compiled_as(cls, constants: Constants) -> Any:
        """The Numba type for instances that have these values, which are then compiled in."""
        return cls._numba_type_.fixing(constants)

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name in self._dtypes:
                array = self.__dict__[name] = np.ascontiguousarray(value, self._dtypes[name])
                self._record[name] = array.ctypes.data, array.size
            elif isinstance(value, Struct):
                self.__dict__[name] = value
                self._record[name] = value._address, 1
            else:
                self._record[name] = value

        def __getattr__(self, name):
            if name not in self._layout.fields:
                raise AttributeError(name)
            return self._record[name].item()


def _dtype(buffer: Any) -> Any:
    element = get_args(buffer)[1]
    return np.dtype(f"V{8 * len(element._fields)}") if issubclass(element, tuple) else element


def _numba_type(hint: Any, label: str = "") -> Any:
    if get_args(hint):
        return _BufferType(_numba_type(get_args(hint)[1]), label)
    if issubclass(hint, tuple):
        return types.NamedTuple([*map(_numba_type, get_type_hints(hint).values())], hint)
    return hint._numba_type_ if issubclass(hint, Struct) else numba.from_dtype(np.dtype(hint))


class _StructType(types.Type):  # type: ignore[misc]
    def __init__(self, label: str, fields: dict[str, Any], constants: Constants) -> None:
        self.label, self.fields, self.constants = label, fields, constants
        super().__init__(name=f"recspread.{label}{constants or ''}")

    def fixing(self, constants: Constants) -> "_StructType":
        nested = {n: self.fields[n].fixing(c) for n, c in constants.items() if isinstance(c, dict)}
        return _StructType(self.label, self.fields | nested, constants)


class _BufferType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, label: str) -> None:
        self.dtype = dtype
        super().__init__(name=f"recspread.{label}[{dtype}]")


def _struct_model(manager: Any, struct: _StructType) -> Any:
    return extending.models.PrimitiveModel(manager, struct, _WORD.as_pointer())


def _buffer_model(manager: Any, buffer: _BufferType) -> Any:
    members = [("data", types.CPointer(buffer.dtype)), ("size", types.intp)]
    return extending.models.StructModel(manager, buffer, members)


def _unbox(struct: _StructType, instance: Any, c: Any) -> Any:
    """Read the instance's address. Making its name anew would slow every event of `each` down."""
    builder, api = c.builder, c.pyapi
    name = cgutils.add_global_variable(
        builder.module, api.pyobj, builder.module.get_unique_name("address")
    )
    name.initializer, name.linkage = api.pyobj(None), "internal"
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(name))):
        signature = ir.FunctionType(api.pyobj, [api.cstring])
        intern = cgutils.get_or_insert_function(
            builder.module, signature, "PyUnicode_InternFromString"
        )
        text = c.context.insert_const_string(builder.module, "_address")
        builder.store(builder.call(intern, [text]), name)
    address = api.object_getattr(instance, builder.load(name))
    pointer = builder.bitcast(api.long_as_voidptr(address), _WORD.as_pointer())
    api.decref(address)
    return extending.NativeValue(pointer)


class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, struct: _StructType, name: str) -> Any:
        return struct.fields.get(name)


def apart(access: Any, label: str) -> Any:
    """Tell LLVM that a load or store overlaps only those with the same label.

    Otherwise any store might have changed any field, and all would be read again after each.
    """
    node = access.module.add_metadata
    kind = node([label, node(["recspread"]), _WORD(0)])
    access.set_metadata("tbaa", node([kind, kind, _WORD(0)]))
    return access


def _field(context: Any, builder: Any, struct: _StructType, pointer: Any, name: str) -> Any:
    word = builder.gep(pointer, [_WORD(2 * list(struct.fields).index(name))])
    return builder.bitcast(word, context.get_data_type(struct.fields[name]).as_pointer())


def _get_field(context: Any, builder: Any, struct: _StructType, pointer: Any, name: str) -> Any:
    if isinstance(constant := struct.constants.get(name), int | float):
        return context.get_constant(struct.fields[name], constant)
    field = _field(context, builder, struct, pointer, name)
    stored = apart(builder.load(field), f"{struct.label}.{name}")
    return context.data_model_manager[struct.fields[name]].from_data(builder, stored)


def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    struct, given = signature.args
    value = context.cast(builder, args[1], given, struct.fields[name])
    value = context.get_value_as_data(builder, struct.fields[name], value)
    field = _field(context, builder, struct, args[0], name)
    apart(builder.store(value, field), f"{struct.label}.{name}")


def element(context: Any, builder: Any, signature: Any, args: Any, checked: bool = True) -> Any:
    """The address of ``buffer[index]``, the first two arguments of a lowered call."""
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    if checked and numba.config.BOUNDSCHECK:
        size = builder.extract_value(args[0], 1)
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, size)):
            context.call_conv.return_user_exc(builder, IndexError, ("kernel index out of bounds",))
    return builder.gep(builder.extract_value(args[0], 0), [index])


def _type_get(context: Any) -> Any:
    return lambda buffer, index: buffer.dtype if isinstance(buffer, _BufferType) else None


def _type_set(context: Any) -> Any:
    return lambda buffer, index, value: types.none if isinstance(buffer, _BufferType) else None


def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return apart(builder.load(element(context, builder, signature, args)), signature.args[0].name)


def _set(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value = context.cast(builder, args[2], signature.args[2], signature.args[0].dtype)
    apart(builder.store(value, element(context, builder, signature, args)), signature.args[0].name)
    return context.get_dummy_value()


extending.register_model(_StructType)(_struct_model)
extending.register_model(_BufferType)(_buffer_model)
extending.unbox(_StructType)(_unbox)
infer_getattr(_Fields)
extending.lower_getattr_generic(_StructType)(_get_field)
extending.lower_setattr_generic(_StructType)(_set_field)
extending.type_callable(operator.getitem)(_type_get)
extending.type_callable(operator.setitem)(_type_set)
extending.lower_builtin(operator.getitem, _BufferType, types.Integer)(_get)
extending.lower_builtin(operator.setitem, _BufferType, types.Integer, types.Any)(_set)
