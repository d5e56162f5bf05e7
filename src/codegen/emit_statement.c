/* emit_statement.c: C for the statements that are not control flow. */
#include "codegen/c_text.h"
#include "codegen/emitter.h"
#include "runtime/tasks.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_ON_STACK = 16 << 10, STACK_LIMIT = 96 << 10, HOST_CALL_CYCLES = 1 << 14 };

void frit_emit_position(frit_emitter *e, frit_writer *w, const frit_origin *origin)
{
    const frit_position *position = frit_user_position(origin), *last = e->f->last_position;
    if (!position || !position->file ||
        (last && last->line == position->line && !strcmp(last->file, position->file)))
        return;
    e->f->last_position = position;
    const char *text = FRIT_TEXT(e, "%s:%d %s", frit_file_name(position), position->line,
                                 frit_brief_label(e->ctx, origin, e->label_mode));
    if (position->text)
        text = FRIT_TEXT(e, "%s: %s", text, position->text);
    frit_line(w, "/* %s */", frit_c_comment(e->ctx, text));
}

/* The element count of an alloc that can live on the stack, or zero. */
static int64_t stack_elements(frit_emitter *e, const frit_node *alloc)
{
    int64_t bytes = frit_dtypes[alloc->type.dtype].bytes, count = 1;
    for (int axis = 0; axis < alloc->nargs; axis++) {
        int64_t dim;
        if (!frit_as_int(alloc->args[axis], &dim) || dim > LARGEST_ON_STACK)
            return 0;
        count *= FRIT_MAX(dim, 1);
        if (count * bytes > LARGEST_ON_STACK)
            return 0;
    }
    if ((!e->f->caller && frit_usage_of(&e->memory, alloc)->escape) ||
        e->f->stack_bytes + (size_t)(count * bytes) > STACK_LIMIT)
        return 0;
    e->f->stack_bytes += (size_t)(count * bytes);
    return count;
}

static const char *byte_count(frit_emitter *e, const frit_node *alloc)
{
    const char *bytes = FRIT_TEXT(e, "%d", frit_dtypes[alloc->type.dtype].bytes);
    for (int axis = 0; axis < alloc->nargs; axis++)
        bytes = FRIT_TEXT(e, "frit_bytes(%s, %s)", bytes, frit_c_value(e, alloc->args[axis]));
    return bytes;
}

static void emit_scratch(frit_emitter *e, const char *element, const char *name, const char *bytes)
{
    frit_function *f = e->f;
    f->stack_bytes += sizeof(frit_scratch);
    frit_line(&f->locals, "frit_scratch %s_memory;", name);
    frit_line(&f->locals, "%s_memory.heap = NULL, %s_memory.capacity = 0;", name, name);
    frit_line(&f->cleanup, "__builtin_free(%s_memory.heap);", name);
    frit_line(&f->body, "%s *%s = frit_reserve(&%s_memory, %s);", element, name, name, bytes);
    frit_line(&f->body, "if (!%s) goto out_of_memory;", name);
}

static void emit_alloc(frit_emitter *e, frit_node *alloc)
{
    frit_function *f = e->f;
    int64_t count = stack_elements(e, alloc);
    const char *element = frit_c_element(e, alloc->type.dtype);
    const char *bytes = count ? NULL : byte_count(e, alloc);
    const char *name = frit_new_name(e, count ? "local" : "a");

    if (count) {
        frit_line(&f->body, "%s%s %s[%" PRId64 "];", count >= 16 ? "_Alignas(64) " : "", element,
                  name, count);
    } else if (f->caller) {
        emit_scratch(e, element, name, bytes);
    } else {
        frit_line(&f->locals, "frit_ref %s_memory = {0};", name);
        frit_line(&f->body, "FRIT_TRY(frit_renew(launch, &%s_memory, %s));", name, bytes);
        frit_line(&f->body, "%s *%s = %s_memory.data;", element, name, name);
    }
    frit_name(e, alloc, name);
}

static void emit_release(frit_emitter *e, frit_node *value)
{
    const char *name = frit_c_value(e, value);
    if (strncmp(name, "local", strlen("local")) != 0)
        frit_line(&e->f->body, "frit_assign(launch, &%s%s, (frit_ref){0});", name,
                  value->op == FRIT_OP_ALLOC ? "_memory" : "");
}

/* Gives the statement's value a name. A counted one keeps its count in a variable of its own. */
static void define(frit_emitter *e, frit_node *s, const char *text)
{
    const char *name = frit_new_name(e, "v");
    if (frit_is_counted(s->type)) {
        frit_line(&e->f->locals, "frit_ref %s = {0};", name);
        frit_line(&e->f->body, "frit_assign(launch, &%s, %s);", name, text);
    } else {
        frit_line(&e->f->body, "%s%s = %s;", frit_c_type(e, s->type), name, text);
    }
    frit_name(e, s, name);
}

static void emit_load(frit_emitter *e, frit_node *load)
{
    const char *place = frit_c_place(e, load);
    if (e->f->simd && frit_may_join_masked_group(e->graph, load, e->f->simd))
        place = FRIT_TEXT(e, "FRIT_UNGROUPED(%s)", place);
    define(e, load, place);
}

static void set_slot(frit_emitter *e, const char *slot, frit_node *value)
{
    const char *text = frit_c_value(e, value);
    if (frit_is_counted(value->type))
        frit_line(&e->f->body, "frit_assign(launch, &%s.ref, %s);", slot, text);
    else
        frit_line(&e->f->body, "%s.%s = %s;", slot, frit_c_slot(value->type), text);
}

static const char *list_field(frit_emitter *e, const frit_node *s)
{
    const char *list = frit_c_value(e, s->args[0]), *position = frit_c_value(e, s->args[1]);
    return FRIT_TEXT(e, "frit_record(%s, %s)[%" PRId64 "]", list, position, s->attrs[0]);
}

static void emit_push(frit_emitter *e, const frit_node *s)
{
    frit_writer *w = &e->f->body;
    const char *list = frit_c_value(e, s->args[0]), *record = frit_new_name(e, "record");
    frit_line(w, "frit_slot *%s = frit_append(launch, %s);", record, list);
    frit_line(w, "if (!%s) return FRIT_STATUS_MEMORY;", record);
    for (int i = 1; i < s->nargs; i++) {
        const char *value = frit_c_value(e, s->args[i]);
        frit_line(w, "%s[%d].%s = %s;", record, i - 1, frit_c_slot(s->args[i]->type), value);
        if (frit_is_counted(s->args[i]->type))
            frit_line(w, "frit_retain(%s[%d].ref);", record, i - 1);
    }
}

static void emit_new_list(frit_emitter *e, frit_node *s)
{
    const char *name = frit_new_name(e, "list");
    frit_line(&e->f->locals, "frit_ref %s = {0};", name);
    frit_line(&e->f->body, "FRIT_TRY(frit_new_list(launch, &%s, %" PRId64 ", %#" PRIx64 "u));",
              name, s->attrs[0], (uint64_t)s->attrs[1]);
    frit_name(e, s, name);
}

static void write_operand(frit_emitter *e, frit_writer *w, frit_node *value)
{
    const char *text = frit_c_value(e, value);
    if (value->type.kind != FRIT_KIND_ARRAY) {
        frit_write(w, "{.%s = %s}, ", frit_c_slot(value->type), text);
        return;
    }
    frit_write(w, "{.ref = {NULL, %s}}, ", text);
    for (int axis = 0; axis < value->type.rank; axis++)
        write_operand(e, w, frit_dim(value, axis));
    for (int axis = 0; axis < value->type.rank; axis++)
        write_operand(e, w, frit_stride(&e->b, value, axis));
}

static const char *operand_list(frit_emitter *e, const frit_node *s)
{
    frit_writer list = {e->ctx};
    for (int i = 0; i < s->nargs; i++)
        write_operand(e, &list, s->args[i]);
    return FRIT_TEXT(e, "(const frit_slot[]){%s}", list.length ? frit_written(&list) : "{0}");
}

static void emit_host_call(frit_emitter *e, const frit_node *s)
{
    const char *operands = operand_list(e, s);
    frit_line(&e->f->body,
              "if (launch->host->call(launch, %" PRId64 ", %s)) return FRIT_STATUS_HOST;",
              s->attrs[0], operands);
    frit_line(&e->f->body, "fuel -= %d;", HOST_CALL_CYCLES);
}

static void emit_matmul(frit_emitter *e, frit_node *s)
{
    frit_type type = s->args[0]->type;
    const char *operands = operand_list(e, s);
    int float_bytes = frit_dtype_in(type.dtype, FRIT_F) ? frit_dtypes[type.dtype].bytes : 0;

    frit_emit_flush(e, s, false);
    frit_emit_thread_limit(e, s);
    frit_line(&e->f->body, "FRIT_TRY(frit_matrix_product(launch, %d, %d, %d, (%s), %s, %zu));",
              (int)type.dtype, float_bytes, type.rank, operands, e->product_mix,
              e->source.kernels.count);
    frit_emit_flush(e, s, true);
    FRIT_PUSH(e->ctx, e->source.kernels, (frit_kernel_info){s, -1});
}

static void emit_strip(frit_emitter *e, const frit_node *s)
{
    frit_writer list = {e->ctx};
    for (int i = 0; i < s->nargs; i++)
        frit_write(&list, "%s%s", i ? ", " : "", frit_c_value(e, s->args[i]));
    frit_line(&e->f->body, "frit_%s_%s_strip(%s);", frit_ops[s->attrs[0]].name,
              frit_dtypes[s->args[0]->type.dtype].name, frit_written(&list));
}

static void emit_check(frit_emitter *e, const frit_node *s)
{
    frit_writer *w = &e->f->body;
    frit_open(w, "if (FRIT_UNLIKELY(!%s))", frit_c_value(e, s->args[0]));
    size_t named = e->f->trail.count;
    for (int i = 1; i < s->nargs; i++)
        frit_line(w, "launch->details[%d] = %s;", i - 1, frit_c_value(e, s->args[i]));
    frit_forget_names(e, named);
    if (e->graph->failures.items[s->attrs[0]].kind == FRIT_FAILURE_BAIL)
        frit_line(w, "launch->wrote = wrote;");
    frit_line(w, "launch->failure = %" PRId64 ";", s->attrs[0]);
    frit_line(w, "return FRIT_STATUS_CHECK;");
    frit_close(w);
}

void frit_emit_wrote(frit_emitter *e, frit_node *s)
{
    if (!e->may_bail || frit_enclosing_each(s))
        return;
    bool seen = s->op == FRIT_OP_CALL && e->graph->callees.items[s->attrs[0]].visible;
    frit_accesses accesses = frit_accesses_of(e->graph, s);
    FRIT_FOR_EACH (access, accesses)
        seen = seen || (access->write && frit_may_be_param(&e->memory, access->array));
    if (seen)
        frit_line(&e->f->body, "wrote = 1;");
}

static void emit_store(frit_emitter *e, frit_node *s)
{
    const char *value = frit_c_value(e, s->args[s->nargs - 1]);
    const char *place = frit_c_place(e, s);
    frit_line(&e->f->body, "%s = %s;", place, value);
}

static void emit_simple(frit_emitter *e, frit_node *s)
{
    switch (s->op) {
    case FRIT_OP_ALLOC:
        emit_alloc(e, s);
        break;
    case FRIT_OP_LOAD:
        emit_load(e, s);
        break;
    case FRIT_OP_STORE:
        emit_store(e, s);
        break;
    case FRIT_OP_MATMUL:
        emit_matmul(e, s);
        break;
    case FRIT_OP_CALL:
        emit_host_call(e, s);
        break;
    case FRIT_OP_STRIP:
        emit_strip(e, s);
        break;
    case FRIT_OP_LIST:
        emit_new_list(e, s);
        break;
    case FRIT_OP_PUSH:
        emit_push(e, s);
        break;
    case FRIT_OP_PUT:
        set_slot(e, list_field(e, s), s->args[2]);
        break;
    case FRIT_OP_GET:
        define(e, s, FRIT_TEXT(e, "%s.%s", list_field(e, s), frit_c_slot(s->type)));
        break;
    case FRIT_OP_LENGTH:
        define(e, s, FRIT_TEXT(e, "%s.buffer->length", frit_c_value(e, s->args[0])));
        break;
    case FRIT_OP_POP:
        frit_line(&e->f->body, "frit_drop_last(launch, %s);", frit_c_value(e, s->args[0]));
        break;
    case FRIT_OP_RELEASE:
        emit_release(e, s->args[0]);
        break;
    case FRIT_OP_OUTPUT:
        set_slot(e, FRIT_TEXT(e, "launch->outputs[%" PRId64 "]", s->attrs[0]), s->args[0]);
        break;
    case FRIT_OP_CHECK:
        emit_check(e, s);
        break;
    case FRIT_OP_RETURN:
        frit_line(&e->f->body, "return %" PRId64 ";", s->attrs[0]);
        break;
    default:
        FRIT_UNREACHABLE();
    }
}

void frit_emit_statement(frit_emitter *e, frit_node *s)
{
    if (!e->f->caller && s->op != FRIT_OP_RELEASE && s->op != FRIT_OP_JUMP)
        frit_emit_position(e, &e->f->body, s->origin);
    if (s->op == FRIT_OP_JUMP) {
        frit_emit_jump(e, s);
    } else if (s->body) {
        frit_emit_construct(e, s);
    } else {
        frit_emit_wrote(e, s);
        emit_simple(e, s);
    }
}
