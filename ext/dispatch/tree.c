#include "dispatch/tree.h"

static bool tests(const frit_branch *branch, const frit_probe *probe)
{
    return branch->guard && frit_same_probe(&branch->guard->probe, probe);
}

static bool is_branch_for(const frit_branch *branch, const frit_guard *guard)
{
    return tests(branch, &guard->probe) && branch->allowed.low == guard->allowed.low &&
           branch->allowed.high == guard->allowed.high && branch->guard->pinned == guard->pinned;
}

/* The branch for `guard` among the siblings at `link`, which is `spare` if there was none. */
static frit_branch *find_or_add(frit_branch **link, const frit_guard *guard, frit_branch *spare)
{
    for (; *link; link = &(*link)->sibling) {
        if (guard && is_branch_for(*link, guard))
            return *link;
        bool same = guard && tests(*link, &guard->probe);
        if (spare->shares_probe && !same)
            break;
        spare->shares_probe = same;
    }
    spare->guard = guard;
    if (guard)
        spare->allowed = guard->allowed;
    spare->sibling = *link;
    return *link = spare;
}

bool frit_graft(frit_branch **root, frit_variant *variant, size_t position)
{
    size_t count = variant->boundary.guards.count;
    variant->branches = PyMem_Calloc(count + 1, sizeof(frit_branch));
    if (!variant->branches)
        return PyErr_NoMemory();

    for (size_t k = 0; k <= count; k++) {
        frit_branch *spare = &variant->branches[k];
        spare->variant = variant;
        spare->since = position;
        root =
            &find_or_add(root, k < count ? &variant->boundary.guards.items[k] : NULL, spare)->child;
    }
    return true;
}

bool frit_search_tree(const frit_branch *branch, frit_search *search)
{
    int64_t measure = 0;
    while (branch) {
        const frit_branch *next = branch->sibling;
        if (branch->since >= search->visible) {
            /* Those that share its probe are newer still. */
        } else if (!branch->guard) {
            if (search->accept(search, branch->variant))
                return true;
        } else {
            if (!branch->shares_probe)
                measure = frit_measure(search->call, &branch->guard->probe);
            if (measure >= branch->allowed.low && measure <= branch->allowed.high &&
                frit_allows(branch->guard, measure)) {
                if (!next)
                    next = branch->child; /* Recursion only at forks keeps the stack shallow. */
                else if (frit_search_tree(branch->child, search))
                    return true;
            }
        }
        branch = next;
    }
    return false;
}

/* A chain without forks stays at one depth. */
static bool list_branches(PyObject *list, const frit_branch *branch, int depth)
{
    bool fork = branch && branch->sibling;
    while (branch) {
        PyObject *entry = Py_BuildValue("iN", depth,
                                        branch->guard ? frit_guard_as_tuple(branch->guard)
                                                      : PyLong_FromSize_t(branch->since));
        bool added = entry && PyList_Append(list, entry) == 0;
        Py_XDECREF(entry);
        if (!added || (fork && !list_branches(list, branch->child, depth + 1)))
            return false;
        branch = fork ? branch->sibling : branch->child;
        fork |= branch && branch->sibling;
    }
    return true;
}

PyObject *frit_tree_as_list(const frit_branch *root)
{
    PyObject *list = PyList_New(0);
    if (list && !list_branches(list, root, 0))
        Py_CLEAR(list);
    return list;
}
