/* Device code for NVPTX and AMDGPU; adcc-gpu(7) has the rules. All that a request calls is inlined,
 * so its derivative is one function, which each thread runs with a tape of its own. */
#ifndef ADCC_SPACES_DEVICE_H
#define ADCC_SPACES_DEVICE_H

#include "spaces/kernels.h"
#include "spaces/spaces.h"

struct builder;

enum { SPACE_GLOBAL = 1, SPACE_SHARED = 3, SPACE_CONSTANT = 4, SPACE_LOCAL = 5 };

/* Of a block or of a warp. */
bool device_is_barrier(const struct op *op);
bool device_is_block_barrier(const struct op *op);
/* The x coordinate in the block. */
bool device_is_thread_number(const struct op *op);
/* prepare() makes each shuffle of a float a call of adcc.device.shuffle_float or _double, with the
 * operands (value, enum shuffle, mask, b, c). */
bool device_is_shuffle(const struct op *op);

/* The name that linearize/rules.c has for a function of libdevice or OCML, or for a target's
 * intrinsic. It is written to `stem` unless the function is none of those. */
bool device_math_stem(LLVMValueRef function, char *stem, size_t size);

/* Decides how each adjoint is added, and which loads other threads may spoil. It follows
 * memory_find_reloadable(), and does nothing for host code. */
void device_share_adjoints(struct job *job);

/* Shared by the files of this folder. These two are the device's parts of spaces_admit() and
 * spaces_lower(). */
const char *device_admit(const struct job *job);
const char *device_lower(struct job *job);
/* Why an access to a shadow cannot be made safe among threads, or NULL. */
const char *device_check_linear(const struct job *job, const struct op *op);
void device_resolve(struct scratch *scratch);
void device_finish(struct scratch *scratch, LLVMValueRef function);
/* The values of the entry that are seen to differ between the threads of a warp or of a block. The
 * arguments of a device function are guessed: its numbers differ in a warp, and nothing else. */
enum among { AMONG_WARP, AMONG_BLOCK };
struct map device_find_varying(struct program *p, enum among among, bool kernel);
/* Whether threads part at the if or the loop. */
bool device_diverges(const struct map *varying, const struct op *op);
/* Sends a call that a derivative rule has made to the device's maths library, if need be. */
void device_retarget_math(struct program *p, struct op *call);
/* The constant that tells the functions of runtime/device.c which target they are for. */
struct value *device_flavour(struct builder *b);
struct value *device_generic(struct builder *b, struct value *pointer);

#endif
