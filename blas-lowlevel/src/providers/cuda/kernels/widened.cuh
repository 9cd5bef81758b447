// Single-precision data for a kernel in double precision.
#if !IS_COMPLEX
#define STORED float
#endif

