/* The files that a derivative has written active numbers to, known by device and inode, so that it
 * stops where it reads one of them, by whatever name or descriptor. */
#define _POSIX_C_SOURCE 200809L
#include "files.h"
#include "runtime.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_FILES = 256 };

/* Once it is full, any file may be among those left out. */
static _Thread_local struct {
    unsigned count;
    struct file {
        dev_t device;
        ino_t inode;
        uint64_t uses;
    } at[MOST_FILES];
} files;

OUTLINE void adcc_files_forget(void)
{
    files.count = 0;
}

/* What is written to a terminal or a socket does not come back from it. */
static void use_file(const struct stat *status, uint64_t use)
{
    if (!S_ISREG(status->st_mode) && !S_ISFIFO(status->st_mode))
        return;
    struct file *file = files.at, *end = files.at + files.count;
    while (file < end && (file->device != status->st_dev || file->inode != status->st_ino))
        file++;
    uint64_t before = file < end ? file->uses : files.count == MOST_FILES ? FILE_EITHER : 0;
    if (use & FILE_FRESH && file < end)
        file->uses = 0;
    if (((use / FILE_RECEIVES & before) | (before / FILE_MAPPED & use)) & FILE_EITHER)
        adcc_stop("active data is written to a file or a pipe, and read from it again");
    use &= (uint64_t)FILE_EITHER * (FILE_SENDS | FILE_MAPPED);
    if (!use || file == files.at + MOST_FILES)
        return;
    files.count += file == end;
    *file = (struct file){status->st_dev, status->st_ino, before | use};
}

/* The file is that of the stream, else that of the name, else that of the descriptor. */
OUTLINE void adcc_files_use(FILE *stream, const char *name, int64_t descriptor, uint64_t use)
{
    int error = errno;
    struct stat status;
    if ((name ? stat(name, &status) : fstat(stream ? fileno(stream) : (int)descriptor, &status)) ==
        0)
        use_file(&status, use);
    errno = error;
}
