// Sets up the copy of OpenBLAS that is linked into a library. The copy is private because OpenBLAS's results depend
// on its thread count, which the CPU backend changes for the whole process while other tests run.
#include <cblas.h>

// OpenBLAS's own constructor, which would otherwise run after this one. A second call does nothing.
void gotoblas_init(void);

__attribute__((constructor)) static void compute_on_the_calling_thread(void) {
    gotoblas_init();
    openblas_set_num_threads(1);
}
