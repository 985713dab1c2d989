/* The reader asks for the same sizes as the writer did, so it turns each page at the same place. */
#include "stream.h"

#include "runtime.h"

enum { PAGE = 4096 };

void *adcc_tape_allocate(struct tape *tape, uint64_t bytes, uint64_t align);

INLINE void adcc_stream_rewind(struct stream *s, uint64_t to_replay)
{
    s->link = &s->first;
    s->room = 0;
    s->replayed = to_replay;
}

INLINE char *adcc_stream_read(struct stream *s, uint64_t bytes)
{
    bytes = (bytes + 7) & -(uint64_t)8;
    if (bytes > s->room) {
        s->link = (char **)*s->link;
        s->at = (char *)(s->link + 1);
        s->room = PAGE + bytes;
    }
    char *place = s->at;
    s->at += bytes;
    s->room -= bytes;
    return place;
}

INLINE char *adcc_stream_write(struct tape *tape, struct stream *s, uint64_t bytes)
{
    bytes = (bytes + 7) & -(uint64_t)8;
    if (bytes > s->room)
        *s->link = adcc_tape_allocate(tape, sizeof(char *) + PAGE + bytes, 8);
    return adcc_stream_read(s, bytes);
}

/* A replay leaves tangents in the shadows that the tape holds, where adjoints must start as zero.
 */
INLINE void adcc_stream_check_unread(const struct stream *s)
{
    if (s->replayed)
        adcc_stop("a tape cannot be reversed once '__enzyme_fwdsplit' has read it");
}
