/* A program with no other BLAS, linked to the library through its header. */
#include <complex.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tileblas.h"

#define CHECK(holds) ((holds) ? (void)0 : (void)(fprintf(stderr, "line %d: %s\n", __LINE__, #holds), exit(1)))

enum { ORDER = 200, THREADS = 200 };
static const int ONE = 1, TWO = 2, QUERY = -1;
static char refused[7];
static int refused_position;
static double *serial;

void xerbla_(const char *name, const int *position, size_t len) {
    memcpy(refused, name, len);
    refused_position = *position;
}

/* The Cholesky factor of X·Xᵀ for a fixed X. */
static void *factor(void *unused) {
    const int n = ORDER;
    const double one = 1, zero = 0;
    double *x = malloc(sizeof(double[ORDER][ORDER])), *a = malloc(sizeof(double[ORDER][ORDER]));
    int info;
    for (int i = 0; i < n * n; i++) x[i] = sin(i * i) + (i % (n + 1) == 0) * 30, a[i] = NAN;
    dgemm_("N", "t", &n, &n, &n, &one, x, &n, x, &n, &zero, a, &n);
    dpotrf_("L", &n, a, &n, &info);
    CHECK(info == 0 && unused == NULL);
    free(x);
    return a;
}

static void many_threads_get_the_serial_answer(void) {
    pthread_t threads[THREADS];
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 2 << 20);
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], &small_stack, factor, NULL) == 0);
    for (int i = 0; i < THREADS; i++) {
        void *found;
        pthread_join(threads[i], &found);
        CHECK(memcmp(found, serial, sizeof(double[ORDER][ORDER])) == 0);
        free(found);
    }
}

static void a_forked_child_does_not_hang(void) {
    int status;
    if (fork() == 0) {
        alarm(60);
        const int last = ORDER * ORDER - 1;
        _exit(fabs(((double *)factor(NULL))[last] - serial[last]) > 1e-12);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

static void lapacks_conventions_hold(void) {
    int info, pivots[2];
    double singular[] = {1, 2, 2, 4}, triangle[] = {2, 1, 777, 0}, not_finite[] = {NAN, 1, 1, 1}, b[] = {1, 1};
    dgetrf_(&TWO, &TWO, singular, &TWO, pivots, &info);
    CHECK(info == 2 && pivots[0] == 2 && pivots[1] == 2 && singular[1] == 0.5);
    dgetrf_(&TWO, &TWO, not_finite, &TWO, pivots, &info);
    CHECK(info == 0 && isnan(not_finite[3]));
    dtrtri_("L", "N", &TWO, triangle, &TWO, &info);
    CHECK(info == 2 && triangle[0] == 2 && triangle[1] == 1);

    dgetrs_("N", &TWO, &ONE, singular, &TWO, (int[]){1, 3}, b, &TWO, &info);
    CHECK(info == -6 && strcmp(refused, "DGETRS") == 0 && refused_position == 6);

    /* A float cannot hold this number. */
    const int wide = (1 << 24) + 1;
    float size;
    sgeqrf_(&ONE, &wide, NULL, &ONE, NULL, &size, &QUERY, &info);
    CHECK(info == 0 && (int)size >= wide);
    float column[] = {3, 4}, tau;
    sgeqrf_(&TWO, &ONE, column, &TWO, &tau, &size, &ONE, &info);
    CHECK(info == 0 && fabsf(column[0] + 5) < 1e-5 && fabsf(tau - 1.6f) < 1e-6);

    tileblas_c64 x[] = {1 + 2 * I, 3}, square[] = {NAN, NAN, 777, NAN};
    zherk_("L", "N", &TWO, &ONE, &(double){1}, x, &TWO, &(double){0}, square, &TWO);
    CHECK(square[0] == 5 && square[1] == 3 - 6 * I && square[2] == 777 && square[3] == 9);
}

/* For when the library cannot work at all. */
static void a_failure_cannot_pass_for_a_result(void) {
    int info;
    double a[] = {4, 2, 777, 5};
    dpotrf_("L", &TWO, a, &TWO, &info);
    CHECK(info == -1010 && isnan(a[0]) && isnan(a[1]) && a[2] == 777 && refused_position == 0);
}

int main(int count, char **arguments) {
    if (count > 1 && strcmp(arguments[1], "broken") == 0) {
        a_failure_cannot_pass_for_a_result();
    } else {
        serial = factor(NULL);
        many_threads_get_the_serial_answer();
        a_forked_child_does_not_hang();
        lapacks_conventions_hold();
    }
    puts("all checks passed");
}
