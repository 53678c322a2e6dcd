"""Adds the command "jitdis" to gdb. It only connects gdb's memory and symbols to libjitdis."""

import ctypes
import re
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import gdb

Read = CFUNCTYPE(c_bool, c_void_p, c_uint64, c_void_p, c_size_t)
Write = CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t)
NameAddress = CFUNCTYPE(c_void_p, c_void_p, c_uint64, POINTER(c_uint64))

# gdb's names for instruction sets, where jitdis does not know them.
ARCHES = {
    "i386:x86-64": "x86-64",
    "riscv:rv64": "riscv64",
    "powerpc:common64": "ppc64le",
    "s390:64-bit": "s390x",
}


class PrintOptions(ctypes.Structure):
    """struct jitdis_print_options"""

    _fields_ = (
        ("size", c_size_t),
        ("format", c_int),
        ("syntax", c_int),
        ("flags", c_bool * 5),
        ("name_address", NameAddress),
        ("user", c_void_p),
    )


class Sink(ctypes.Structure):
    """struct jitdis_sink"""

    _fields_ = (("write", Write), ("user", c_void_p))


class Error(ctypes.Structure):
    """struct jitdis_error"""

    _fields_ = (("status", c_int), ("message", ctypes.c_char * 1024))


def load_library() -> ctypes.CDLL:
    """The library that this file was built or installed with, or else the system's."""
    here, name = Path(__file__).resolve().parent, "libjitdis.so.0"
    prefix = here.parent.parent
    near = [*here.glob(name), *prefix.glob(f"lib*/{name}"), *prefix.glob(f"lib/*/{name}")]
    library = ctypes.CDLL(str(near[0]) if near else name)
    library.jitdis_arch_from_name.argtypes = (c_char_p,)
    place = (c_int, c_uint64, c_size_t, c_uint64)
    library.jitdis_print_memory.argtypes = (Read, *place, c_void_p, Sink, c_void_p)
    return library


def read_memory(_user: int, address: int, out: int, size: int) -> bool:
    try:
        ctypes.memmove(out, bytes(gdb.selected_inferior().read_memory(address, size)), size)
    except gdb.error:
        return False
    return True


def evaluate(expression: str) -> int:
    value = gdb.parse_and_eval(expression)
    return int(value.cast(gdb.lookup_type("unsigned long long")))


class Command(gdb.Command):
    """List generated code with labels, constants and names.
    Usage: jitdis [ADDRESS[,LENGTH]]
    Without a length, list the code around ADDRESS, or around the pc."""

    def __init__(self) -> None:
        super().__init__("jitdis", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
        self.library = load_library()
        self.name = ctypes.create_string_buffer(0)
        self.text = bytearray()

    def write(self, _user: int, piece: int, size: int) -> bool:
        self.text += ctypes.string_at(piece, size)
        return True

    def name_address(self, _user: int, address: int, offset: Any) -> int:
        answer = gdb.execute(f"info symbol {address}", to_string=True)
        found = re.match(r"(.+?)(?: \+ (\d+))? in section ", answer)
        if not found:
            return 0
        offset[0] = int(found[2] or 0)
        self.name = ctypes.create_string_buffer(found[1].encode())
        return ctypes.addressof(self.name)

    def invoke(self, argument: str, from_tty: bool) -> None:
        address, _, length = argument.partition(",")
        try:
            frame = gdb.selected_frame()
            place = (evaluate(address or "$pc"), evaluate(length or "0"), frame.pc())
        except gdb.error as problem:
            raise gdb.GdbError(str(problem)) from None
        name = frame.architecture().name().removesuffix(":intel")
        arch = self.library.jitdis_arch_from_name(ARCHES.get(name, name).encode())

        self.text.clear()
        sink = Sink(Write(self.write))
        options = PrintOptions(
            ctypes.sizeof(PrintOptions), name_address=NameAddress(self.name_address)
        )
        error = Error()
        if self.library.jitdis_print_memory(
            Read(read_memory), arch, *place, ctypes.byref(options), sink, ctypes.byref(error)
        ):
            raise gdb.GdbError(error.message.decode())
        gdb.write(self.text.decode())


Command()
