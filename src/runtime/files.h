/* What adcc's own code knows of runtime/files.c. */
#ifndef ADCC_RUNTIME_FILES_H
#define ADCC_RUNTIME_FILES_H

/* The first three are each followed by a second flag, for bytes in place of text. */
enum {
    FILE_SENDS = 1 << 0,    /* active numbers are written */
    FILE_RECEIVES = 1 << 2, /* numbers whose derivatives are needed are read */
    FILE_MAPPED = 1 << 4,   /* and so is whatever is written later */
    FILE_FRESH = 1 << 6,    /* the file is new, though its inode may not be */
    FILE_EITHER = 3,        /* times one of the three, both of its flags */
};

#endif
