"""Random masked loads, stores, gathers and scatters, as a module for masked_driver.c."""

from random import Random

# In the order of the driver's enumeration.
KINDS = ["load", "store", "gather", "scatter", "expandload", "compressstore"]
ELEMENTS = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "float": 4, "double": 8}
ENTRY = "{ptr, i32, i32, i32, i32, i32, i32, i32, i64, i64}"


def mask_code(chance: Random, lanes: int) -> tuple[str, int, int]:
    """Defines %mask. Also gives the lanes that are fixed, and which of those are enabled."""
    mask, every = f"<{lanes} x i1>", (1 << lanes) - 1
    style = chance.choice(["full", "constant", "bits", "compare", "compare", "compare"])
    if style == "bits":
        return f"%word = load i64, ptr %bits\n%low = {'trunc' if lanes < 64 else 'bitcast'} i64 %word to i{lanes}\n" \
               f"%mask = bitcast i{lanes} %low to {mask}", 0, 0
    if style == "compare":
        width = chance.choice([8, 16, 32, 64])
        flags = f"<{lanes} x i{width}>"
        return f"%bytes = load <{lanes} x i8>, ptr %flags\n" \
               f"%wide = {'sext' if width > 8 else 'bitcast'} <{lanes} x i8> %bytes to {flags}\n" \
               f"%mask = icmp slt {flags} %wide, zeroinitializer", 0, 0
    enabled = every if style == "full" else chance.getrandbits(lanes)
    return f"<{', '.join(f'i1 {enabled >> lane & 1}' for lane in range(lanes))}>", every, enabled


def case(chance: Random, name: str) -> tuple[str, str]:
    """A function, and its entry in the driver's table."""
    kind, element = chance.choice(KINDS + KINDS[2:4]), chance.choice(list(ELEMENTS))
    size = ELEMENTS[element]
    lanes = chance.choice([1, 2, 3, 4, 4, 7, 8, 8, 12, 16, 16 // size, 32 // size, 64 // size])
    vector, pointers = f"<{lanes} x {element}>", f"<{lanes} x ptr>"
    code, fixed, enabled = mask_code(chance, lanes)
    mask = f"<{lanes} x i1> {code if fixed else '%mask'}"
    lines = [f"define internal void @{name}(ptr %base, ptr %indices, ptr %flags, ptr %bits, ptr %data) #0 {{",
             "" if fixed else code, f"%value = load {vector}, ptr %data, align 1"]

    address, index_size, is_signed, scale = f"ptr align {size} %base", 0, True, size
    if kind in ("gather", "scatter"):
        index_size, is_signed = chance.choice([1, 2, 4, 4, 8, 8]), chance.random() < 0.7
        scale *= chance.choice([1, 1, 1, 2, 3])
        narrow, wide = f"<{lanes} x i{8 * index_size}>", f"<{lanes} x i64>"
        extension = "bitcast" if index_size == 8 else "sext" if is_signed else "zext"
        lines += [f"%narrow = load {narrow}, ptr %indices, align 1", f"%index = {extension} {narrow} %narrow to {wide}",
                  f"%addresses = getelementptr [{scale} x i8], ptr %base, {wide} %index",
                  f"%frozen = freeze {pointers} %addresses"]
        address = f"{pointers} align {size} {chance.choice(['%addresses'] * 3 + ['%frozen'])}"

    clears = "store" not in kind and kind != "scatter" and chance.random() < 0.3
    if "store" in kind or kind == "scatter":
        lines.append(f"call void @llvm.masked.{kind}({vector} %value, {address}, {mask})")
    else:
        other = "zeroinitializer" if clears else "%value"
        lines += [f"%result = call {vector} @llvm.masked.{kind}({address}, {mask}, {vector} {other})",
                  f"store {vector} %result, ptr %data, align 1"]
    numbers = [KINDS.index(kind), size, lanes, index_size, int(is_signed), scale, int(clears)]
    entry = f"{ENTRY} {{ptr @{name}, {', '.join(f'i32 {each}' for each in numbers)}, i64 {fixed}, i64 {enabled}}}"
    return "\n".join([*lines, "ret void", "}"]), entry


def module(triple: str, attributes: str, seeds: range) -> str:
    functions, entries = zip(*(case(Random(seed), f"seed{seed}") for seed in seeds))
    table = ", ".join([*entries, f"{ENTRY} zeroinitializer"])
    return "\n".join([f'target triple = "{triple}"', *functions, f"attributes #0 = {{ nounwind {attributes} }}",
                      f"@cases = constant [{len(seeds) + 1} x {ENTRY}] [{table}]\n"])
