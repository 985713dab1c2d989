/* Writes finished output, so that no file is ever seen half written. */
#ifndef ADCC_DRIVER_FILES_H
#define ADCC_DRIVER_FILES_H

#include "support/diag.h"

struct file {
    const char *path; /* - is standard output */
    const char *bytes;
    size_t size;
};

typedef VEC(struct file) file_list;

/* No file is replaced unless all of them could be written. */
void files_write(struct arena *arena, struct diag *diag, file_list files);
/* Reports an error, with a unified diff, unless the file holds these bytes. */
void files_compare(struct diag *diag, struct file expected);
/* A rule for make; with `phony`, an empty rule for each prerequisite too. */
const char *files_make_rule(struct arena *arena, struct diag *diag, const char *target,
                            const char *const *prerequisites, unsigned count, bool phony);

#endif
