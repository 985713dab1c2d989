/* What a replay reads, in the order in which it was written. adcc's own code shares this file with
 * runtime/. */
#ifndef ADCC_RUNTIME_STREAM_H
#define ADCC_RUNTIME_STREAM_H

#include <stdint.h>

/* Each page starts with the address of the next. */
struct stream {
    char *first;
    char **link; /* where the address of the next page is */
    char *at;
    uint64_t room;
    uint64_t replayed;
};

#endif
