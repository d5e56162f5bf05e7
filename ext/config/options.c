/* options.c: `frit.parse_options`, and the options that a jitted function runs under. */
#include "config/bridge.h"
#include "config/config.h"

#include "codegen/op_names.h"

static PyObject *option_error;

typedef struct {
    const char *text;
    int underscores;
} parse_request;

static bool parse_to_dict(frit_errand *errand, void *data)
{
    const parse_request *request = data;
    frit_options options = {0};
    frit_option_report report = {0};
    if (!frit_parse_options(&errand->ctx, request->text, request->underscores, &options, &report))
        return false;
    errand->warnings = report.warnings;
    errand->result = PyDict_New();
    if (!errand->result)
        return false;
    FRIT_FOR_EACH (option, report.given) {
        PyObject *value = frit_field_value(&options, *option);
        bool stored = value && PyDict_SetItemString(errand->result, (*option)->name, value) == 0;
        Py_XDECREF(value);
        if (!stored)
            return false;
    }
    return true;
}

static PyObject *parse_options(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs)
{
    static char *keywords[] = {"text", "convert_underscore_to_hyphen", NULL};
    parse_request request = {0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "s|p:parse_options", keywords, &request.text,
                                     &request.underscores))
        return NULL;
    return frit_run_errand(parse_to_dict, &request, option_error, 1);
}

typedef struct {
    const char *general, *own;
    bool warn;
    frit_options *options;
} resolve_request;

static bool resolve(frit_errand *errand, void *data)
{
    const resolve_request *request = data;
    frit_ctx *ctx = &errand->ctx;
    frit_texts issued_before = {0};
    *request->options = frit_default_options(ctx);
    frit_texts *warnings = request->warn ? &errand->warnings : &issued_before;
    if (!frit_apply_options(ctx, request->general, request->options, &issued_before) ||
        !frit_apply_options(ctx, request->own, request->options, warnings))
        return false;
    frit_check_op_names(ctx, request->options, warnings);
    for (int i = 0; i < FRIT_OPTION_COUNT; i++)
        if (!frit_immortalise_field(request->options, &frit_option_table[i]))
            return false;
    return true;
}

bool frit_resolve_options(const frit_settings *settings, const char *text, bool warn,
                          frit_options *options)
{
    resolve_request request = {settings->options, text, warn, options};
    return frit_do_errand(resolve, &request, option_error, 2);
}

static PyMethodDef functions[] = {
    {"parse_options", FRIT_METHOD(parse_options), METH_VARARGS | METH_KEYWORDS,
     "parse_options(text, convert_underscore_to_hyphen=False)\n--\n\n"
     "Read `key=value:key=value` into a dict of the super-kernel options that it gives."},
    {0},
};

bool frit_add_options(PyObject *module)
{
    option_error = PyErr_NewExceptionWithDoc(
        "frit.OptionError", "A string of super-kernel options is bad.", PyExc_ValueError, NULL);
    return PyModule_AddObjectRef(module, "OptionError", option_error) == 0 &&
           PyModule_AddFunctions(module, functions) == 0;
}
