"""Reads the sections, symbols, groups and relocations of a little-endian 64-bit ELF object."""

import struct
from dataclasses import dataclass, field

SYMTAB, STRTAB, RELA, NOBITS, GROUP = 2, 3, 4, 8, 17
WRITE, ALLOC, EXECINSTR, MERGE, LINK_ORDER = 1, 2, 4, 0x10, 0x80
UNDEFINED, COMMON = 0, 0xfff2
LOCAL = 0
MIPS = 8
FUNCTION, SECTION, FILE = 2, 3, 4


@dataclass(frozen=True)
class Symbol:
    name: str
    binding: int
    type: int
    visibility: int
    section: int
    value: int
    size: int


@dataclass(frozen=True)
class Relocation:
    offset: int
    type: int
    symbol: Symbol
    addend: int


@dataclass
class Section:
    name: str
    type: int
    flags: int
    contents: bytes
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int
    relocations: list[Relocation] = field(default_factory=list)
    group: tuple[str, int] | None = None  # Its signature and flags.


def string_at(table, offset):
    return table[offset:table.find(0, offset)].decode(errors="backslashreplace")


class Object:
    def __init__(self, data):
        self.abi = data[7]
        machine, start, self.flags, count, names_index = struct.unpack_from("<18xH20xQI8xHH", data)
        headers = list(struct.iter_unpack("<IIQ8xQQIIQQ", data[start:start + 64 * count]))
        bodies = [b"" if kind == NOBITS else data[offset:offset + size] for _, kind, _, offset, size, *_ in headers]
        self.sections = [Section(string_at(bodies[names_index], name), kind, flags, body, *rest)
                         for (name, kind, flags, _, *rest), body in zip(headers, bodies)]
        self.symbols = [Symbol(string_at(bodies[table.link], name), info >> 4, info & 15, other & 3, *rest)
                        for table in self.sections if table.type == SYMTAB
                        for name, info, other, *rest in struct.iter_unpack("<IBBHQQ", table.contents)]
        for section in self.sections:
            if section.type == RELA:
                for offset, kind, symbol, addend in struct.iter_unpack("<QIIq", section.contents):
                    if machine == MIPS:  # The symbol comes first, and the first of three types last.
                        symbol, kind = kind, symbol >> 24
                    self.sections[section.info].relocations.append(
                        Relocation(offset, kind, self.symbols[symbol], addend))
            elif section.type == GROUP:
                flags, *members = struct.unpack(f"<{section.size // 4}I", section.contents)
                signature = self.symbols[section.info]
                for member in members:
                    self.sections[member].group = (signature.name or self.sections[signature.section].name, flags)


def members_of(archive):
    """The objects of a static library, by name."""
    position, long_names = len(b"!<arch>\n"), b""
    while position < len(archive):
        name, size = archive[position:position + 16].rstrip(), int(archive[position + 48:position + 58])
        body = archive[position + 60:position + 60 + size]
        position += 60 + size + size % 2
        if name == b"//":
            long_names = body
        elif name != b"/":
            name = long_names[int(name[1:]):] if name.startswith(b"/") else name
            yield name.partition(b"/")[0].decode(), Object(body)
