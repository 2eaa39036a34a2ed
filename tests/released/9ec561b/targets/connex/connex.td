// Connex-S with 128 lanes. For another power of two from 32 to 2,048, give --target-file a copy of this file.
defvar lanes = 128;
include "connex/machine.td"
