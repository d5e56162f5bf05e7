/* settings.c: the process's settings, and the overrides that a context variable lays over them. */
#include "config/bridge.h"
#include "config/config.h"

#include "base/collect_info.h"

#include <unistd.h>

/* Warnings point past the method of `frit.config` to its caller. */
enum { CALLER = 2 };

typedef struct {
    bool given[FRIT_SETTING_COUNT];
    frit_settings values;
} changes;

/* What the context variable holds, in a capsule: the changes of all the enclosing overrides. */
typedef struct {
    changes changes;
    const frit_settings *snapshot;
    uint64_t version; /* Of the process's settings, when `snapshot` was taken. */
} layer;

const frit_settings *frit_global_settings;
size_t frit_live_overrides;

static frit_settings process_settings; /* As they were set, before what they imply. */
static uint64_t version;
static PyObject *layer_variable;

static const frit_field *field_of(frit_setting setting)
{
    return &frit_setting_table[setting].field;
}

static bool intern_texts(frit_settings *settings)
{
    for (frit_setting setting = 0; setting < FRIT_SETTING_COUNT; setting++)
        if (!frit_immortalise_field(settings, field_of(setting)))
            return false;
    return true;
}

static bool imply(frit_errand *errand, void *settings)
{
    frit_imply_settings(&errand->ctx, settings);
    return intern_texts(settings);
}

/* `over` may be null. The padding is zeroed, so that equal settings intern as one. */
static const frit_settings *take_snapshot(const changes *over)
{
    frit_settings merged;
    memset(&merged, 0, sizeof merged);
    for (frit_setting setting = 0; setting < FRIT_SETTING_COUNT; setting++) {
        bool given = over && over->given[setting];
        frit_copy_field(&merged, given ? &over->values : &process_settings, field_of(setting));
    }
    if (!frit_do_errand(imply, &merged, PyExc_ValueError, CALLER))
        return NULL;
    return frit_immortal_copy(&merged, sizeof merged);
}

static bool publish_process_settings(void)
{
    const frit_settings *snapshot = take_snapshot(NULL);
    if (!snapshot)
        return false;
    frit_global_settings = snapshot;
    version++;
    return true;
}

/* Borrowed from the current context, which keeps it alive. */
static layer *current_layer(void)
{
    PyObject *capsule = NULL;
    PyContextVar_Get(layer_variable, NULL, &capsule);
    if (!capsule)
        return NULL;
    layer *current = PyCapsule_GetPointer(capsule, NULL);
    Py_DECREF(capsule);
    return current;
}

/* If memory runs out, the last snapshot serves until the next try. */
static void refresh(layer *stale)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    const frit_settings *snapshot = take_snapshot(&stale->changes);
    if (snapshot) {
        stale->snapshot = snapshot;
        stale->version = version;
    }
    PyErr_Restore(type, value, traceback);
}

const frit_settings *frit_overridden_settings(void)
{
    layer *current = current_layer();
    if (!current)
        return frit_global_settings;
    if (current->version != version)
        refresh(current);
    return current->snapshot;
}

static void free_layer(PyObject *capsule)
{
    PyMem_Free(PyCapsule_GetPointer(capsule, NULL));
    frit_live_overrides--;
}

/* Returns the token that undoes it. */
static PyObject *push_layer(const changes *added)
{
    const layer *outer = current_layer();
    layer inner = {.changes = *added, .version = version};
    for (frit_setting setting = 0; outer && setting < FRIT_SETTING_COUNT; setting++)
        if (outer->changes.given[setting] && !added->given[setting]) {
            inner.changes.given[setting] = true;
            frit_copy_field(&inner.changes.values, &outer->changes.values, field_of(setting));
        }
    inner.snapshot = take_snapshot(&inner.changes);
    if (!inner.snapshot)
        return NULL;

    layer *kept = PyMem_Malloc(sizeof *kept);
    PyObject *capsule = kept ? PyCapsule_New(kept, NULL, free_layer) : PyErr_NoMemory();
    if (!capsule) {
        PyMem_Free(kept);
        return NULL;
    }
    *kept = inner;
    frit_live_overrides++;
    PyObject *token = PyContextVar_Set(layer_variable, capsule);
    Py_DECREF(capsule);
    return token;
}

static frit_setting find_setting(const char *name)
{
    frit_ctx ctx = {0};
    frit_setting setting = frit_find_setting(&ctx, name);
    if (ctx.error)
        PyErr_Format(PyExc_AttributeError, "%s", ctx.message);
    return setting;
}

typedef struct {
    PyObject *texts; /* A dict from name to bytes. */
    changes *changes;
} change_request;

static bool parse_changes(frit_errand *errand, void *data)
{
    const change_request *request = data;
    frit_settings *values = &request->changes->values;
    PyObject *key, *value;
    for (Py_ssize_t position = 0; PyDict_Next(request->texts, &position, &key, &value);) {
        const char *name, *text;
        if (!PyArg_Parse(key, "s", &name) || !PyArg_Parse(value, "y", &text))
            return false;
        frit_setting setting = find_setting(name);
        if (setting == FRIT_SETTING_COUNT ||
            !frit_parse_setting(&errand->ctx, values, setting, text, &errand->warnings) ||
            !frit_immortalise_field(values, field_of(setting)))
            return false;
        request->changes->given[setting] = true;
    }
    return true;
}

/* Python holds parsed changes as bytes, which is safe because their strings are interned. */
static PyObject *parse_settings(PyObject *Py_UNUSED(module), PyObject *texts)
{
    changes parsed = {0};
    change_request request = {texts, &parsed};
    if (!frit_do_errand(parse_changes, &request, PyExc_ValueError, CALLER))
        return NULL;
    return PyBytes_FromStringAndSize((const char *)&parsed, sizeof parsed);
}

static bool unpack_changes(PyObject *packed, changes *unpacked)
{
    if (!PyBytes_Check(packed) || PyBytes_GET_SIZE(packed) != sizeof *unpacked) {
        PyErr_SetString(PyExc_TypeError, "expected the result of parse_settings");
        return false;
    }
    memcpy(unpacked, PyBytes_AS_STRING(packed), sizeof *unpacked);
    return true;
}

static PyObject *push_settings(PyObject *Py_UNUSED(module), PyObject *packed)
{
    changes added;
    return unpack_changes(packed, &added) ? push_layer(&added) : NULL;
}

/* What the current context overrides is changed there, so that it reads back. */
static PyObject *assign_settings(PyObject *Py_UNUSED(module), PyObject *packed)
{
    changes assigned;
    if (!unpack_changes(packed, &assigned))
        return NULL;
    const layer *current = current_layer();
    for (frit_setting setting = 0; setting < FRIT_SETTING_COUNT; setting++) {
        if (assigned.given[setting] && current && current->changes.given[setting])
            return push_layer(&assigned);
        if (assigned.given[setting])
            frit_copy_field(&process_settings, &assigned.values, field_of(setting));
    }
    return publish_process_settings() ? Py_NewRef(Py_None) : NULL;
}

static PyObject *get_setting(PyObject *Py_UNUSED(module), PyObject *argument)
{
    const char *name;
    if (!PyArg_Parse(argument, "s", &name))
        return NULL;
    frit_setting setting = find_setting(name);
    if (setting == FRIT_SETTING_COUNT)
        return NULL;
    return frit_field_value(frit_current_settings(), field_of(setting));
}

static bool list_settings(frit_errand *errand, void *Py_UNUSED(data))
{
    errand->result = PyList_New(0);
    for (frit_setting setting = 0; errand->result && setting < FRIT_SETTING_COUNT; setting++) {
        const frit_setting_info *info = &frit_setting_table[setting];
        const char *text = frit_field_text(&errand->ctx, frit_current_settings(), &info->field);
        if (!frit_append_new(errand->result,
                             Py_BuildValue("sNszs", info->field.name,
                                           PyUnicode_DecodeFSDefault(text), info->field.initial,
                                           info->sot_spelling, info->help)))
            return false;
    }
    return errand->result != NULL;
}

static PyObject *setting_table(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return frit_run_errand(list_settings, NULL, PyExc_ValueError, CALLER);
}

static bool info_to_dict(frit_errand *errand, void *text)
{
    frit_info_requests requests = {0};
    if (!frit_parse_info(&errand->ctx, text, &requests) || !(errand->result = PyDict_New()))
        return false;
    FRIT_FOR_EACH (request, requests) {
        PyObject *options = PyList_New(0);
        bool ok = options && PyDict_SetItemString(errand->result, request->category, options) == 0;
        FRIT_FOR_EACH (option, request->options)
            ok = ok && frit_append_new(options, PyUnicode_FromString(*option));
        Py_XDECREF(options);
        if (!ok)
            return false;
    }
    return true;
}

static PyObject *parse_info(PyObject *Py_UNUSED(module), PyObject *argument)
{
    char *text;
    if (!PyArg_Parse(argument, "s", &text))
        return NULL;
    return frit_run_errand(info_to_dict, text, PyExc_ValueError, CALLER);
}

static bool read_environment(frit_errand *errand, void *Py_UNUSED(data))
{
    process_settings = frit_default_settings(&errand->ctx);
    return frit_read_environment(&errand->ctx, &process_settings, environ, &errand->warnings) &&
           intern_texts(&process_settings);
}

static PyMethodDef functions[] = {
    {"parse_settings", parse_settings, METH_O},
    {"push_settings", push_settings, METH_O},
    {"assign_settings", assign_settings, METH_O},
    {"get_setting", get_setting, METH_O},
    {"setting_table", setting_table, METH_NOARGS},
    {"parse_info", parse_info, METH_O},
    {0},
};

bool frit_add_settings(PyObject *module)
{
    layer_variable = PyContextVar_New("frit.config", NULL);
    return layer_variable && frit_do_errand(read_environment, NULL, PyExc_ValueError, CALLER) &&
           publish_process_settings() && PyModule_AddFunctions(module, functions) == 0;
}
