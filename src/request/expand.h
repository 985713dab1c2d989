/* Replaces every marker call in the module. */
#ifndef ADCC_REQUEST_EXPAND_H
#define ADCC_REQUEST_EXPAND_H

#include "request/front.h"

bool has_marker_calls(LLVMModuleRef module);
/* `later` are the functions that will be differentiated afterwards. */
void expand_marker_calls(struct front *front, value_list later);

#endif
