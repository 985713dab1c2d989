/* Tokenisers, whose state is a pointer that the program keeps. */
#include "library.h"

#include <string.h>

char *adcc_lib_strtok_r(char *text, const char *separators, char **rest)
{
    char *token = text ? text : *rest;
    token += strspn(token, separators);
    *rest = token + strcspn(token, separators);
    if (*rest == token)
        return NULL;
    if (**rest)
        *(*rest)++ = 0;
    return token;
}

char *adcc_lib_strsep(char **rest, const char *separators)
{
    char *token = *rest;
    if (!token)
        return NULL;
    char *end = token + strcspn(token, separators);
    *rest = *end ? end + 1 : NULL;
    if (*end)
        *end = 0;
    return token;
}
