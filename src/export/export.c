#include "base/files.h"
#include "codegen/c_text.h"
#include "codegen/runtime_files.h"
#include "export/parts.h"
#include "ir/literal.h"
#include "ir/parse.h"
#include "ir/print.h"

#include <errno.h>
#include <string.h>

static bool check_name(frit_ctx *ctx, const char *name)
{
    const char *identifier = frit_c_identifier(ctx, name);
    bool spelled =
        *name && !name[strspn(name, FRIT_IDENTIFIER_CHARACTERS)] && !(*name >= '0' && *name <= '9');
    if (!spelled)
        return frit_fail(ctx, FRIT_ERR_INPUT, "the name '%s' is no C identifier; '%s' would do",
                         name, identifier);
    if (strcmp(name, "main") == 0 || strcmp(name, "frit") == 0 || strncmp(name, "frit_", 5) == 0)
        return frit_fail(ctx, FRIT_ERR_INPUT,
                         "the name '%s' would clash with frit's own files; choose another", name);
    return true;
}

static bool wants_cblas(const frit_graph *g)
{
    bool any = false;
    FRIT_WALK (s, g->body) {
        if (s->op == FRIT_OP_MATMUL && !frit_dtype_in(s->args[0]->type.dtype, FRIT_FC))
            return false;
        any |= s->op == FRIT_OP_MATMUL;
    }
    return any;
}

static bool write_file(frit_ctx *ctx, const char *folder, const char *name, const char *text)
{
    const char *path = frit_format(ctx, "%s/%s", folder, name);
    return frit_write_file(path, (frit_blob){text, strlen(text)}) ||
           frit_fail(ctx, FRIT_ERR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
}

/* In a folder of its own, so that no NAME can clash with it. A stub stands for each source file. */
static bool write_runtime(frit_ctx *ctx, const char *folder)
{
    for (const frit_runtime_file *file = frit_runtime_files; file->name; file++) {
        const char *path = frit_format(ctx, "frit/%s", file->name);
        const char *stub = frit_format(ctx, "frit_%s", file->name);
        bool is_source = strcmp(strrchr(path, '.'), ".c") == 0;
        if (!write_file(ctx, folder, path, file->text) ||
            (is_source &&
             !write_file(ctx, folder, stub, frit_format(ctx, "#include \"%s\"\n", path))))
            return false;
    }
    return true;
}

bool frit_write_export(frit_graph *g, const frit_export_request *request)
{
    frit_ctx *ctx = g->ctx;
    const char *name = request->name;
    frit_label_mode mode = request->settings->label_mode;
    if (!check_name(ctx, name))
        return false;

    const char *stored = frit_print(g, mode);
    frit_interface f = frit_interface_of(g, name, request->sample);
    f.has_cblas = wants_cblas(g);
    frit_translation plain = {g};
    frit_translation with_cblas = {f.has_cblas ? frit_reread_graph(ctx, g) : NULL};
    if (!frit_translate(g, FRIT_NO_HOST, NULL, mode, &plain.source))
        return false;
    if (f.has_cblas && !(with_cblas.graph && frit_translate(with_cblas.graph, FRIT_HOST_MULTIPLIES,
                                                            NULL, mode, &with_cblas.source)))
        return false;

    frit_compile_request kernel = {plain.source.text, request->settings};
    frit_self_check check;
    if (!frit_export_self_check(&f, &kernel, &check))
        return false;

    const struct {
        const char *name, *text;
    } files[] = {
        {frit_format(ctx, "%s.frit", name), stored},
        {frit_format(ctx, "%s.h", name), frit_export_header(&f)},
        {frit_format(ctx, "%s.c", name), frit_export_source(&f, &plain, &with_cblas)},
        {frit_format(ctx, "%s_sample.h", name), check.sample},
        {"main.c", check.main},
    };
    if (!frit_make_folders(ctx, frit_format(ctx, "%s/frit", request->folder), 0777))
        return frit_fail(ctx, FRIT_ERR_SYSTEM, "cannot make %s: %s", request->folder,
                         strerror(errno));
    for (size_t k = 0; k < FRIT_COUNT(files); k++)
        if (!write_file(ctx, request->folder, files[k].name, files[k].text))
            return false;
    return write_runtime(ctx, request->folder);
}
