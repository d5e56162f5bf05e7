#include "ir/linear.h"
#include "ir/literal.h"
#include "ir/parser.h"

#include <stdlib.h>
#include <string.h>

static frit_dtype parse_dtype(frit_parser *p, const char *what)
{
    return FRIT_SCAN_ROW(p->s, frit_dtypes, what);
}

frit_type frit_parse_type(frit_parser *p)
{
    if (frit_scan_accept(p->s, "list"))
        return FRIT_LIST;
    if (frit_scan_accept(p->s, "ref"))
        return FRIT_REF(parse_dtype(p, "a dtype"));
    return FRIT_SCALAR(parse_dtype(p, "a type"));
}

const char *frit_parse_name(frit_parser *p)
{
    if (!frit_scan_accept(p->s, "%"))
        frit_scan_expected(p->s, "a name that starts with %");
    return frit_scan_word(p->s, "a name");
}

static int64_t parse_bound(frit_scanner *s, int64_t omitted)
{
    if (frit_scan_accept(s, "-2^48"))
        return -FRIT_MAX_SIZE;
    if (!frit_scan_sees(s, "-") && !frit_scan_sees_digit(s))
        return omitted;
    int64_t bound = frit_scan_integer(s, INT64_MIN, INT64_MAX, "a bound");
    return bound == 2 && frit_scan_accept(s, "^48") ? FRIT_MAX_SIZE : bound;
}

frit_declaration frit_parse_declaration(frit_parser *p, const char *name)
{
    frit_scanner *s = p->s;
    frit_declaration d = {name, FRIT_NO_TYPE, FRIT_ANY_INT};
    if (!frit_scan_accept(s, ":"))
        return d;
    d.type = frit_parse_type(p);
    if (d.type.kind != FRIT_KIND_SCALAR || !frit_dtype_in(d.type.dtype, FRIT_BI))
        return d;

    frit_range whole = d.range = frit_dtype_range(d.type.dtype);
    if (frit_scan_accept(s, "in")) {
        d.range.low = parse_bound(s, whole.low);
        frit_scan_expect(s, "..");
        d.range.high = parse_bound(s, whole.high);
    }
    if (d.range.low < whole.low || d.range.high > whole.high || d.range.low > d.range.high)
        frit_scan_fail(s, "the range of %%%s is empty, or wider than its dtype", name);
    return d;
}

bool frit_define(frit_parser *p, const char *name, frit_node *value)
{
    void **place = frit_string_map_at(p->s->ctx, &p->values, name);
    if (*place)
        return frit_scan_fail(p->s, "%%%s is defined twice", name);
    *place = value;
    return true;
}

static frit_slot parse_float(frit_scanner *s, frit_dtype dtype)
{
    frit_slot value = {0};
    bool single = frit_real_dtype(dtype) == FRIT_F32;
    const char *end = frit_scan_at_line_end(s) ? s->at : frit_read_float(s->at, single, &value);
    if (end == s->at)
        frit_scan_expected(s, "a number");
    else
        s->at = end;
    return value;
}

static void parse_small_integer(frit_scanner *s, frit_dtype dtype, frit_slot *slot)
{
    frit_range whole = frit_dtype_range(dtype);
    int64_t value = frit_scan_integer(s, whole.low, whole.high, "an integer");
    if (frit_dtypes[dtype].bytes == 1)
        slot->u8 = (uint8_t)value;
    else if (frit_dtypes[dtype].bytes == 2)
        slot->u16 = (uint16_t)value;
    else if (frit_dtypes[dtype].bytes == 4)
        slot->u32 = (uint32_t)value;
    else
        slot->i64 = value;
}

static frit_node *parse_number(frit_parser *p, frit_dtype dtype)
{
    frit_scanner *s = p->s;
    frit_slot slot = {.c128 = {0, 0}};
    if (dtype == FRIT_U64)
        slot.u64 = frit_scan_natural(s, UINT64_MAX, "an integer");
    else if (frit_dtype_in(dtype, FRIT_BI))
        parse_small_integer(s, dtype, &slot);
    else
        slot = parse_float(s, dtype);

    if (dtype == FRIT_C64 && frit_scan_expect(s, ","))
        slot.c64.im = parse_float(s, dtype).f32;
    if (dtype == FRIT_C128 && frit_scan_expect(s, ","))
        slot.c128.im = parse_float(s, dtype).f64;
    return s->failed ? NULL : frit_const(&p->b, dtype, slot);
}

static frit_node *parse_atom(frit_parser *p)
{
    frit_scanner *s = p->s;
    if (frit_scan_accept(s, "undef")) {
        frit_scan_expect(s, "(");
        frit_type type = frit_parse_type(p);
        return frit_scan_expect(s, ")") ? frit_undef(&p->b, type) : NULL;
    }
    const char *name = frit_parse_name(p);
    frit_node *value = *frit_string_map_at(s->ctx, &p->values, name);
    if (!value)
        frit_scan_fail(s, "%%%s is not defined", name);
    return value;
}

typedef struct {
    frit_node *value;
    int64_t factor;
} term;

typedef FRIT_VECTOR(term) terms;

static int by_id(const void *x, const void *y)
{
    uint32_t first = ((const term *)x)->value->id;
    uint32_t second = ((const term *)y)->value->id;
    return (first > second) - (first < second);
}

static frit_node *build_sum(frit_parser *p, terms sum, int64_t constant)
{
    frit_ctx *ctx = p->s->ctx;
    frit_node pattern = {
        .op = FRIT_OP_AFFINE,
        .type = FRIT_SCALAR(FRIT_I64),
        .nargs = (int)sum.count,
        .nattrs = (int)sum.count + 1,
        .args = FRIT_NEW(ctx, frit_node *, sum.count),
        .attrs = FRIT_NEW(ctx, int64_t, sum.count + 1),
    };
    qsort(sum.items, sum.count, sizeof(term), by_id);
    for (size_t k = 0; k < sum.count; k++) {
        pattern.args[k] = sum.items[k].value;
        pattern.attrs[k] = sum.items[k].factor;
        if (!frit_same_type(pattern.args[k]->type, pattern.type))
            frit_scan_fail(p->s, "a term of a sum is no i64");
        if (!pattern.attrs[k] || (k && pattern.args[k] == pattern.args[k - 1]))
            frit_scan_fail(p->s, "a term of a sum is repeated, or has a factor of 0");
    }
    if (sum.count > FRIT_MAX_TERMS)
        frit_scan_fail(p->s, "a sum has more than %d terms", FRIT_MAX_TERMS);
    pattern.attrs[sum.count] = constant;
    return p->s->failed ? NULL : frit_intern(&p->b, &pattern);
}

/* `2*%i - %j + 1`, of which a lone name and a lone integer are the simplest cases. */
static frit_node *parse_sum(frit_parser *p)
{
    frit_scanner *s = p->s;
    terms sum = {0};
    int64_t constant = 0;
    bool negative = frit_scan_accept(s, "-");
    do {
        bool scaled = frit_scan_sees_digit(s);
        uint64_t most = (uint64_t)INT64_MAX + negative;
        uint64_t size = scaled ? frit_scan_natural(s, most, "an integer") : 1;
        int64_t factor = (int64_t)(negative ? -size : size);
        if (scaled && !frit_scan_accept(s, "*")) {
            constant = factor;
            break;
        }
        frit_node *value = parse_atom(p);
        FRIT_PUSH(s->ctx, sum, (term){value, factor});
        negative = frit_scan_accept(s, "-");
    } while (negative || frit_scan_accept(s, "+"));

    if (s->failed)
        return NULL;
    if (!sum.count)
        return frit_int(&p->b, constant);
    bool lone = sum.count == 1 && sum.items[0].factor == 1 && !constant;
    return lone ? sum.items[0].value : build_sum(p, sum, constant);
}

static bool is_float(const char *text)
{
    text += *text == '-';
    size_t digits = strspn(text, "0123456789");
    if (digits)
        return text[digits] == '.' || text[digits] == 'e';
    return strncmp(text, "inf", 3) == 0 || strncmp(text, "nan", 3) == 0;
}

frit_node *frit_parse_operand(frit_parser *p)
{
    frit_scanner *s = p->s;
    if (frit_scan_accept(s, "true"))
        return frit_truth(&p->b, true);
    if (frit_scan_accept(s, "false"))
        return frit_truth(&p->b, false);
    if (is_float(s->at))
        return parse_number(p, FRIT_F64);
    if (frit_scan_sees(s, "%") || frit_scan_sees(s, "-") || frit_scan_sees(s, "undef") ||
        frit_scan_sees_digit(s))
        return parse_sum(p);

    frit_dtype dtype = parse_dtype(p, "an operand");
    frit_scan_expect(s, "(");
    frit_node *constant = parse_number(p, dtype);
    return frit_scan_expect(s, ")") ? constant : NULL;
}

void frit_parse_operands(frit_parser *p, frit_nodes *operands)
{
    do {
        frit_node *operand = frit_parse_operand(p);
        FRIT_PUSH(p->s->ctx, *operands, operand);
    } while (frit_scan_accept(p->s, ","));
}
