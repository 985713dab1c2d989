#include "library.h"

/* Takes what setjmp returned. The frames that a jump has cut short leave no tape to reverse. */
int adcc_lib_first_return(int result)
{
    if (result)
        adcc_unsupported("longjmp to a point inside a derivative");
    return 0;
}
