#include "library.h"

/* Takes what setjmp returned. The frames that a jump has cut short leave no tape to reverse. */
int adcc_lib_first_return(int result)
{
    if (result)
        adcc_unsupported("longjmp to a point inside a derivative");
    return 0;
}

/* Keeps the frame that an internal procedure will need; see prepare/trampolines.c. */
void adcc_lib_enter_host(void **slot, void *frame)
{
    if (*slot && *slot != frame)
        adcc_unsupported("an internal procedure that a recursive host passes as an argument");
    *slot = frame;
}
