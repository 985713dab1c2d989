/* Runs the kernels of kernels.cu on the CPU, with a thread for each of a GPU's, and holds their
 * gradients and tangents against finite differences. Under ThreadSanitizer, a missing barrier or a
 * sum that should have been atomic is a reported race. */
#define _GNU_SOURCE
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifndef LANES
#define LANES 32
#endif

enum { THREADS = 64, BLOCKS = 2, N = THREADS * BLOCKS, WARPS = THREADS / LANES };

#define INTRINSIC(result, c_name, name, ...)                                                       \
    result c_name(__VA_ARGS__) __asm__("emulated." name);                                          \
    result c_name(__VA_ARGS__)
#define REGISTER(c_name, name, value)                                                              \
    INTRINSIC(int, c_name##_x, name ".x", void)                                                    \
    {                                                                                              \
        return value;                                                                              \
    }                                                                                              \
    INTRINSIC(int, c_name##_y, name ".y", void)                                                    \
    {                                                                                              \
        return SIZE_OR_PLACE;                                                                      \
    }                                                                                              \
    INTRINSIC(int, c_name##_z, name ".z", void)                                                    \
    {                                                                                              \
        return SIZE_OR_PLACE;                                                                      \
    }

static _Thread_local int thread, block;
static pthread_barrier_t block_barrier, warp_barriers[WARPS];
static uint32_t words[THREADS];

#define SIZE_OR_PLACE 0
REGISTER(tid, "read.ptx.sreg.tid", thread)
REGISTER(ctaid, "read.ptx.sreg.ctaid", block)
REGISTER(workitem, "workitem.id", thread)
REGISTER(workgroup, "workgroup.id", block)
#undef SIZE_OR_PLACE
#define SIZE_OR_PLACE 1
REGISTER(ntid, "read.ptx.sreg.ntid", THREADS)
REGISTER(nctaid, "read.ptx.sreg.nctaid", BLOCKS)

INTRINSIC(const void *, dispatch, "dispatch.ptr", void)
{
    static const struct {
        uint16_t header, setup, group[3], reserved;
        uint32_t grid[3];
    } packet = {0, 0, {THREADS, 1, 1}, 0, {N, 1, 1}};
    return &packet;
}

INTRINSIC(int, lane, "read.ptx.sreg.laneid", void)
{
    return thread % LANES;
}
INTRINSIC(int, low_lanes, "mbcnt.lo", void)
{
    return lane() < 32 ? lane() : 32;
}
INTRINSIC(int, high_lanes, "mbcnt.hi", void)
{
    return lane();
}
INTRINSIC(void, s_barrier, "s.barrier", void)
{
    pthread_barrier_wait(&block_barrier);
}
INTRINSIC(void, barrier, "barrier.cta.sync.aligned.all", void)
{
    s_barrier();
}
INTRINSIC(int, count, "barrier.cta.red.popc.aligned.all", void)
{
    return s_barrier(), THREADS;
}

INTRINSIC(bool, is_local, "isspacep.local", const char *address)
{
    const char *frame = __builtin_frame_address(0);
    return address > frame && address < frame + (1 << 16);
}

/* Returns the words of the whole warp. */
static const uint32_t *exchange(uint32_t word)
{
    static _Thread_local uint32_t seen[LANES];
    words[thread] = word;
    pthread_barrier_wait(&warp_barriers[thread / LANES]);
    memcpy(seen, &words[thread - lane()], sizeof seen);
    pthread_barrier_wait(&warp_barriers[thread / LANES]);
    return seen;
}

INTRINSIC(uint64_t, wide_ballot, "ballot.i64", bool vote)
{
    const uint32_t *votes = exchange(vote);
    uint64_t mask = 0;
    for (int i = 0; i < LANES; i++)
        mask |= (uint64_t)votes[i] << i;
    return mask;
}

#define SHUFFLE(c_name, name, source)                                                              \
    INTRINSIC(uint32_t, c_name, "shfl.sync." name ".i32", uint32_t mask, uint32_t x, int b)        \
    {                                                                                              \
        return exchange(x)[(source) < LANES ? (source) : lane()];                                  \
    }
SHUFFLE(by_index, "idx", b % LANES)
SHUFFLE(down, "down", lane() + b)
SHUFFLE(across, "bfly", lane() ^ b)
INTRINSIC(uint32_t, ballot, "vote.ballot.sync", uint32_t mask, bool vote)
{
    return wide_ballot(vote);
}
INTRINSIC(uint32_t, permute, "ds.bpermute", uint32_t at, uint32_t x)
{
    return exchange(x)[at / 4 % LANES];
}

/* Threads here are never in step, so a warp is whole only where the kernel cannot diverge. */
static bool converged;
INTRINSIC(uint32_t, active, "activemask", void)
{
    return converged ? UINT32_MAX : 1U << lane();
}

#define MATH(name, value, ...)                                                                     \
    double __nv_##name(__VA_ARGS__)                                                                \
    {                                                                                              \
        return value;                                                                              \
    }                                                                                              \
    double __ocml_##name##_f64(__VA_ARGS__)                                                        \
    {                                                                                              \
        return value;                                                                              \
    }
MATH(sin, sin(x), double x)
MATH(cos, cos(x), double x)
MATH(log, log(x), double x)
MATH(tanh, tanh(x), double x)
MATH(rsqrt, 1 / sqrt(x), double x)
MATH(pow, pow(x, y), double x, double y)

struct kernel {
    const char *name;
    bool converges;
    void (*primal)(const double *x, double *y, double a, int n);
    void (*gradient)(const double *x, double *dx, double *y, double *dy, double a, double *da,
                     int n);
    void (*tangent)(const double *x, double *dx, double *y, double *dy, double a, double da, int n);
};

/* clang-format off */
#define KERNELS(X)                                                                                 \
    X(elementwise, true) X(owned, false) X(tree, false) X(stencil, false) X(lookup, false)         \
    X(nbody, true) X(warps, false) X(structs, false) X(repeated, false) X(marked, false)
/* clang-format on */
#define DECLARE(name, converges) void name(), name##_gradient(), name##_tangent();
#define ROW(name, converges) {#name, converges, name, name##_gradient, name##_tangent},
KERNELS(DECLARE)
static const struct kernel kernels[] = {KERNELS(ROW)};

extern struct {
    char *start;
    size_t bytes;
} adcc_device_tape;

/* The one race that is meant. */
const char *__tsan_default_suppressions(void)
{
    return "race:repeated\n";
}

enum pass { ABOVE, BELOW, GRADIENT, TANGENT, PASSES };

static struct {
    double x[N], dx[N], y[N], dy[N], a, da;
} runs[PASSES];
static const struct kernel *current;

static void *run_thread(void *number)
{
    thread = (int)(intptr_t)number;
    for (enum pass pass = 0; pass < PASSES; pass++)
        for (block = 0; block < BLOCKS; block++) {
            __typeof__(*runs) *r = &runs[pass];
            if (pass == GRADIENT)
                current->gradient(r->x, r->dx, r->y, r->dy, r->a, &r->da, N);
            else if (pass == TANGENT)
                current->tangent(r->x, r->dx, r->y, r->dy, r->a, r->da, N);
            else
                current->primal(r->x, r->y, r->a, N);
            s_barrier();
        }
    return NULL;
}

static double direction(int i)
{
    return sin(3.0 * i + 1);
}
static double weight(int i)
{
    return 1 + cos(5.0 * i);
}
static bool near(double x, double y)
{
    return fabs(x - y) <= 1e-6 * (1 + fabs(y));
}

static bool check(const struct kernel *kernel)
{
    static const double steps[PASSES] = {[ABOVE] = 1e-6, [BELOW] = -1e-6};
    for (enum pass pass = 0; pass < PASSES; pass++) {
        runs[pass].a = 1.25 + steps[pass];
        runs[pass].da = pass == TANGENT;
        for (int i = 0; i < N; i++) {
            runs[pass].x[i] = 0.75 + 0.5 * sin(i) + steps[pass] * direction(i);
            runs[pass].y[i] = 0.5;
            runs[pass].dx[i] = pass == TANGENT ? direction(i) : 0;
            runs[pass].dy[i] = pass == GRADIENT ? weight(i) : 0;
        }
    }
    current = kernel;
    converged = kernel->converges;
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, run_thread, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    double expected = 0, found = runs[GRADIENT].da;
    bool tangents = true;
    for (int i = 0; i < N; i++) {
        double slope = (runs[ABOVE].y[i] - runs[BELOW].y[i]) / (2 * steps[ABOVE]);
        tangents &= near(runs[TANGENT].dy[i], slope);
        expected += weight(i) * slope;
        found += runs[GRADIENT].dx[i] * direction(i);
    }
    printf("%s: tangent %s, gradient %.9g against %.9g\n", kernel->name,
           tangents ? "right" : "WRONG", found, expected);
    return tangents && near(found, expected) && expected != 0;
}

int main(void)
{
    static _Alignas(16) char buffer[N * 1024];
    adcc_device_tape.start = buffer;
    adcc_device_tape.bytes = sizeof buffer;
    pthread_barrier_init(&block_barrier, NULL, THREADS);
    for (int i = 0; i < WARPS; i++)
        pthread_barrier_init(&warp_barriers[i], NULL, LANES);
    bool right = true;
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        right &= check(&kernels[i]);
    return !right;
}
