/* The command line. */
#ifndef ADCC_DRIVER_OPTIONS_H
#define ADCC_DRIVER_OPTIONS_H

#include "request/export.h"

struct options {
    string_list inputs;
    string_list functions;
    string_list libraries, arguments; /* for --check */
    const char *output;               /* NULL if none was named */
    const char *header, *expected, *dependencies;
    unsigned wrappers;     /* bit 1 << wrapper */
    unsigned llvm_version; /* that is to read the text; 0 for our own */
    unsigned width;
    bool text; /* whatever the output's extension */
    bool check, markers_only, derivatives_only, phony_inputs;
    struct settings settings;
};

/* False if there is nothing more to do: after an error, --help or --version. Sets diag->colour. */
bool options_parse(struct options *options, struct arena *arena, struct diag *diag, int argc,
                   char **argv);

#endif
