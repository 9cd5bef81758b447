// The routines of rocBLAS for one scalar. This file is compiled four times: see scalar.h.
#include "call.h"

#include "level1.inc"
#include "reductions.inc"
#include "level2.inc"
#include "level3.inc"
#include "extensions.inc"

// These call the routines above.
#include "batched.inc"
