/* The function that stands for a fixed point. In the scratch module it is a single step or, if
 * FIXED_WHOLE, all that remain. It starts by calling FIXED_WATCH on each region of memory, and
 * returns how many steps it made, negated if the last of them ended the iteration. */
#ifndef ADCC_FIXED_OPERANDS_H
#define ADCC_FIXED_OPERANDS_H

/* Its parameters. Each region is an address and a size; the step's own arguments follow. */
enum { FIXED_CONTROL, FIXED_COUNTER, FIXED_REDUCTION, FIXED_MOST, FIXED_WHOLE, FIXED_REGIONS };

#define FIXED_WATCH "adcc.fixed.watch"
enum { WATCH_CONTROL, WATCH_ADDRESS, WATCH_BYTES, WATCH_IS_STATE };

#endif
