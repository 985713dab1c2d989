/* A regular file is written under another name in its folder and renamed when complete. Devices
 * and pipes cannot be replaced, so they are written in place. */
#include "driver/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct staged {
    char *temporary; /* NULL if the file was written in place */
    const char *destination;
};

static bool write_and_close(int descriptor, struct file file)
{
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!stream)
        return false;
    bool written = fwrite(file.bytes, 1, file.size, stream) == file.size;
    return fclose(stream) == 0 && written;
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

static bool stage(struct arena *arena, struct file file, struct staged *staged)
{
    if (!strcmp(file.path, "-"))
        return fflush(stdout) == 0 && write_and_close(dup(STDOUT_FILENO), file);
    struct stat status;
    bool exists = stat(file.path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return write_and_close(open(file.path, O_WRONLY), file);
    /* Through a symbolic link, it is the file that is replaced and not the link. */
    staged->destination = exists ? realpath(file.path, arena_alloc(arena, PATH_MAX)) : file.path;
    if (!staged->destination)
        return false;
    int folder = (int)(basename(staged->destination) - staged->destination);
    char *temporary = arena_printf(arena, "%.*s.adcc-XXXXXX", folder, staged->destination);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return false;
    staged->temporary = temporary;
    return write_and_close(descriptor, file) &&
           chmod(temporary, exists ? status.st_mode & ACCESSPERMS : default_mode()) == 0;
}

static void report(struct diag *diag, const char *path)
{
    diag_report(diag, DIAG_ERROR, NULL, "cannot write '%s': %s",
                strcmp(path, "-") ? path : "<stdout>", strerror(errno));
}

void files_write(struct arena *arena, struct diag *diag, file_list files)
{
    struct staged *staged = NEW_ARRAY(arena, struct staged, files.count);
    for (unsigned i = 0; i < files.count && !diag->errors; i++)
        if (!stage(arena, files.at[i], &staged[i]))
            report(diag, files.at[i].path);
    EACH(i, files) {
        if (!staged[i].temporary)
            continue;
        if (!diag->errors && rename(staged[i].temporary, staged[i].destination) != 0)
            report(diag, files.at[i].path);
        if (diag->errors)
            unlink(staged[i].temporary);
    }
}

/* The exit status of diff, which reads the actual output as its standard input. */
static int run_diff(const char *path, int actual)
{
    const char *command[] = {"diff",   "-u", "--label", path, "--label",
                             "output", "--", path,      "-",  NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, actual, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child;
    int status = 0;
    errno = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return !errno && waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status)
                                                                              : -1;
}

void files_compare(struct diag *diag, struct file expected)
{
    int actual = memfd_create("output", 0);
    bool stored = write_and_close(dup(actual), expected) && lseek(actual, 0, SEEK_SET) == 0;
    int status = stored ? run_diff(expected.path, actual) : -1;
    if (status < 0)
        diag_report(diag, DIAG_ERROR, NULL, "cannot run diff: %s", strerror(errno));
    else if (status)
        diag_report(diag, DIAG_ERROR, NULL, "the output %s '%s'",
                    status == 1 ? "differs from" : "cannot be compared with", expected.path);
    if (actual >= 0)
        close(actual);
}

/* Backslashes are doubled only before a character that make would take them to escape. */
static const char *make_word(struct arena *arena, struct diag *diag, const char *path,
                             bool is_target)
{
    if (strpbrk(path, "\n\r\t;=|()") || !*path || path[strlen(path) - 1] == '\\')
        diag_report(diag, DIAG_ERROR, NULL, "make has no way to spell the file name '%s'", path);
    char *word = arena_alloc(arena, 2 * strlen(path) + 1), *end = word;
    for (const char *c = path; *c; c++) {
        const char *next = c + strspn(c, "\\");
        if (*c == '$')
            *end++ = '$';
        else if (*next && strchr(is_target ? " #:*?[%" : " #:*?[", *next))
            *end++ = '\\';
        *end++ = *c;
    }
    return word;
}

const char *files_make_rule(struct arena *arena, struct diag *diag, const char *target,
                            const char *const *prerequisites, unsigned count, bool phony)
{
    const char *rule = arena_printf(arena, "%s:", make_word(arena, diag, target, true)),
               *empty = "";
    for (unsigned i = 0; i < count; i++) {
        if (!strcmp(prerequisites[i], "-"))
            continue;
        rule = arena_printf(arena, "%s %s", rule, make_word(arena, diag, prerequisites[i], false));
        if (phony && !diag->errors)
            empty = arena_printf(arena, "%s%s:\n", empty,
                                 make_word(arena, diag, prerequisites[i], true));
    }
    return arena_printf(arena, "%s\n%s", rule, empty);
}
