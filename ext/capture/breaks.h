/* breaks.h: every reason for which capture stops, and what the user can do about it. */
#ifndef FRIT_CAPTURE_BREAKS_H
#define FRIT_CAPTURE_BREAKS_H

/* A reason takes only strings, at most three. */
/* clang-format off */
#define FRIT_BREAKS(X)                                                                             \
    X(OPAQUE_CALL, "'%s' has no Python code to trace",                                             \
      "Call it outside the compiled function, or define it with frit.implements.")                 \
    X(ARGUMENTS, "the arguments of '%s' are not ones that frit compiles: %s",                      \
      "Pass only the arguments that the table of supported functions lists.")                      \
    X(UNSUPPORTED, "%s is not compiled",                                                           \
      "Move it out of the compiled function, or let it run as Python.")                            \
    X(OPERANDS, "'%s' is not compiled for %s",                                                     \
      "Use numbers and arrays of the dtypes that frit supports.")                                  \
    X(LIBRARY, "frit's definition of this function stops short: %s",                               \
      "See the table of supported functions, or give your own definition with frit.implements.")   \
    X(DTYPE, "the dtype '%s' is not compiled",                                                     \
      "Use bool, an integer, float32, float64, complex64 or complex128.")                          \
    X(ATTRIBUTE, "the attribute '%s' of %s is not compiled",                                       \
      "Read it outside the compiled function and pass its value in.")                              \
    X(INPUT, "an array %s",                                                                        \
      "Convert it to a plain, aligned ndarray of a numeric dtype first.")                          \
    X(NEEDS_CONSTANT, "%s is known only at run time",                                              \
      "Make it a constant, or compute it from arguments and shapes alone.")                        \
    X(SYMBOLIC_VALUE, "%s needs the value of a symbolic int",                                      \
      "Turn off break_graph_on_get_symbolic_value to compile a variant for each value.")           \
    X(CONTROL_FLOW, "a %s depends on run-time values",                                             \
      "Turn on with_control_flow.")                                                                \
    X(TRACE_NUMPY, "'%s' is a NumPy function",                                                     \
      "Turn on trace_numpy.")                                                                      \
    X(VARIES, "%s",                                                                                \
      "Keep one kind of value in each variable and list, or give each branch its own name.")       \
    X(HANDLER, "code that can raise is inside a '%s' block",                                       \
      "Move the numeric code out of the block, or let the block run as Python.")                   \
    X(CONTEXT_MANAGER, "the context manager '%s' runs Python code around its block",               \
      "Put the 'with' or the decorator outside the compiled function.")                            \
    X(GENERATOR, "a generator is %s",                                                              \
      "Consume it once, with 'for' or a function such as sum or list, or build a list instead.")   \
    X(BIG_INT, "a loop writes to an array while the Python int '%s' may outgrow 64 bits",          \
      "Reduce it with '%', use a NumPy integer, or pass fullgraph=True.")                          \
    X(ESCAPES, "%s cannot leave compiled code",                                                    \
      "Return or store only numbers, arrays, containers and simple objects.")                      \
    X(LIMIT, "%s is past frit's limit of %s",                                                      \
      "Split the function, or use a loop over an array in place of recursion or a long container.")\
    X(GRADIENT, "the function cannot be differentiated: %s",                                       \
      "Rewrite that line with what the page on gradients lists, or compute it beforehand.")        \
    X(PYTHON_ERROR, "Python raised %s while frit was evaluating a constant",                       \
      "Run the function without frit to see whether it raises there too.")
/* clang-format on */

typedef enum {
#define X(id, ...) FRIT_BREAK_##id,
    FRIT_BREAKS(X)
#undef X
} frit_break_kind;

#endif
