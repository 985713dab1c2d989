/* Turns signals, and LLVM's fatal errors, into a message and an exit status. LLVM's readers crash
 * on some corrupt input, which is the input's fault; a crash anywhere else is adcc's. */
#ifndef ADCC_DRIVER_CRASH_H
#define ADCC_DRIVER_CRASH_H

enum { EXIT_INTERNAL_ERROR = 2 };

/* Covers the calling thread, an overflow of its stack included. */
void crash_install_handlers(void);
/* To be called before that thread ends. */
void crash_release_stack(void);
/* Until the next call a crash prints this line and exits 1; NULL makes it an internal error. */
void crash_blame(const char *message);
_Noreturn void crash_internal_error(const char *cause);

#endif
