/* fritc: check a .frit file, print it after any pass, or emit its C. */
#include <frit/frit.h>

#include <getopt.h>
#include <stdio.h>

static const char usage[] = "usage: fritc [--grad OUTPUT --by INPUT...] [OPTION] FILE\n"
                            "Checks a .frit file. With an option, also writes to standard output:\n"
                            "\n"
                            "  --print         the graph\n"
                            "  --after PASS    the graph after that pass\n"
                            "  --list-passes   the names of the passes\n"
                            "  --emit-c        the C of its kernel\n"
                            "  --version, --help\n"
                            "\n"
                            "--grad first adds the derivative of OUTPUT by each INPUT.\n"
                            "\n"
                            "FRIT_LABEL_MODE chooses the labels. The exit status is 1 for a bad "
                            "file and 2 for bad usage.\n";

enum { BAD_FILE = 1, BAD_USAGE = 2 };
enum { GRAD = 'g', BY = 'b' };

typedef struct {
    enum { CHECK, PRINT, AFTER, LIST_PASSES, EMIT_C, VERSION, HELP } action;
    const char *pass, *path, *output;
    const char **inputs; /* With room for every argument. */
    int input_count;
} command;

static bool parse_command(int argc, char *argv[], command *c)
{
    static const struct option options[] = {
        {"print", no_argument, NULL, PRINT},
        {"after", required_argument, NULL, AFTER},
        {"list-passes", no_argument, NULL, LIST_PASSES},
        {"emit-c", no_argument, NULL, EMIT_C},
        {"grad", required_argument, NULL, GRAD},
        {"by", required_argument, NULL, BY},
        {"version", no_argument, NULL, VERSION},
        {"help", no_argument, NULL, HELP},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == BY) {
            c->inputs[c->input_count++] = optarg;
        } else if (option == GRAD && !c->output) {
            c->output = optarg;
        } else if (option <= HELP && c->action == CHECK) {
            c->action = option;
            c->pass = option == AFTER ? optarg : NULL;
        } else {
            return false;
        }
    }
    c->path = argv[optind];
    return c->action >= VERSION || (optind + 1 == argc && !c->output == !c->input_count);
}

static const char *answer(frit_program *program, const command *c)
{
    switch (c->action) {
    case CHECK:
        return "";
    case LIST_PASSES:
        return frit_program_passes(program);
    case EMIT_C:
        return frit_program_c(program);
    default:
        return frit_program_text(program, c->pass);
    }
}

static frit_program *load(frit_engine *engine, const command *c)
{
    frit_program *program = frit_program_load(engine, c->path);
    if (!program || !c->output)
        return program;
    frit_program *gradient =
        frit_program_differentiate(program, c->output, c->input_count, c->inputs);
    frit_program_free(program);
    return gradient;
}

static int run(frit_engine *engine, const command *c)
{
    frit_program *program = frit_engine_read_environment(engine) ? load(engine, c) : NULL;
    const char *text = program ? answer(program, c) : NULL;
    for (const char *warning; (warning = frit_engine_next_warning(engine));)
        fprintf(stderr, "fritc: warning: %s\n", warning);

    int status = BAD_FILE;
    if (!text)
        fprintf(stderr, "%s\n", frit_engine_error(engine));
    else if (fputs(text, stdout) == EOF || fflush(stdout) == EOF)
        perror("fritc");
    else
        status = 0;
    frit_program_free(program);
    return status;
}

int main(int argc, char *argv[])
{
    const char *inputs[argc + 1];
    command c = {.inputs = inputs};
    if (!parse_command(argc, argv, &c)) {
        fputs(usage, stderr);
        return BAD_USAGE;
    }
    if (c.action == HELP)
        return fputs(usage, stdout) == EOF;
    if (c.action == VERSION)
        return printf("fritc %s\n", frit_version()) < 0;

    frit_engine *engine = frit_engine_new();
    if (!engine) {
        perror("fritc");
        return BAD_FILE;
    }
    int status = run(engine, &c);
    frit_engine_free(engine);
    return status;
}
