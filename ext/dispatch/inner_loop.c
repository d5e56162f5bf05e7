#include "dispatch/inner_loop.h"

/* The loop's arguments, in the ufunc's order: the inputs come first. */
typedef struct {
    int count;
    char *data[FRIT_MAX_LOOP_OPERANDS];
    npy_intp dims[1 + FRIT_MAX_RANK];
    npy_intp steps[FRIT_MAX_LOOP_OPERANDS * (1 + FRIT_MAX_RANK)];
} loop_arguments;

typedef struct {
    npy_intp length, steps[FRIT_MAX_LOOP_OPERANDS];
} outer_axis;

static int core_rank(const PyUFuncObject *ufunc, int k)
{
    return ufunc->core_enabled ? ufunc->core_num_dims[k] : 0;
}

static void read_operand(const PyUFuncObject *ufunc, int k, const frit_operand *operand,
                         const frit_slot *slots, loop_arguments *arguments, outer_axis outer[])
{
    int rank = operand->type.rank, outer_rank = rank - core_rank(ufunc, k);
    const frit_slot *dims = slots + operand->slot + 1, *strides = dims + rank;
    arguments->data[k] = slots[operand->slot].ref.data;
    for (int axis = 0; axis < rank; axis++) {
        npy_intp step = strides[axis].i64 * frit_dtypes[operand->type.dtype].bytes;
        if (axis < outer_rank) {
            outer[axis].length = dims[axis].i64;
            outer[axis].steps[k] = step;
        } else {
            int core = ufunc->core_offsets[k] + axis - outer_rank;
            arguments->dims[1 + ufunc->core_dim_ixs[core]] = dims[axis].i64;
            arguments->steps[ufunc->nargs + core] = step;
        }
    }
}

static bool continues(const outer_axis *outer, const outer_axis *inner, int count)
{
    for (int k = 0; k < count; k++)
        if (outer->steps[k] != inner->steps[k] * inner->length)
            return false;
    return true;
}

/* Puts the axes in the memory order of the last output and joins those that are one run, so that
 * the loop is called as seldom as can be. Returns how many are left. */
static int simplify(outer_axis axes[], int rank, int count)
{
    for (int k = 1; k < rank; k++) {
        outer_axis axis = axes[k];
        int at = k;
        for (; at && labs(axes[at - 1].steps[count - 1]) < labs(axis.steps[count - 1]); at--)
            axes[at] = axes[at - 1];
        axes[at] = axis;
    }
    int kept = 0;
    for (int k = 0; k < rank; k++) {
        if (axes[k].length == 1)
            continue;
        npy_intp length = axes[k].length;
        if (kept && continues(&axes[kept - 1], &axes[k], count))
            length *= axes[--kept].length;
        axes[kept] = axes[k];
        axes[kept++].length = length;
    }
    return kept;
}

static void run(const PyUFuncObject *ufunc, int loop, loop_arguments *arguments,
                const outer_axis axes[], int rank)
{
    if (!rank) {
        char *data[FRIT_MAX_LOOP_OPERANDS]; /* Loops advance these. */
        memcpy(data, arguments->data, (size_t)arguments->count * sizeof(char *));
        ufunc->functions[loop](data, arguments->dims, arguments->steps,
                               ufunc->data ? ufunc->data[loop] : NULL);
        return;
    }
    for (npy_intp i = 0; i < axes->length; i++) {
        run(ufunc, loop, arguments, axes + 1, rank - 1);
        for (int k = 0; k < arguments->count; k++)
            arguments->data[k] += axes->steps[k] * (i + 1 < axes->length ? 1 : -i);
    }
}

void frit_run_inner_loop(const PyUFuncObject *ufunc, int loop, const frit_operand operands[],
                         const frit_slot *slots)
{
    loop_arguments arguments;
    outer_axis axes[FRIT_MAX_RANK];
    arguments.count = ufunc->nargs;
    for (int k = 0; k < ufunc->nargs; k++)
        read_operand(ufunc, k, &operands[(k + ufunc->nout) % ufunc->nargs], slots, &arguments,
                     axes);

    int rank = operands[0].type.rank - core_rank(ufunc, ufunc->nin);
    for (int axis = 0; axis < rank; axis++)
        if (!axes[axis].length)
            return;
    rank = simplify(axes, rank, ufunc->nargs);

    arguments.dims[0] = rank ? axes[rank - 1].length : 1;
    for (int k = 0; k < ufunc->nargs; k++)
        arguments.steps[k] = rank ? axes[rank - 1].steps[k] : 0;
    run(ufunc, loop, &arguments, axes, FRIT_MAX(rank - 1, 0));
}
