// Strings, files, clocks and locks beside the arithmetic.
#include "cases.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <time.h>

struct item {
    char name[16];
    double mass;
    pthread_mutex_t lock;
    struct timespec made;
};

CASE(named_items)
{
    struct item items[3];
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        items[i].mass = x[i] * x[i + 1];
        snprintf(items[i].name, sizeof items[i].name, "%d.5 kg", i);
        strcat(items[i].name, "!");
        pthread_mutex_init(&items[i].lock, NULL);
        clock_gettime(CLOCK_MONOTONIC, &items[i].made);
    }
    for (int i = 0; i < count / 5; i++) {
        char *end;
        pthread_mutex_lock(&items[i].lock);
        errno = 0;
        sum += strtod(items[i].name, &end) * items[i].mass;
        sum *= strlen(end) + !!isalpha(*strchr(end, 'k')) + errno;
        pthread_mutex_unlock(&items[i].lock);
    }
    return sum;
}

CASE(tokens_and_dates_in_a_record)
{
    struct {
        char text[24], *rest, *line;
        size_t room;
        double product;
        struct tm date;
    } r = {"1.5,,2.5;0.5;;3", .product = x[0], .date = {.tm_year = 120, .tm_mday = 3}};
    FILE *file = tmpfile();
    fputs("0.75\n", file);
    rewind(file);
    if (getline(&r.line, &r.room, file) < 0 || fclose(file))
        abort();
    r.product *= atof(r.line);
    free(r.line);
    r.product *= atof(strtok_r(r.text, ",", &r.rest)) * x[1];
    r.product += atof(strtok_r(NULL, ",;", &r.rest)) * x[2];
    for (char *token; (token = strsep(&r.rest, ";"));)
        r.product = r.product * x[3] + atof(token);
    time_t moment = timegm(&r.date);
    return r.product * gmtime_r(&moment, &r.date)->tm_wday;
}

CASE(overwritten_by_input)
{
    FILE *file = tmpfile();
    double constants[2] = {0.25, 4};
    fwrite(constants, sizeof *constants, 2, file);
    fprintf(file, "%g\n", x[0]);
    rewind(file);
    double before = weigh(x, 6);
    if (fread(x + 1, sizeof *x, 2, file) != 2 || sscanf("0.75", "%lf", &x[4]) != 1)
        abort();
    fclose(file);
    return before * weigh(x, 6);
}
