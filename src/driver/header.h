/* --header: the C prototypes of the wrappers. */
#ifndef ADCC_DRIVER_HEADER_H
#define ADCC_DRIVER_HEADER_H

#include "request/export.h"

/* Valid as C and as C++. Reports a type that C cannot spell. */
const char *header_text(struct front *front, export_list exports);

#endif
