/* What derivatives call on a GPU. It needs no C library and no thread-local storage. Each function
 * is inlined with a constant for `amd` or `how`, which leaves the intrinsics of one target. */
#include "device.h"
#include "runtime.h"

#include <string.h>

#define WARP INLINE __attribute__((convergent))
#define NVVM(name) __asm__("llvm.nvvm." name) __attribute__((convergent))
#define AMDGCN(name) __asm__("llvm.amdgcn." name) __attribute__((convergent))
#define REGISTERS(name, intrinsic)                                                                 \
    uint32_t name##_x(void) __asm__(intrinsic ".x");                                               \
    uint32_t name##_y(void) __asm__(intrinsic ".y");                                               \
    uint32_t name##_z(void) __asm__(intrinsic ".z")
#define TRIPLE(name) ((struct triple){name##_x(), name##_y(), name##_z()})

enum { WARP_LANES = 32, LAST_LANE = WARP_LANES - 1, TAPE_ALIGN = 16 };
#define FULL_WARP UINT32_MAX

/* The start of HSA's kernel dispatch packet. */
typedef __attribute__((address_space(4))) struct {
    uint16_t header, setup, group[3], reserved;
    uint32_t grid[3];
} dispatch;

REGISTERS(nv_thread, "llvm.nvvm.read.ptx.sreg.tid");
REGISTERS(nv_threads, "llvm.nvvm.read.ptx.sreg.ntid");
REGISTERS(nv_block, "llvm.nvvm.read.ptx.sreg.ctaid");
REGISTERS(nv_blocks, "llvm.nvvm.read.ptx.sreg.nctaid");
REGISTERS(amd_thread, "llvm.amdgcn.workitem.id");
REGISTERS(amd_block, "llvm.amdgcn.workgroup.id");
dispatch *amd_dispatch(void) __asm__("llvm.amdgcn.dispatch.ptr");
uint32_t nv_lane(void) __asm__("llvm.nvvm.read.ptx.sreg.laneid");
uint32_t amd_count_low(uint32_t mask, uint32_t start) __asm__("llvm.amdgcn.mbcnt.lo");
uint32_t amd_count_high(uint32_t mask, uint32_t start) __asm__("llvm.amdgcn.mbcnt.hi");
bool nv_is_local(const void *pointer) __asm__("llvm.nvvm.isspacep.local");
int nv_print(const char *format, const void *arguments) __asm__("vprintf");

uint32_t nv_active(void) NVVM("activemask");
uint32_t nv_ballot(uint32_t mask, bool vote) NVVM("vote.ballot.sync");
uint32_t nv_index(uint32_t mask, uint32_t x, uint32_t b, uint32_t c) NVVM("shfl.sync.idx.i32");
uint32_t nv_up(uint32_t mask, uint32_t x, uint32_t b, uint32_t c) NVVM("shfl.sync.up.i32");
uint32_t nv_down(uint32_t mask, uint32_t x, uint32_t b, uint32_t c) NVVM("shfl.sync.down.i32");
uint32_t nv_xor(uint32_t mask, uint32_t x, uint32_t b, uint32_t c) NVVM("shfl.sync.bfly.i32");
uint32_t nv_count(uint32_t barrier, bool vote) NVVM("barrier.cta.red.popc.aligned.all");
uint64_t amd_ballot(bool vote) AMDGCN("ballot.i64");
uint32_t amd_permute(uint32_t address, uint32_t x) AMDGCN("ds.bpermute");
void amd_barrier(void) AMDGCN("s.barrier");

INLINE void adcc_device_stop_nvptx(const char *message)
{
    nv_print("adcc: %s\n", (const void *)&message);
    __builtin_trap();
}

INLINE void adcc_device_stop_amdgpu(const char *message)
{
    (void)message;
    __builtin_trap();
}

/* The shape of the launch. */

struct triple {
    uint64_t x, y, z;
};

static inline INLINE struct triple threads(bool amd)
{
    if (!amd)
        return TRIPLE(nv_threads);
    const dispatch *d = amd_dispatch();
    return (struct triple){d->group[0], d->group[1], d->group[2]};
}

static inline INLINE struct triple blocks(bool amd)
{
    if (!amd)
        return TRIPLE(nv_blocks);
    const dispatch *d = amd_dispatch();
    struct triple size = threads(amd);
    return (struct triple){(d->grid[0] + size.x - 1) / size.x, (d->grid[1] + size.y - 1) / size.y,
                           (d->grid[2] + size.z - 1) / size.z};
}

static inline INLINE uint64_t volume(struct triple size)
{
    return size.x * size.y * size.z;
}

static inline INLINE uint64_t rank(struct triple at, struct triple size)
{
    return at.x + size.x * (at.y + size.y * at.z);
}

static inline INLINE uint64_t rank_in_block(bool amd)
{
    return rank(amd ? TRIPLE(amd_thread) : TRIPLE(nv_thread), threads(amd));
}

/* Whether each thread's x coordinate in the grid is its own, as an int. */
INLINE uint64_t adcc_device_is_linear(uint64_t amd)
{
    uint64_t along = threads(amd).x * blocks(amd).x;
    return along == volume(threads(amd)) * volume(blocks(amd)) && along <= INT32_MAX;
}

/* Shared memory. */

/* Returns whether all the threads of the block have come, as far as that can be told. */
WARP uint64_t adcc_device_meet(uint64_t amd)
{
    if (!amd)
        return nv_count(0, true) == volume(threads(amd));
    amd_barrier();
    return false;
}

/* The threads divide the work if `all` of them are there. Otherwise each does all of it. */
INLINE void adcc_device_clear(char *shared, uint64_t bytes, uint64_t all, uint64_t amd)
{
    uint32_t width = bytes % sizeof(uint32_t) ? 1 : sizeof(uint32_t);
    uint32_t first = all ? rank_in_block(amd) : 0, step = all ? volume(threads(amd)) : 1;
    for (uint32_t i = first; i < bytes / width; i += step)
        if (width == 1)
            __atomic_store_n(shared + i, 0, __ATOMIC_RELAXED);
        else
            __atomic_store_n((uint32_t *)shared + i, 0, __ATOMIC_RELAXED);
}

/* The tape: a range that belongs to one thread. */

struct range {
    char *start;
    uint64_t bytes;
};

INLINE void adcc_device_open(struct range *tape, char *local, uint64_t bytes)
{
    *tape = (struct range){local, bytes};
}

INLINE void adcc_device_open_share(struct range *tape, const struct range *buffer, uint64_t amd)
{
    uint64_t size = volume(threads(amd));
    uint64_t share = buffer->bytes / (size * volume(blocks(amd))) & -(uint64_t)TAPE_ALIGN;
    uint64_t block = rank(amd ? TRIPLE(amd_block) : TRIPLE(nv_block), blocks(amd));
    *tape = (struct range){buffer->start + share * (block * size + rank_in_block(amd)), share};
}

/* `start` stays a multiple of 8. */
INLINE void *adcc_device_reserve(struct range *tape, uint64_t bytes, uint64_t align)
{
    uint64_t gap = align > 8 ? -(uintptr_t)tape->start & (align - 1) : 0;
    uint64_t taken = gap + ((bytes + 7) & -(uint64_t)8);
    if (bytes > tape->bytes || taken > tape->bytes)
        adcc_stop("a thread's tape is full; give adcc_device_tape a larger buffer");
    char *start = tape->start + gap;
    *tape = (struct range){tape->start + taken, tape->bytes - taken};
    return start;
}

/* Warps. */

/* `b` and `c` are the operands that choose the lane. */
struct route {
    enum shuffle how;
    uint32_t mask, b, c;
};

static inline WARP uint32_t move(uint32_t x, struct route r)
{
    return r.how == SHUFFLE_PERMUTE ? amd_permute(r.b, x)
           : r.how == SHUFFLE_INDEX ? nv_index(r.mask, x, r.b, r.c)
           : r.how == SHUFFLE_UP    ? nv_up(r.mask, x, r.b, r.c)
           : r.how == SHUFFLE_DOWN  ? nv_down(r.mask, x, r.b, r.c)
                                    : nv_xor(r.mask, x, r.b, r.c);
}

static inline WARP uint64_t ballot(struct route r, bool vote)
{
    return r.how == SHUFFLE_PERMUTE ? amd_ballot(vote) : nv_ballot(r.mask, vote);
}

/* A route among the same lanes that reads from the given one. */
static inline INLINE struct route from(struct route r, uint32_t lane)
{
    return r.how == SHUFFLE_PERMUTE ? (struct route){r.how, 0, 4 * lane, 0}
                                    : (struct route){SHUFFLE_INDEX, r.mask, lane, LAST_LANE};
}

/* A shuffle is undone by adding to each lane the adjoints of those that read it. Where all that
 * read another lane do so at one distance, or across one mask, each lane has one such reader. */
struct readers {
    uint32_t own, source;
    uint64_t lanes; /* that may have read this one; as many in every lane */
};

static inline WARP struct readers find_readers(struct route r)
{
    uint32_t own = r.how == SHUFFLE_PERMUTE ? amd_count_high(FULL_WARP, amd_count_low(FULL_WARP, 0))
                                            : nv_lane();
    /* AMDGPU gives 0 for a lane that is not there. */
    uint32_t source = move(own + 1, r) - 1;
    bool moves = source != own && source != UINT32_MAX;
    uint64_t moving = ballot(r, moves);
    if (!moving)
        return (struct readers){own, source, 0};
    uint32_t leader = (uint32_t)__builtin_ctzll(moving), led = move(source, from(r, leader));
    bool shifts = !ballot(r, moves && source - own != led - leader);
    if (!shifts && ballot(r, moves && (source ^ own) != (led ^ leader)))
        return (struct readers){own, source, moving};
    uint32_t reader = shifts ? own - (led - leader) : own ^ led ^ leader;
    return (struct readers){own, source,
                            UINT64_C(1) << (reader < 64 && moving >> reader & 1 ? reader : own)};
}

static inline WARP bool is_uniform(const void *address)
{
    struct route first = {SHUFFLE_INDEX, FULL_WARP, 0, LAST_LANE};
    uint32_t low = (uint32_t)(uintptr_t)address, high = (uint32_t)((uintptr_t)address >> 32);
    return nv_active() == FULL_WARP &&
           !ballot(first, (low ^ move(low, first)) | (high ^ move(high, first)));
}

/* NVPTX has no atomics on local memory. */
static inline INLINE bool is_own(const void *address, uint64_t facts, uint64_t owner)
{
    return owner || (facts & ADDRESS_MAY_BE_LOCAL && nv_is_local(address));
}

#define FOR_TYPE(type)                                                                             \
    static inline WARP type move_##type(type x, struct route r)                                    \
    {                                                                                              \
        uint32_t words[2] = {0};                                                                   \
        memcpy(words, &x, sizeof x);                                                               \
        words[0] = move(words[0], r);                                                              \
        if (sizeof x > sizeof *words)                                                              \
            words[1] = move(words[1], r);                                                          \
        memcpy(&x, words, sizeof x);                                                               \
        return x;                                                                                  \
    }                                                                                              \
    WARP type adcc_device_shuffle_##type(type x, uint32_t how, uint32_t mask, uint32_t b,          \
                                         uint32_t c)                                               \
    {                                                                                              \
        return move_##type(x, (struct route){how, mask, b, c});                                    \
    }                                                                                              \
    WARP void adcc_device_unshuffle_##type(type *adjoint, uint32_t how, uint32_t mask, uint32_t b, \
                                           uint32_t c)                                             \
    {                                                                                              \
        struct route r = {how, mask, b, c};                                                        \
        struct readers readers = find_readers(r);                                                  \
        type sum = readers.source == readers.own ? *adjoint : 0;                                   \
        for (uint64_t left = readers.lanes; left; left &= left - 1) {                              \
            uint32_t lane = (uint32_t)__builtin_ctzll(left);                                       \
            uint32_t source = move(readers.source, from(r, lane));                                 \
            type part = move_##type(*adjoint, from(r, lane));                                      \
            sum += source == readers.own && lane != readers.own ? part : 0;                        \
        }                                                                                          \
        *adjoint = sum;                                                                            \
    }                                                                                              \
    WARP void adcc_device_add_##type(type amount, type *address, uint64_t facts, uint64_t owner)   \
    {                                                                                              \
        if (is_own(address, facts, owner)) {                                                       \
            *address += amount;                                                                    \
            return;                                                                                \
        }                                                                                          \
        if (facts & ADDRESS_LOOKS_UNIFORM && is_uniform(address)) {                                \
            for (uint32_t b = WARP_LANES / 2; b; b /= 2)                                           \
                amount +=                                                                          \
                    move_##type(amount, (struct route){SHUFFLE_XOR, FULL_WARP, b, LAST_LANE});     \
            if (nv_lane())                                                                         \
                return;                                                                            \
        }                                                                                          \
        __atomic_fetch_add(address, amount, __ATOMIC_RELAXED);                                     \
    }                                                                                              \
    INLINE type adcc_device_take_##type(type *address, uint64_t facts, uint64_t owner)             \
    {                                                                                              \
        type zero = 0, taken;                                                                      \
        if (is_own(address, facts, owner)) {                                                       \
            taken = *address;                                                                      \
            *address = 0;                                                                          \
        } else {                                                                                   \
            __atomic_exchange(address, &zero, &taken, __ATOMIC_RELAXED);                           \
        }                                                                                          \
        return taken;                                                                              \
    }

FOR_TYPE(float)
FOR_TYPE(double)
