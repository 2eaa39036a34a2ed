// Hints, barriers, traps and system registers.

def NOP : A64<0xd503201f, (ops), "nop", []>;
def BRK : A64<0xd4200020, (ops), "brk #1", [(trap)]>;
