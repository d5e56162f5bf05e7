#include "passes/prefetch.h"

#include "passes/loops.h"
#include "passes/memory.h"
#include "runtime/tasks.h"

enum { SHORTEST_ROW = 512, SMALLEST_ARRAY = 1 << 20 }; /* In bytes. */

static bool is_first_of_several(const frit_node *pass)
{
    bool others = false;
    FRIT_STATEMENTS (s, pass->region) {
        if (frit_is_loop(s) && s->id < pass->id)
            return false;
        others |= frit_is_loop(s) && s != pass;
    }
    return others;
}

static frit_row row_of(frit_graph *g, const frit_node *pass, const frit_node *load)
{
    frit_builder b = frit_builder_at_end(g, load->origin);
    const frit_node *rows = frit_parent(pass), *step = frit_step_of(g, load, frit_parent(load));
    frit_node *array = load->args[0], *indices[FRIT_MAX_RANK], *pitch = NULL;
    if (frit_varies(rows, array) || !step || !frit_is_int(step, 1))
        return (frit_row){0};

    for (int axis = 0; axis < array->type.rank; axis++) {
        frit_node *index = frit_indices(load)[axis];
        indices[axis] = frit_varies(pass, index) ? frit_int(&b, 0) : index;
        if (indices[axis] == index && frit_varies(rows, index))
            pitch = index->anchor == rows->index ? frit_stride(&b, array, axis) : NULL;
    }
    int64_t bytes = pitch ? frit_estimate(g, pitch) * frit_dtypes[array->type.dtype].bytes : 0;
    if (bytes < SHORTEST_ROW || bytes > FRIT_LONGEST_PREFETCH ||
        frit_estimated_bytes(g, array) < SMALLEST_ARRAY)
        return (frit_row){0};
    return (frit_row){frit_address(&b, array, indices), pitch};
}

frit_row frit_row_read_by(frit_graph *g, const frit_node *pass)
{
    const frit_node *rows = frit_parent(pass);
    frit_row row = {0};
    if (pass->op == FRIT_OP_EACH && pass->results.count && rows && rows->op == FRIT_OP_EACH &&
        is_first_of_several(pass))
        FRIT_WITHIN (s, pass)
            if (!row.start && s->op == FRIT_OP_LOAD && frit_parent(s)->op == FRIT_OP_EACH)
                row = row_of(g, pass, s);
    return row;
}
