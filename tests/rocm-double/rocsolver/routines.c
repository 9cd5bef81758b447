// The routines of rocSOLVER for one scalar. This file is compiled four times: see scalar.h.
#include <rocsolver/rocsolver.h>

#include "call.h"
#include "lapack.h"
#include "support.h"

#include "triangular.inc"
#include "lu.inc"
#include "qr.inc"
#include "spectral.inc"

// These call the routines above.
#include "batched.inc"
