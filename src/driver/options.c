#include "driver/options.h"

#include "driver/downgrade.h"
#include "support/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_CHECK = 256,
    OPTION_COLOR,
    OPTION_DERIVATIVES_ONLY,
    OPTION_DUMP,
    OPTION_EMIT,
    OPTION_EXPECT,
    OPTION_EXPLAIN,
    OPTION_HEADER,
    OPTION_LLVM_VERSION,
    OPTION_LOAD,
    OPTION_MARKERS_ONLY,
    OPTION_TAPE_BUDGET,
    OPTION_VECTOR_MATH,
    OPTION_VERSION,
    OPTION_WIDTH,
};

/* The leading - has getopt return inputs in their place, so that it stops only at `--`. */
enum { OPTION_INPUT = 1 };
static const char short_options[] = "-:f:ho:wM:O:S";
static const struct option long_options[] = {
    {"check", no_argument, NULL, OPTION_CHECK},
    {"color", required_argument, NULL, OPTION_COLOR},
    {"derivatives-only", no_argument, NULL, OPTION_DERIVATIVES_ONLY},
    {"dump", required_argument, NULL, OPTION_DUMP},
    {"emit", required_argument, NULL, OPTION_EMIT},
    {"expect", required_argument, NULL, OPTION_EXPECT},
    {"explain", no_argument, NULL, OPTION_EXPLAIN},
    {"function", required_argument, NULL, 'f'},
    {"header", required_argument, NULL, OPTION_HEADER},
    {"help", no_argument, NULL, 'h'},
    {"llvm-version", required_argument, NULL, OPTION_LLVM_VERSION},
    {"load", required_argument, NULL, OPTION_LOAD},
    {"markers-only", no_argument, NULL, OPTION_MARKERS_ONLY},
    {"output", required_argument, NULL, 'o'},
    {"tape-budget", required_argument, NULL, OPTION_TAPE_BUDGET},
    {"vector-math", no_argument, NULL, OPTION_VECTOR_MATH},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"width", required_argument, NULL, OPTION_WIDTH},
    {0},
};

static const char usage[] =
    "Usage: adcc [OPTION]... INPUT...\n"
    "       adcc --check [OPTION]... INPUT... [-- ARGUMENT...]\n"
    "Differentiate LLVM IR (.ll or .bc; - is standard input). Marker calls such as\n"
    "__enzyme_autodiff are replaced by derivatives. With no markers and no -f, every\n"
    "exported function with floating-point inputs or outputs is differentiated.\n"
    "\n"
    "What to differentiate:\n"
    "  -f, --function NAME[:ACTIVITY,...]\n"
    "                       add derivatives of NAME; an ACTIVITY is active or const\n"
    "      --emit LIST      which ones: gradient, augmented, reverse, tangent,\n"
    "                       jacobian, hessian, hvp (default: the first three)\n"
    "      --width N        give the first four N lanes: N derivatives in one call\n"
    "      --markers-only   do not differentiate exported functions by default\n"
    "\n"
    "How:\n"
    "  -O0                  tape everything and transform nothing\n"
    "      --tape-budget BYTES\n"
    "                       prefer recomputing to a larger tape (default: 1G)\n"
    "      --vector-math    let derivatives call glibc's vector maths functions\n"
    "\n"
    "Output:\n"
    "  -o, --output FILE    .bc is bitcode, .o an object, .s assembly, the rest text\n"
    "                       (default: text on standard output)\n"
    "  -S                   write text whatever the extension\n"
    "      --llvm-version N write text that LLVM N can read, from 18 to 22\n"
    "      --header FILE    write the C prototypes of the added functions\n"
    "      --derivatives-only\n"
    "                       leave out the input's definitions\n"
    "      --expect FILE    show a diff and exit 1 unless the output equals FILE\n"
    "  -MD, -MF FILE, -MP   write a dependency file for make, as compilers do\n"
    "\n"
    "Finding out more:\n"
    "      --check          run the program, and hold its derivatives against finite\n"
    "                       differences; with -f, the ARGUMENTs are the function's:\n"
    "                       numbers, or arrays as in double:100 and int=1,2,3\n"
    "      --load FILE      give --check a library or an object file\n"
    "      --explain        tell what each loop caches, and how it was transformed\n"
    "  -w                   print no warnings and no advice\n"
    "      --color WHEN     colour messages: auto, always or never\n"
    "  -h, --help           print this text\n"
    "      --version        print the version\n"
    "      --dump STAGE,... print these stages on standard output:\n";

#define STAGE_NAME(id, name, help) name,
#define STAGE_HELP(id, name, help) help,
static const char *const stage_names[] = {STAGES(STAGE_NAME)};
static const char *const stage_help[] = {STAGES(STAGE_HELP)};

struct parser {
    struct options *options;
    struct arena *arena;
    struct diag *diag;
    int argc;
    char **argv;
    bool wants_dependencies;
};

static void print_help(void)
{
    fputs(usage, stdout);
    for (size_t i = 0; i < COUNT(stage_names); i++)
        printf("        %-10s %s\n", stage_names[i], stage_help[i]);
}

static void print_version(void)
{
    unsigned major, minor, patch;
    LLVMGetVersion(&major, &minor, &patch);
    printf("adcc %s (LLVM %u.%u.%u)\n", ADCC_VERSION, major, minor, patch);
}

/* The word's position among the names; `count` after reporting that it is none of them. */
static size_t choose(struct parser *parser, const char *option, const char *word,
                     const char *const *names, size_t count)
{
    struct spelling spelling = {.typed = word};
    const char *all = "";
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(word, names[i]))
            return i;
        spelling_offer(&spelling, names[i]);
        all = arena_printf(parser->arena, "%s%s%s", all, i ? ", " : "", names[i]);
    }
    diag_report(parser->diag, DIAG_ERROR, NULL, "'%s' takes one of %s; not '%s'", option, all,
                word);
    spelling_suggest(&spelling, parser->diag, "");
    return count;
}

static unsigned choose_set(struct parser *parser, const char *option, const char *const *names,
                           size_t count)
{
    unsigned set = 0;
    char *list = arena_printf(parser->arena, "%s", optarg);
    for (char *word; (word = strsep(&list, ","));)
        set |= 1U << choose(parser, option, word, names, count);
    return set;
}

static void choose_colour(struct parser *parser, const char *when)
{
    static const char *const names[] = {"never", "always", "auto"};
    size_t choice = choose(parser, "--color", when, names, COUNT(names));
    const char *terminal = getenv("TERM"), *refused = getenv("NO_COLOR");
    bool suits = isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0 &&
                 !(refused && *refused);
    parser->diag->colour = choice == 1 || (choice == 2 && suits);
}

static void take_tape_budget(struct parser *parser)
{
    static const char units[] = "KMG";
    char *end;
    errno = 0;
    uint64_t count = strtoull(optarg, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    if (!isdigit((unsigned char)*optarg) || errno || end[unit != NULL] ||
        count > UINT64_MAX >> shift)
        diag_report(parser->diag, DIAG_ERROR, NULL,
                    "'--tape-budget' takes a size such as 65536, 512K, 64M or 2G; not '%s'",
                    optarg);
    parser->options->settings.tape_budget = count << shift;
}

static void take_llvm_version(struct parser *parser)
{
    static const char *const versions[] = {"18", "19", "20", "21", "22"};
    size_t version =
        OLDEST_LLVM + choose(parser, "--llvm-version", optarg, versions, COUNT(versions));
    parser->options->llvm_version = version < OWN_LLVM ? (unsigned)version : 0;
}

static void take_width(struct parser *parser)
{
    char *end;
    unsigned long width = strtoul(optarg, &end, 10);
    if (!isdigit((unsigned char)*optarg) || *end || !width || width > MOST_LANES)
        diag_report(parser->diag, DIAG_ERROR, NULL,
                    "'--width' takes a number from 1 to %d; not '%s'", MOST_LANES, optarg);
    parser->options->width = (unsigned)width;
}

static void take_dependency_option(struct parser *parser)
{
    if (!strcmp(optarg, "D"))
        parser->wants_dependencies = true;
    else if (!strcmp(optarg, "P"))
        parser->options->phony_inputs = true;
    else if (optarg[0] != 'F')
        diag_report(parser->diag, DIAG_ERROR, NULL, "unknown option '-M%s'", optarg);
    else if (optarg[1] || optind < parser->argc)
        parser->options->dependencies = optarg[1] ? optarg + 1 : parser->argv[optind++];
    else
        diag_report(parser->diag, DIAG_ERROR, NULL, "option '-MF' needs a value");
}

static void report_unknown(struct parser *parser)
{
    const char *word = parser->argv[optind - 1];
    char *name = arena_printf(parser->arena, "%.*s", (int)strcspn(word, "="), word);
    if (optopt && strncmp(word, "--", 2) != 0) {
        diag_report(parser->diag, DIAG_ERROR, NULL, "unknown option '-%c'", optopt);
    } else if (optopt) {
        diag_report(parser->diag, DIAG_ERROR, NULL, "option '%s' takes no value", name);
    } else {
        struct spelling spelling = {.typed = name + 2};
        for (const struct option *known = long_options; known->name; known++)
            spelling_offer(&spelling, known->name);
        diag_report(parser->diag, DIAG_ERROR, NULL, "unknown option '%s'", name);
        spelling_suggest(&spelling, parser->diag, "--");
    }
}

static void take_option(struct parser *parser, int option)
{
    static const char *const levels[] = {"0", "1", "2", "3"};
    struct options *options = parser->options;
    switch (option) {
    case OPTION_INPUT:
        PUSH(parser->arena, options->inputs, optarg);
        break;
    case 'f':
        PUSH(parser->arena, options->functions, optarg);
        break;
    case 'o':
        options->output = optarg;
        break;
    case 'w':
        parser->diag->quiet = true;
        break;
    case 'M':
        take_dependency_option(parser);
        break;
    case 'O':
        options->settings.optimize = choose(parser, "-O", optarg, levels, COUNT(levels)) > 0;
        break;
    case 'S':
        options->text = true;
        break;
    case OPTION_CHECK:
        options->check = true;
        options->settings.queues = false;
        break;
    case OPTION_COLOR:
        choose_colour(parser, optarg);
        break;
    case OPTION_DERIVATIVES_ONLY:
        options->derivatives_only = true;
        break;
    case OPTION_DUMP:
        options->settings.dumps |= choose_set(parser, "--dump", stage_names, STAGE_COUNT);
        break;
    case OPTION_EMIT:
        options->wrappers |= choose_set(parser, "--emit", wrapper_names, WRAPPER_COUNT);
        break;
    case OPTION_EXPECT:
        options->expected = optarg;
        break;
    case OPTION_EXPLAIN:
        options->settings.explain = stdout;
        break;
    case OPTION_LLVM_VERSION:
        take_llvm_version(parser);
        break;
    case OPTION_LOAD:
        PUSH(parser->arena, options->libraries, optarg);
        break;
    case OPTION_TAPE_BUDGET:
        take_tape_budget(parser);
        break;
    case OPTION_WIDTH:
        take_width(parser);
        break;
    case OPTION_VECTOR_MATH:
        options->settings.vector_math = true;
        break;
    case OPTION_HEADER:
        options->header = optarg;
        break;
    case OPTION_MARKERS_ONLY:
        options->markers_only = true;
        break;
    case ':':
        diag_report(parser->diag, DIAG_ERROR, NULL, "option '%s' needs a value",
                    parser->argv[optind - 1]);
        break;
    default:
        report_unknown(parser);
    }
}

static void name_dependency_file(struct parser *parser)
{
    struct options *options = parser->options;
    if (!options->output || !strcmp(options->output, "-")) {
        diag_report(parser->diag, DIAG_ERROR, NULL, "a dependency file needs '-o FILE'");
    } else if (!options->dependencies) {
        const char *dot = strrchr(basename(options->output), '.');
        size_t length = strlen(options->output) - (dot ? strlen(dot) : 0);
        options->dependencies = arena_printf(parser->arena, "%.*s.d", (int)length, options->output);
    }
}

static void check_combination(struct parser *parser)
{
    const struct options *options = parser->options;
    if (options->libraries.count && !options->check)
        diag_report(parser->diag, DIAG_ERROR, NULL, "'--load' applies only to '--check'");
    if (options->check && (options->output || options->header || options->expected ||
                           options->dependencies || options->derivatives_only))
        diag_report(parser->diag, DIAG_ERROR, NULL,
                    "'--check' makes no output; run adcc again without it for that");
}

bool options_parse(struct options *options, struct arena *arena, struct diag *diag, int argc,
                   char **argv)
{
    struct parser parser = {options, arena, diag, argc, argv, false};
    *options = (struct options){
        .settings = {
            .optimize = true, .queues = true, .dump_file = stdout, .tape_budget = 1 << 30}};
    optind = 0;
    choose_colour(&parser, "auto");
    for (int option; (option = getopt_long(argc, argv, short_options, long_options, NULL)) != -1;) {
        if (option == 'h' || option == OPTION_VERSION) {
            (option == 'h' ? print_help : print_version)();
            return false;
        }
        take_option(&parser, option);
        if (diag->errors)
            return false;
    }
    string_list *rest = options->check ? &options->arguments : &options->inputs;
    for (int i = optind; i < argc; i++)
        PUSH(arena, *rest, argv[i]);
    check_combination(&parser);
    if (!options->inputs.count && !isatty(STDIN_FILENO))
        PUSH(arena, options->inputs, "-");
    if (!options->inputs.count)
        diag_report(diag, DIAG_ERROR, NULL, "no input; 'adcc --help' describes the options");
    if (!options->wrappers)
        options->wrappers =
            1U << WRAPPER_GRADIENT | 1U << WRAPPER_AUGMENTED | 1U << WRAPPER_REVERSE;
    if (parser.wants_dependencies || options->dependencies)
        name_dependency_file(&parser);
    return !diag->errors;
}
