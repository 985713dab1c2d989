/* --llvm-version: text that an older LLVM can read. What it lacks is said in its own words where
 * it has any, and dropped where it is only a hint. */
#ifndef ADCC_DRIVER_DOWNGRADE_H
#define ADCC_DRIVER_DOWNGRADE_H

#include "request/front.h"

enum { OLDEST_LLVM = 18, OWN_LLVM = 22 };

/* Leaves a module that is good only for printing. Reports what that version cannot express. */
void downgrade_module(struct front *front, unsigned version);
/* The rest, on the text of that module. */
const char *downgrade_text(struct arena *arena, const char *text, unsigned version);

#endif
