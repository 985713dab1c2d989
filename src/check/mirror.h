/* Shadows for the program's memory, so that a check neither needs nor disturbs the program's own.
 */
#ifndef ADCC_CHECK_MIRROR_H
#define ADCC_CHECK_MIRROR_H

/* One lane's shadow of an address in a block. The first call for a block makes a shadow for it and
 * for all that it leads to: zeros, with the pointers mirrored. */
char *mirror(const char *address, unsigned lane, unsigned width);

#endif
