/* A request's primal and derivative, made callable from C.
 *
 * Both take a frame: a struct of the primal's parameters, its result, and one spare byte. The
 * derivative also takes a shadow frame for each lane, where it finds the shadows, tangents and
 * seed, and leaves the adjoints or the result's tangent. */
#ifndef ADCC_CHECK_PROBE_H
#define ADCC_CHECK_PROBE_H

#include "request/front.h"

struct probe {
    const struct request *request;
    unsigned width;
    unsigned count;    /* of parameters */
    uint64_t *offsets; /* of each parameter, of the result, and of the spare byte */
    LLVMValueRef primal_thunk, derivative_thunk;
    /* Set once the thunks are loaded. */
    void (*primal)(void *frame);
    void (*derivative)(void *frame, char **shadows);
};

LLVMTypeRef probe_frame_type(struct front *front, LLVMValueRef primal);
/* Adds the thunks to the module. The request must have its answer. */
struct probe *probe_build(struct front *front, const struct request *request);
/* The primal's arguments, among the parameters of a function like request->forward. */
value_list probe_arguments(struct front *front, const struct request *request,
                           LLVMValueRef forward);
/* Whether derivatives pass through parameter `index`, or through the result for `count`. */
bool probe_is_active(const struct probe *probe, unsigned index);
bool probe_is_thunk(LLVMValueRef function);

#endif
