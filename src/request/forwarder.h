/* A function that does nothing but call another. */
#ifndef ADCC_REQUEST_FORWARDER_H
#define ADCC_REQUEST_FORWARDER_H

#include "request/front.h"

/* The forwarder is internal and has the function's type. It passes its parameters on, except where
 * `constants`, which may be NULL, has a value to pass instead. One name gives one forwarder. */
LLVMValueRef forwarder_for(struct front *front, LLVMValueRef function, const char *name,
                           const LLVMValueRef *constants);

#endif
