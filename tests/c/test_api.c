/* The public C API. */
#include "base/files.h"
#include "check.h"

#include <frit/frit.h>

static frit_engine *engine;

#define REFUSED(call, message)                              \
    do {                                                    \
        CHECK(!(call));                                     \
        CHECK_CONTAINS(frit_engine_error(engine), message); \
    } while (0)

#define MAP(p, op, ...)                                                    \
    frit_expr_map(p, op, FRIT_COUNT(((const frit_expr *[]){__VA_ARGS__})), \
                  (const frit_expr *[]){__VA_ARGS__})

static frit_kernel *compile(frit_program *program)
{
    frit_kernel *kernel = program ? frit_kernel_new(program, NULL) : NULL;
    if (!kernel)
        CHECK_TEXT(frit_engine_error(engine), "");
    frit_program_free(program);
    return kernel;
}

static void settings_and_timers(void)
{
    CHECK(frit_engine_set(engine, "num_threads", " 2 "));
    CHECK_TEXT(frit_engine_get(engine, "num_threads"), "2");
    REFUSED(frit_engine_set(engine, "num_threads", "many"), "many");
    REFUSED(frit_engine_get(engine, "num_thread"), "num_threads");
    REFUSED(frit_engine_set(engine, "max_variants", "3"), "only in Python");

    CHECK(frit_engine_start_timer(engine, "mine"));
    REFUSED(frit_engine_start_timer(engine, "mine"), "'mine' is already running");
    CHECK(frit_engine_stop_timer(engine, "mine"));
    REFUSED(frit_engine_stop_timer(engine, "mine"), "'mine' is not running");
    CHECK(frit_engine_seconds(engine, "mine", false) > 0);
    CHECK_CONTAINS(frit_engine_timer_log(engine, true), "time (ms) | mine : ");
    CHECK(frit_engine_seconds(engine, "mine", false) == 0);
}

static frit_program *build_affine(void)
{
    frit_program *p = frit_program_new(engine, "affine");
    const frit_expr *x = frit_expr_input(p, "x", "f32", 2);
    const frit_expr *row = frit_expr_cast(p, "f32", frit_expr_input(p, "row", "i32", 1));
    const frit_expr *scale = frit_expr_input(p, "scale", "f32", 0);
    const frit_expr *y = MAP(p, "fma", x, scale, row);
    const frit_expr *top = frit_expr_reduce(p, "max", frit_expr_reduce(p, "add", y, 0), 0);
    CHECK(frit_program_output(p, "y", y));
    CHECK(frit_program_output(p, "top", MAP(p, "add", top, frit_expr_constant(p, "f32", 0.5))));
    return p;
}

static void a_built_graph_runs(void)
{
    frit_kernel *k = compile(build_affine());
    CHECK_TEXT(frit_kernel_input_name(k, 1), "x.shape[0]");
    CHECK_TEXT(frit_kernel_output_name(k, 3), "top");
    CHECK(!frit_kernel_input_name(k, 6) && !frit_kernel_output_name(k, 4));

    const float x[] = {1, 2, 3, 4, 5, 6};
    const int32_t row[] = {10, 20, 30};
    double top = 0;
    REFUSED(frit_kernel_set_array(k, "x", "f64", x), "'x' is an array of f32");
    REFUSED(frit_kernel_set_int(k, "scale", 2), "'scale' is a scalar of f32");
    REFUSED(frit_kernel_set_int(k, "x.shape[0]", -1), "must be from 0 to");
    REFUSED(frit_kernel_set_real(k, "z", 1), "no input 'z'");
    REFUSED(frit_kernel_run(k), "'x' is not set");
    CHECK(frit_kernel_set_array(k, "x", "f32", x) && frit_kernel_set_array(k, "row", "i32", row));
    CHECK(frit_kernel_set_int(k, "x.shape[0]", 2) && frit_kernel_set_int(k, "x.shape[1]", 3));
    CHECK(frit_kernel_set_int(k, "row.shape[0]", 2) && frit_kernel_set_real(k, "scale", 2));
    REFUSED(frit_kernel_run(k), "do not meet x.shape[1] == row.shape[0]");
    REFUSED(frit_kernel_get_real(k, "top", &top), "a run that succeeds");

    CHECK(frit_kernel_set_int(k, "row.shape[0]", 3) && frit_kernel_run(k));
    const float *y = frit_kernel_get_array(k, "y", "f32");
    CHECK(y[0] == 12 && y[5] == 42 && frit_kernel_get_real(k, "top", &top) && top == 78.5);

    CHECK(frit_kernel_set_array(k, "x", "f32", y) && frit_kernel_run(k));
    y = frit_kernel_get_array(k, "y", "f32");
    CHECK(y[0] == 34 && y[5] == 114);
    frit_kernel_free(k);
}

static void bad_expressions_are_refused(void)
{
    frit_program *p = frit_program_new(engine, "bad");
    const frit_expr *x = frit_expr_input(p, "x", "f64", 1);
    REFUSED(frit_expr_input(p, "x", "f64", 1), "already an input 'x'");
    REFUSED(frit_expr_input(p, "y", "double", 1), "'double' is no dtype");
    REFUSED(frit_expr_input(p, "y", "f64", 17), "from 0 to 16");
    REFUSED(MAP(p, "sqroot", x), "did you mean 'sqrt'");
    REFUSED(MAP(p, "add", x), "takes 2 operands");
    REFUSED(MAP(p, "shl", x, x), "takes no f64");
    REFUSED(MAP(p, "add", x, frit_expr_constant(p, "i64", 1)), "differ in dtype");
    REFUSED(frit_expr_reduce(p, "sub", x, 0), "cannot reduce by 'sub'");
    REFUSED(frit_program_output(p, "y", MAP(p, "neg", frit_expr_reduce(p, "add", x, 1))),
            "no axis 1");
    CHECK(frit_program_output(p, "y", x));
    REFUSED(frit_program_output(p, "y", x), "already an output 'y'");

    frit_program *other = frit_program_new(engine, "other");
    REFUSED(MAP(other, "neg", x), "another program");
    REFUSED(frit_kernel_new(p, "split-mode=0"), "split-mode");
    REFUSED(frit_kernel_new(p, "profiling=1"), "profiling needs Python");
    REFUSED(frit_kernel_new(p, "strict-scope-check=bypass"), "must be abort");
    REFUSED(frit_kernel_new(p, "compile-options=--no-such-flag"), "no-such-flag");
    frit_program_free(other);
    frit_program_free(p);
}

static void text_runs_and_reports_its_checks(void)
{
    static const char text[] = "frit 1\n"
                               "param %n: i8\n"
                               "param %z: c64\n"
                               "slot #0: c64\n"
                               "slot #1 \"doubled\": i8\n"
                               "failure #0 ValueError \"{} is odd\"\n"
                               "%wide: i64 = cast %n\n"
                               "%bit: i64 = and %wide, 1\n"
                               "%even: bool = eq %bit, 0\n"
                               "check %even, %wide #0\n"
                               "%square: c64 = mul %z, %z\n"
                               "%twice: i8 = add %n, %n\n"
                               "output %square #0\n"
                               "output %twice #1\n"
                               "return #0\n";
    frit_program *p = frit_program_parse(engine, "even", text, strlen(text));
    REFUSED(frit_expr_constant(p, "f64", 1), "frit_program_new");
    CHECK_CONTAINS(frit_program_passes(p), "simplify\n");
    CHECK_CONTAINS(frit_program_text(p, "simplify"), "failure #0 ValueError");
    REFUSED(frit_program_text(p, "simplfy"), "did you mean 'simplify'");
    CHECK_CONTAINS(frit_program_c(p), "frit_main");

    frit_kernel *k = compile(p);
    CHECK(frit_kernel_set_int(k, "n", -3) && frit_kernel_set_complex(k, "z", 1, 2));
    REFUSED(frit_kernel_run(k), "even:6: -3 is odd");
    REFUSED(frit_kernel_set_int(k, "n", 128), "from -128 to 127");

    int64_t doubled = 0;
    double re = 0;
    double im = 0;
    CHECK(frit_kernel_set_int(k, "n", -4) && frit_kernel_run(k));
    CHECK(frit_kernel_get_int(k, "doubled", &doubled) && doubled == -8);
    CHECK(frit_kernel_get_complex(k, "#0", &re, &im) && re == -3 && im == 4);
    frit_kernel_free(k);
}

/* Every release must run this file as it is. Never export it again. */
static void format_version_1_still_runs(void)
{
    frit_kernel *k = compile(frit_program_load(engine, "data/version_1.frit"));
    const double x[2][2] = {{3, 4}, {5, 12}};
    CHECK(frit_kernel_set_array(k, "x", "f64", x) && frit_kernel_set_int(k, "x.shape[0]", 2));
    CHECK(frit_kernel_set_int(k, "x.shape[1]", 2) && frit_kernel_run(k));
    const double *norms = frit_kernel_get_array(k, "result", "f64");
    CHECK(norms[0] == 5 && norms[1] == 13);
    CHECK_CONTAINS(frit_kernel_label(k, 0), "row_norms norms.py:5, ");
    CHECK(!frit_kernel_label(k, 1));
    frit_kernel_free(k);
}

static void what_cannot_run_is_refused(void)
{
    REFUSED(frit_program_load(engine, "data/missing.frit"), "cannot read data/missing.frit");
    REFUSED(frit_program_parse(engine, "new", "frit 2", 6), "new:1: this is format version 2");

    static const char text[] = "frit 1\ncallee #0 \"print\" writes 0 visible\ncall 1 #0\nreturn #0";
    frit_program *p = frit_program_parse(engine, "hosted", text, strlen(text));
    REFUSED(frit_kernel_new(p, NULL), "hosted:3: print runs in Python");
    frit_program_free(p);
}

static void a_built_graph_differentiates(void)
{
    frit_program *p = frit_program_new(engine, "energy");
    const frit_expr *x = frit_expr_input(p, "x", "f64", 2), *k = frit_expr_input(p, "k", "f64", 0);
    const frit_expr *terms = MAP(p, "mul", MAP(p, "mul", x, x), MAP(p, "mul", k, k));
    CHECK(frit_expr_input(p, "n", "i64", 0) && frit_program_output(p, "terms", terms));
    const frit_expr *rows = frit_expr_reduce(p, "max", terms, 1);
    CHECK(frit_program_output(p, "energy", frit_expr_reduce(p, "add", rows, 0)));

    const char *names[] = {"x", "k", "n", "y"};
    REFUSED(frit_program_differentiate(p, "terms", 1, names), "one f32 or f64, unlike 'terms'");
    REFUSED(frit_program_differentiate(p, "total", 1, names), "there is no output 'total'");
    REFUSED(frit_program_differentiate(p, "energy", 3, names), "'n' is i64");
    REFUSED(frit_program_differentiate(p, "energy", 1, names + 3), "there is no input 'y'");
    frit_kernel *kernel = compile(frit_program_differentiate(p, "energy", 2, names));
    frit_program_free(p);

    double values[] = {1, -3, 2, 5, 4, 0}, expected[] = {0, -24, 0, 40, 0, 0}, by_k = 0;
    CHECK(frit_kernel_set_array(kernel, "x", "f64", values) &&
          frit_kernel_set_int(kernel, "x.shape[0]", 2) &&
          frit_kernel_set_int(kernel, "x.shape[1]", 3) && frit_kernel_set_int(kernel, "n", 0) &&
          frit_kernel_set_real(kernel, "k", 2) && frit_kernel_run(kernel));
    CHECK(frit_kernel_get_real(kernel, "grad.k", &by_k) && by_k == 4 * (9 + 25));
    const double *by_x = frit_kernel_get_array(kernel, "grad.x", "f64");
    for (size_t i = 0; i < FRIT_COUNT(expected); i++)
        CHECK(by_x && by_x[i] == expected[i]);
    frit_kernel_free(kernel);
}

int main(void)
{
    char cache[] = "/tmp/frit-api-XXXXXX";
    engine = frit_engine_new();
    CHECK(mkdtemp(cache) && frit_engine_set(engine, "cache_dir", cache));
    settings_and_timers();
    a_built_graph_runs();
    a_built_graph_differentiates();
    bad_expressions_are_refused();
    text_runs_and_reports_its_checks();
    format_version_1_still_runs();
    what_cannot_run_is_refused();
    CHECK(frit_engine_seconds(engine, "run", false) > 0);
    CHECK(!frit_engine_next_warning(engine));
    frit_engine_free(engine);
    frit_remove_folder(cache);
}
