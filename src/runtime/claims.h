/* What adcc and its runtime agree on about claims; see parallel/claims.c. */
#ifndef ADCC_RUNTIME_CLAIMS_H
#define ADCC_RUNTIME_CLAIMS_H

enum { MOST_STREAMS = 16 };

enum stream_use {
    STREAM_ADDS = 1 << 0,  /* adds to adjoints that other threads may add to */
    STREAM_TAKES = 1 << 1, /* reads or clears adjoints, and so must see all that was added */
};

#endif
