/* row_norms.c: the length of each row of a matrix, through libfrit.
 *
 * With no argument it builds the graph itself. Or give it the row_norms.frit that this writes:
 *
 *     frit.export(lambda x: np.sqrt((x * x).sum(axis=1)), np.ones((5, 7)),
 *                 path="out", name="row_norms")
 */
#include <frit/frit.h>

#include <stdio.h>

static frit_program *build(frit_engine *engine)
{
    frit_program *p = frit_program_new(engine, "row_norms");
    if (!p)
        return NULL;
    const frit_expr *x = frit_expr_input(p, "x", "f64", 2);
    const frit_expr *squares = frit_expr_map(p, "mul", 2, (const frit_expr *[]){x, x});
    const frit_expr *sums = frit_expr_reduce(p, "add", squares, 1);
    if (frit_program_output(p, "result", frit_expr_map(p, "sqrt", 1, &sums)))
        return p;
    frit_program_free(p);
    return NULL;
}

static bool print_norms(frit_kernel *kernel)
{
    static const double x[3][2] = {{3, 4}, {5, 12}, {8, 15}};
    int64_t count = 0;
    bool ran = frit_kernel_set_array(kernel, "x", "f64", x) &&
               frit_kernel_set_int(kernel, "x.shape[0]", 3) &&
               frit_kernel_set_int(kernel, "x.shape[1]", 2) && frit_kernel_run(kernel) &&
               frit_kernel_get_int(kernel, "result.shape[0]", &count);

    const double *norms = ran ? frit_kernel_get_array(kernel, "result", "f64") : NULL;
    for (int64_t k = 0; norms && k < count; k++)
        printf("%g\n", norms[k]);
    return norms;
}

int main(int argc, char *argv[])
{
    frit_engine *engine = frit_engine_new();
    if (!engine)
        return 1;

    frit_program *program = NULL;
    if (frit_engine_read_environment(engine))
        program = argc > 1 ? frit_program_load(engine, argv[1]) : build(engine);
    frit_kernel *kernel = program ? frit_kernel_new(program, NULL) : NULL;
    bool ok = kernel && print_norms(kernel);
    if (!ok)
        fprintf(stderr, "%s\n", frit_engine_error(engine));

    frit_kernel_free(kernel);
    frit_program_free(program);
    frit_engine_free(engine);
    return !ok;
}
