/* Entry points that are made of simpler things: __enzyme_batch is a loop of plain calls, and the
 * others are code around further marker calls, which are then expanded like the program's own. */
#ifndef ADCC_COMPOSITE_COMPOSITE_H
#define ADCC_COMPOSITE_COMPOSITE_H

#include "request/export.h"

/* Replaces the calls of those entry points, or reports what is wrong with them. */
void composite_rewrite(struct front *front);
/* Defines the Jacobians and Hessians among `wrappers`, which are bits 1 << wrapper. */
void composite_define_exports(struct front *front, export_list exports, unsigned wrappers);

#endif
