/* parts.h: what the writers of the exported files share. */
#ifndef FRIT_EXPORT_PARTS_H
#define FRIT_EXPORT_PARTS_H

#include "base/writer.h"
#include "codegen/standalone.h"
#include "export/export.h"

/* The exported function as its callers see it. Its params and outputs are named as C members. */
typedef struct {
    frit_ctx *ctx;
    const char *name;
    frit_graph *graph;
    const frit_slot *sample;
    frit_node **arrays; /* By param: the array that a ref is the start of. */
    const bool *written;
    const char **members; /* By output. */
    bool has_cblas;
} frit_interface;

/* A graph and its C. */
typedef struct {
    frit_graph *graph;
    frit_source source;
} frit_translation;

/* interface.c */

/* Renames the graph's params. */
frit_interface frit_interface_of(frit_graph *g, const char *name, const frit_slot *sample);
const char *frit_member_type(const frit_interface *f, frit_dtype dtype);
/* The enumerator for a code of runtime/unhosted.h. */
const char *frit_code_name(const frit_interface *f, int code);
/* A scalar as an initialiser. */
const char *frit_initialiser(frit_ctx *ctx, frit_dtype dtype, frit_slot value);

/* header.c, source.c and self_check.c */

const char *frit_export_header(const frit_interface *f);

/* `with_cblas` leaves matrix products to the host. It is read only if `f->has_cblas`. */
const char *frit_export_source(const frit_interface *f, const frit_translation *plain,
                               const frit_translation *with_cblas);

typedef struct {
    const char *main, *sample;
} frit_self_check;

/* Runs the kernel on a copy of the sample, to learn what the check must expect. */
bool frit_export_self_check(const frit_interface *f, const frit_compile_request *kernel,
                            frit_self_check *check);

#endif
