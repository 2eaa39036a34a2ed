defvar lanes = 32;
include "connex/machine.td"
