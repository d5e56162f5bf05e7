/* strip_plan.h: which loops strip.c should run a strip at a time, and how wide. */
#ifndef FRIT_PASSES_STRIP_PLAN_H
#define FRIT_PASSES_STRIP_PLAN_H

#include "passes/memory.h"

/* The cost of an inner loop's body below which passing over the lanes is most of the work. */
enum { FRIT_CHEAP_STEP = 16 };

/* Zero to leave the statement alone. */
int64_t frit_strip_width(const frit_memory *m, frit_node *each);

/* A call that differs between the lanes of `each`, and whether `loop` itself makes one. */
bool frit_is_strip_call(frit_graph *g, const frit_node *each, frit_node *value);
bool frit_holds_strip_calls(frit_graph *g, const frit_node *each, const frit_node *loop);

/* Whether the value is an inline function, such as `exp`, of a long chain of arithmetic. In one
 * stage the two would be too long for the processor to overlap iterations. */
bool frit_starts_stage(frit_graph *g, const frit_node *each, frit_node *value);

/* C compilers unroll a loop until its narrowest type fills a vector: eightfold for a mask among
 * doubles. So such loads are widened in a first stage, and such stores narrowed in a last. */
bool frit_is_narrow_mask(const frit_memory *m, frit_node *each, frit_node *s);

#endif
