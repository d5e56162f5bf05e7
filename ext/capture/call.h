/* call.h: calls, which are inlined, folded, or handed to a builtin or to ext/numeric.
 *
 * A Python function is one of three values. The user's is one of the caller's objects, and its code
 * and whatever it reads are guarded. One of frit's or NumPy's is a constant, and nothing is. One
 * that the program makes is of kind FUNCTION: `constant` is its code, and `items` are as below.
 */
#ifndef FRIT_CAPTURE_CALL_H
#define FRIT_CAPTURE_CALL_H

#include "capture/machine.h"

enum {
    FRIT_FUNCTION_MAKER, /* The outermost function around it, whose globals it has. */
    FRIT_FUNCTION_DEFAULT_VALUES,
    FRIT_FUNCTION_KEYWORD_VALUES,
    FRIT_FUNCTION_CELLS,
    FRIT_FUNCTION_ITEM_COUNT,
};

/* Python functions: capture/function.c */

const frit_value *frit_defining_function(const frit_value *function);

/* Arguments that do not bind to a definition are a break that names `replaced`. */
const frit_value *frit_inline(frit_eval *ev, const frit_value *function, const frit_args *args,
                              const char *replaced);
const frit_value *frit_generator_function(const frit_value *generator);
/* Gives what it returns, if it runs to its end on some path. */
const frit_value *frit_run_generator(frit_eval *ev, const frit_value *generator,
                                     const frit_consumer *consumer);

/* Any callable: capture/call.c */

/* Whether frit knows the callable itself, and not just its code. */
bool frit_is_known_callable(frit_eval *ev, PyObject *callable);

const frit_value *frit_invoke_with_self(frit_eval *ev, const frit_value *callee,
                                        const frit_value *self, const frit_args *args);
/* With an iterable of arguments, and a dict of keywords or null. */
const frit_value *frit_invoke_unpacked(frit_eval *ev, const frit_value *callee,
                                       const frit_value *positional, const frit_value *keywords);
/* A function of frit._library.language, and a call of it. */
const frit_value *frit_helper(frit_eval *ev, const char *name);
const frit_value *frit_call_helper(frit_eval *ev, const char *name, const frit_args *args);

/* Calls a pure function now, if its arguments are all constants. Then sets `*result`. */
bool frit_try_fold(frit_eval *ev, PyObject *function, const frit_args *args,
                   const frit_value **result);

/* Classes: capture/construct.c */

const frit_value *frit_construct(frit_eval *ev, const frit_value *class, const frit_args *args);
const frit_value *frit_new_instance(frit_eval *ev, const frit_args *args);
const frit_value *frit_new_tuple(frit_eval *ev, const frit_args *args);

/* Text: capture/text.c */

/* `function(*args)`, which makes a str: now if it can be, or else after the launch. */
const frit_value *frit_make_text(frit_eval *ev, const frit_value *function, const frit_args *args);
const frit_value *frit_text_helper(frit_eval *ev, const char *name, const frit_args *args);

const frit_value *frit_concatenate_text(frit_eval *ev, const frit_args *pieces);

#endif
