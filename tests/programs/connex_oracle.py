"""Turns a module for Connex into the one that llc builds for x86-64, as its oracle."""

import re

# llc takes many minutes over a masked read of a thousand lanes or more, so those are done in a loop.
LONG_READ = re.compile(r"<(\d{4,}) x (i\d+)> @llvm\.masked\.(gather|load)")


def read_loops(lanes: str, lane: str) -> str:
    vector = f"<{lanes} x {lane}>"
    return f"""
define {vector} @gather.{lanes}.{lane}(<{lanes} x ptr> %pointers, <{lanes} x i1> %mask, {vector} %others) {{
entry:
  %sources = alloca <{lanes} x ptr>, align 16
  %flags = alloca <{lanes} x i8>, align 16
  %result = alloca {vector}, align 16
  %bytes = zext <{lanes} x i1> %mask to <{lanes} x i8>
  store <{lanes} x ptr> %pointers, ptr %sources, align 16
  store <{lanes} x i8> %bytes, ptr %flags, align 16
  store {vector} %others, ptr %result, align 16
  br label %loop
loop:
  %index = phi i64 [0, %entry], [%next, %loop]
  %slot = getelementptr ptr, ptr %sources, i64 %index
  %flag = getelementptr i8, ptr %flags, i64 %index
  %place = getelementptr {lane}, ptr %result, i64 %index
  %pointer = load ptr, ptr %slot
  %byte = load i8, ptr %flag
  %enabled = trunc i8 %byte to i1
  %source = select i1 %enabled, ptr %pointer, ptr %place
  %value = load {lane}, ptr %source
  store {lane} %value, ptr %place
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, {lanes}
  br i1 %more, label %loop, label %done
done:
  %gathered = load {vector}, ptr %result, align 16
  ret {vector} %gathered
}}

define {vector} @load.{lanes}.{lane}(ptr %base, <{lanes} x i1> %mask, {vector} %others) {{
  %steps = call <{lanes} x i32> @llvm.stepvector.v{lanes}i32()
  %pointers = getelementptr {lane}, ptr %base, <{lanes} x i32> %steps
  %loaded = call {vector} @gather.{lanes}.{lane}(<{lanes} x ptr> %pointers, <{lanes} x i1> %mask, {vector} %others)
  ret {vector} %loaded
}}
"""


def module(text: str) -> str:
    shapes = sorted({(lanes, lane) for lanes, lane, _ in LONG_READ.findall(text)})
    loops = "".join(read_loops(*shape) for shape in shapes)
    return LONG_READ.sub(r"<\1 x \2> @\3.\1.\2", text.replace(" addrspace(1)", "")) + loops
