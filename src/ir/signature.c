#include "ir/signature.h"

#include "ir/linear.h"

static bool has(const frit_node *node, frit_type type)
{
    return frit_same_type(node->type, type);
}

static bool is(const frit_node *node, frit_kind kind)
{
    return node->type.kind == kind;
}

static bool is_scalar_in(const frit_node *node, int families)
{
    return is(node, FRIT_KIND_SCALAR) && frit_dtype_in(node->type.dtype, families);
}

static bool counts(const frit_node *n, int nargs, int nattrs)
{
    return n->nargs == nargs && n->nattrs == nattrs;
}

/* Whether the operands in [begin, end) all have `type`. */
static bool all_have(const frit_node *n, int begin, int end, frit_type type)
{
    for (int k = begin; k < end; k++)
        if (!has(n->args[k], type))
            return false;
    return true;
}

static bool all_i64(const frit_node *n, int begin, int end)
{
    return all_have(n, begin, end, FRIT_SCALAR(FRIT_I64));
}

static bool rest_fit_slots(const frit_node *n, int begin)
{
    for (int k = begin; k < n->nargs; k++)
        if (!frit_fits_slot(n->args[k]->type))
            return false;
    return true;
}

static bool numbers_one_of(const frit_node *n, size_t count)
{
    return n->nattrs == 1 && n->attrs[0] >= 0 && (uint64_t)n->attrs[0] < count;
}

static bool starts_with(const frit_node *n, frit_type type)
{
    return n->nargs > 0 && has(n->args[0], type);
}

static bool fits_scalar_op(const frit_node *n)
{
    const frit_op_info *info = &frit_ops[n->op];
    return counts(n, info->arity, 0) && is_scalar_in(n->args[0], info->families) &&
           all_have(n, 1, n->nargs, n->args[0]->type) &&
           has(n, FRIT_SCALAR(frit_result_dtype(n->op, n->args[0]->type.dtype)));
}

static bool is_array(const frit_node *n)
{
    return is(n, FRIT_KIND_ARRAY) && n->type.rank >= 0 && n->type.rank <= FRIT_MAX_RANK;
}

static bool fits_array(const frit_node *n)
{
    return is_array(n) && counts(n, 1 + 2 * n->type.rank, 0) &&
           starts_with(n, FRIT_REF(n->type.dtype)) && all_i64(n, 1, n->nargs);
}

static bool fits_part(const frit_node *n)
{
    if (n->nargs != 1 || !numbers_one_of(n, 2) || !is_array(n->args[0]))
        return false;
    frit_type whole = n->args[0]->type;
    return frit_dtype_in(whole.dtype, FRIT_C) &&
           has(n, FRIT_ARRAY(frit_real_dtype(whole.dtype), whole.rank));
}

static bool fits_alloc(const frit_node *n)
{
    int rank = n->type.rank;
    if (!is_array(n) || !counts(n, rank, rank) || !all_i64(n, 0, rank))
        return false;
    uint32_t axes = 0;
    for (int k = 0; k < rank; k++)
        if (n->attrs[k] >= 0 && n->attrs[k] < rank)
            axes |= 1U << n->attrs[k];
    return axes + 1 == 1U << rank;
}

/* `element` is what a load or address gives or a store takes; `extra` counts operands after the
 * indices. */
static bool fits_access(const frit_node *n, const frit_node *element, frit_kind kind, int extra)
{
    if (!n->nargs || !is(n->args[0], FRIT_KIND_ARRAY))
        return false;
    if (n->args[0]->op == FRIT_OP_PART && n->op != FRIT_OP_ADDRESS)
        return false;
    frit_type array = n->args[0]->type;
    return counts(n, 1 + array.rank + extra, 0) && all_i64(n, 1, 1 + array.rank) &&
           (kind == FRIT_KIND_REF ? is(element, kind) : has(element, FRIT_SCALAR(array.dtype)));
}

static bool fits_matmul(const frit_node *n)
{
    return counts(n, 3, 0) && is(n->args[0], FRIT_KIND_ARRAY) && n->args[0]->type.rank >= 2 &&
           all_have(n, 1, 3, n->args[0]->type);
}

static bool fits_call(const frit_graph *g, const frit_node *n)
{
    if (!numbers_one_of(n, g->callees.count))
        return false;
    int written = g->callees.items[n->attrs[0]].written;
    for (int k = 0; k < n->nargs; k++)
        if (!is(n->args[k], FRIT_KIND_ARRAY) && (k < written || !is(n->args[k], FRIT_KIND_SCALAR)))
            return false;
    return written <= n->nargs;
}

static bool fits_strip(const frit_node *n)
{
    if (!numbers_one_of(n, FRIT_OP_CONST))
        return false;
    const frit_op_info *info = &frit_ops[n->attrs[0]];
    if (n->nargs != info->arity + 2)
        return false;
    frit_dtype dtype = n->args[0]->type.dtype;
    return frit_has_strip((frit_op)n->attrs[0], dtype) &&
           all_have(n, 0, n->nargs - 1, FRIT_ARRAY(dtype, 1)) && all_i64(n, n->nargs - 1, n->nargs);
}

static bool fits_list(const frit_node *n)
{
    return counts(n, 0, 2) && has(n, FRIT_LIST) && n->attrs[0] >= 0 &&
           n->attrs[0] <= FRIT_MAX_FIELDS &&
           (n->attrs[0] == FRIT_MAX_FIELDS || !((uint64_t)n->attrs[1] >> n->attrs[0]));
}

static bool fits_field(const frit_node *n, int nargs)
{
    return n->nargs == nargs && numbers_one_of(n, FRIT_MAX_FIELDS) && starts_with(n, FRIT_LIST) &&
           all_i64(n, 1, 2) && rest_fit_slots(n, 2);
}

static bool fits_check(const frit_graph *g, const frit_node *n)
{
    return numbers_one_of(n, g->failures.count) && starts_with(n, FRIT_SCALAR(FRIT_BOOL)) &&
           n->nargs <= 1 + FRIT_MAX_DETAILS && all_i64(n, 1, n->nargs);
}

static bool gives_value(frit_op op)
{
    return !frit_is_statement(op) || op == FRIT_OP_ALLOC || op == FRIT_OP_LOAD ||
           op == FRIT_OP_LIST || op == FRIT_OP_GET || op == FRIT_OP_LENGTH;
}

static const char *unless(bool fits, const char *rule)
{
    return fits ? NULL : rule;
}

static const char *misfit_value(const frit_node *n)
{
    switch (n->op) {
    case FRIT_OP_CONST:
        return unless(counts(n, 0, 2) && is(n, FRIT_KIND_SCALAR), "is a scalar of two words");
    case FRIT_OP_UNDEF:
        return unless(counts(n, 0, 0) && frit_fits_slot(n->type), "is a scalar, ref or list");
    case FRIT_OP_INDEX:
        return unless(counts(n, 0, 0) && has(n, FRIT_SCALAR(FRIT_I64)), "is an i64");
    case FRIT_OP_PARAM:
    case FRIT_OP_CARRIED:
    case FRIT_OP_RESULT:
        return unless(counts(n, 0, 1) && frit_fits_slot(n->type),
                      "is a scalar, ref or list with a position");
    case FRIT_OP_AFFINE:
        return unless(n->nargs && n->nargs <= FRIT_MAX_TERMS && n->nattrs == n->nargs + 1 &&
                          all_i64(n, 0, n->nargs) && has(n, FRIT_SCALAR(FRIT_I64)),
                      "takes up to 16 i64 terms, a factor for each, and a constant");
    case FRIT_OP_CAST:
        return unless(counts(n, 1, 0) && is_scalar_in(n->args[0], FRIT_BIF) &&
                          is_scalar_in(n, FRIT_BIF),
                      "takes a scalar that is not complex, and gives one");
    case FRIT_OP_SELECT:
        return unless(counts(n, 3, 0) && starts_with(n, FRIT_SCALAR(FRIT_BOOL)) &&
                          is(n, FRIT_KIND_SCALAR) && all_have(n, 1, 3, n->type),
                      "takes a bool and two scalars of its own type");
    case FRIT_OP_ARRAY:
        return unless(fits_array(n), "takes a ref, then an i64 dimension and stride for each axis");
    case FRIT_OP_PART:
        return unless(fits_part(n), "takes a complex array, and 0 or 1");
    case FRIT_OP_ADDRESS:
        return unless(fits_access(n, n, FRIT_KIND_REF, 0),
                      "takes an array and an i64 for each axis, and gives a ref");
    default:
        return unless(fits_scalar_op(n), "has the wrong number of operands, or the wrong types");
    }
}

static const char *misfit_list_op(const frit_node *n)
{
    switch (n->op) {
    case FRIT_OP_LIST:
        return unless(fits_list(n), "takes a width up to 64 and a bit for each counted field");
    case FRIT_OP_PUSH:
        return unless(!n->nattrs && starts_with(n, FRIT_LIST) && rest_fit_slots(n, 1) &&
                          n->nargs <= 1 + FRIT_MAX_FIELDS,
                      "takes a list and up to 64 scalars, refs or lists");
    case FRIT_OP_PUT:
        return unless(fits_field(n, 3), "takes a list, an i64 position, a value and a field");
    case FRIT_OP_GET:
        return unless(fits_field(n, 2) && frit_fits_slot(n->type),
                      "takes a list, an i64 position and a field");
    case FRIT_OP_LENGTH:
        return unless(counts(n, 1, 0) && starts_with(n, FRIT_LIST) && has(n, FRIT_SCALAR(FRIT_I64)),
                      "takes a list and gives an i64");
    case FRIT_OP_POP:
        return unless(counts(n, 1, 0) && starts_with(n, FRIT_LIST), "takes a list");
    default:
        FRIT_UNREACHABLE();
    }
}

static const char *misfit_statement(const frit_graph *g, const frit_node *n)
{
    switch (n->op) {
    case FRIT_OP_ALLOC:
        return unless(fits_alloc(n), "takes up to 16 i64 dimensions and an order of its axes");
    case FRIT_OP_LOAD:
        return unless(fits_access(n, n, FRIT_KIND_SCALAR, 0),
                      "takes an array and an i64 for each axis, and gives a scalar of its dtype");
    case FRIT_OP_STORE:
        return unless(n->nargs && fits_access(n, n->args[n->nargs - 1], FRIT_KIND_SCALAR, 1),
                      "takes an array, an i64 for each axis, and a scalar of its dtype");
    case FRIT_OP_MATMUL:
        return unless(fits_matmul(n), "takes three arrays of one dtype and one rank, two or more");
    case FRIT_OP_CALL:
        return unless(fits_call(g, n),
                      "takes arrays and scalars, written ones first, and a callee");
    case FRIT_OP_STRIP:
        return unless(
            fits_strip(n),
            "takes a strip op, 1-d arrays of one dtype that it has a strip for, and a count");
    case FRIT_OP_RELEASE:
        return unless(counts(n, 1, 0) && !is(n->args[0], FRIT_KIND_SCALAR),
                      "takes an array, ref or list");
    case FRIT_OP_OUTPUT:
        return unless(n->nargs == 1 && numbers_one_of(n, g->outputs.count) &&
                          starts_with(n, g->outputs.items[n->attrs[0]]),
                      "takes an output's number and a value of that output's type");
    case FRIT_OP_CHECK:
        return unless(fits_check(g, n), "takes a bool, up to 4 i64 details and a failure's number");
    case FRIT_OP_EACH:
        return unless(n->nargs == 2 && all_i64(n, 0, 2), "takes two i64 bounds");
    case FRIT_OP_FOR:
        return unless(n->nargs >= 2 && !n->nattrs && all_i64(n, 0, 2) && rest_fit_slots(n, 2),
                      "takes two i64 bounds, then scalars, refs or lists");
    case FRIT_OP_LOOP:
    case FRIT_OP_JUMP:
        return unless(!n->nattrs && rest_fit_slots(n, 0), "takes scalars, refs or lists");
    case FRIT_OP_IF:
        return unless(counts(n, 1, 0) && starts_with(n, FRIT_SCALAR(FRIT_BOOL)), "takes a bool");
    case FRIT_OP_BLOCK:
        return unless(counts(n, 0, 0), "takes nothing");
    case FRIT_OP_RETURN:
        return unless(!n->nargs && numbers_one_of(n, INT32_MAX), "takes a status of zero or more");
    default:
        return misfit_list_op(n);
    }
}

const char *frit_misfit(const frit_graph *g, const frit_node *node)
{
    for (int k = 0; k < node->nargs; k++)
        if (!node->args[k] || is(node->args[k], FRIT_KIND_NONE))
            return "has an operand that is no value";
    if (!gives_value(node->op) && !is(node, FRIT_KIND_NONE))
        return "gives no value of its own";
    return frit_is_statement(node->op) ? misfit_statement(g, node) : misfit_value(node);
}
