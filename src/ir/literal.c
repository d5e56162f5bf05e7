#include "ir/literal.h"

#include "base/c_locale.h"
#include "ir/builder.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A NaN is `nan` with the usual payload, and otherwise `nan_` and its payload in hex. */
typedef struct {
    uint64_t sign, exponent, quiet;
} float_layout;

static const float_layout F32 = {UINT64_C(1) << 31, UINT64_C(0xff) << 23, UINT64_C(1) << 22};
static const float_layout F64 = {UINT64_C(1) << 63, UINT64_C(0x7ff) << 52, UINT64_C(1) << 51};

static void write_nan(frit_writer *w, const float_layout *layout, uint64_t bits)
{
    uint64_t payload = bits & (2 * layout->quiet - 1);
    frit_write(w, "%snan", bits & layout->sign ? "-" : "");
    if (payload != layout->quiet)
        frit_write(w, "_%" PRIx64, payload);
}

static const char *read_nan(const char *text, const float_layout *layout, uint64_t *bits)
{
    const char *end = text + (*text == '-');
    if (strncmp(end, "nan", 3) != 0)
        return NULL;
    uint64_t payload = layout->quiet;
    end += 3;
    if (*end == '_') {
        size_t digits = strspn(end + 1, "0123456789abcdef");
        payload = digits ? strtoull(end + 1, NULL, 16) : 0;
        end += 1 + digits;
    }
    *bits = (*text == '-' ? layout->sign : 0) | layout->exponent | payload;
    return payload && payload < 2 * layout->quiet ? end : text;
}

const char *frit_read_float(const char *text, bool single, frit_slot *value)
{
    uint64_t bits = 0;
    const char *nan_end = read_nan(text, single ? &F32 : &F64, &bits);
    *value = single ? (frit_slot){.u32 = (uint32_t)bits} : (frit_slot){.u64 = bits};
    if (nan_end)
        return nan_end;

    char *end = NULL;
    if (single)
        value->f32 = frit_strtof(text, &end);
    else
        value->f64 = frit_strtod(text, &end);
    return end;
}

void frit_write_digits(frit_writer *w, double value, bool single)
{
    const char *text = "";
    for (int digits = 6; digits <= 17; digits++) {
        text = frit_format(w->ctx, "%.*g", digits, value);
        if ((single ? frit_strtof(text, NULL) : frit_strtod(text, NULL)) == value)
            break;
    }
    frit_write(w, "%s%s", text, strpbrk(text, ".en") ? "" : ".0");
}

static void write_f32(frit_writer *w, float value)
{
    if (isnan(value))
        write_nan(w, &F32, (frit_slot){.f32 = value}.u32);
    else
        frit_write_digits(w, value, true);
}

static void write_f64(frit_writer *w, double value)
{
    if (isnan(value))
        write_nan(w, &F64, (frit_slot){.f64 = value}.u64);
    else
        frit_write_digits(w, value, false);
}

static void write_number(frit_writer *w, frit_dtype dtype, frit_slot x)
{
    switch (dtype) {
    case FRIT_BOOL:
        frit_write(w, "%s", x.boolean ? "true" : "false");
        break;
    case FRIT_I8:
    case FRIT_I16:
    case FRIT_I32:
        frit_write(w, "%" PRId32, dtype == FRIT_I8 ? x.i8 : dtype == FRIT_I16 ? x.i16 : x.i32);
        break;
    case FRIT_U8:
    case FRIT_U16:
    case FRIT_U32:
        frit_write(w, "%" PRIu32, dtype == FRIT_U8 ? x.u8 : dtype == FRIT_U16 ? x.u16 : x.u32);
        break;
    case FRIT_I64:
        frit_write(w, "%" PRId64, x.i64);
        break;
    case FRIT_U64:
        frit_write(w, "%" PRIu64, x.u64);
        break;
    case FRIT_F32:
        write_f32(w, x.f32);
        break;
    case FRIT_F64:
        write_f64(w, x.f64);
        break;
    case FRIT_C64:
        write_f32(w, x.c64.re);
        frit_write(w, ", ");
        write_f32(w, x.c64.im);
        break;
    default:
        write_f64(w, x.c128.re);
        frit_write(w, ", ");
        write_f64(w, x.c128.im);
    }
}

void frit_write_constant(frit_writer *w, const frit_node *constant)
{
    frit_dtype dtype = constant->type.dtype;
    frit_slot value = frit_const_value(constant);
    bool bare = dtype == FRIT_BOOL || dtype == FRIT_I64 || dtype == FRIT_F64;
    if (!bare)
        frit_write(w, "%s(", frit_dtypes[dtype].name);
    write_number(w, dtype, value);
    if (!bare)
        frit_write(w, ")");
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

void frit_write_factor(frit_writer *w, int64_t factor, bool first)
{
    if (first)
        frit_write(w, "%s", factor < 0 ? "-" : "");
    else
        frit_write(w, factor < 0 ? " - " : " + ");
    if (magnitude(factor) != 1)
        frit_write(w, "%" PRIu64 "*", magnitude(factor));
}

void frit_write_addend(frit_writer *w, int64_t addend)
{
    if (addend)
        frit_write(w, " %c %" PRIu64, addend < 0 ? '-' : '+', magnitude(addend));
}

static bool is_plain(unsigned char c)
{
    return c >= ' ' && c != '"' && c != '\\' && c != 0x7f;
}

void frit_write_escaped(frit_writer *w, const char *text)
{
    while (*text) {
        int run = 0;
        while (is_plain((unsigned char)text[run]))
            run++;
        if (text[run])
            frit_write(w, "%.*s", run, text);
        else
            frit_write(w, "%s", text);
        text += run;
        if (*text)
            frit_write(w, "\\x%02x", (unsigned)(unsigned char)*text++);
    }
}

void frit_write_quoted(frit_writer *w, const char *text)
{
    frit_write(w, "\"");
    frit_write_escaped(w, text);
    frit_write(w, "\"");
}

void frit_write_type(frit_writer *w, frit_type type)
{
    if (type.kind == FRIT_KIND_LIST)
        frit_write(w, "list");
    else
        frit_write(w, "%s%s", type.kind == FRIT_KIND_REF ? "ref " : "",
                   frit_dtypes[type.dtype].name);
}
