/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tells the source how to unwind code that an unknown compiler has generated, so that only the
 * first sample at an address takes the cold path.
 *
 * Code that keeps frame pointers needs no rules, and there may be too much of it to learn. So the
 * learner also keeps a score for each process. While that is high, the source follows the frame
 * pointer at an unknown address, and user space asks for the cold path only where that fails.
 */
#pragma once

#include "record/generated_rule.h"
#include "source/source.h"

/* Set the first three members for each sample, and zero the rest. */
struct learner {
	struct source *source; /* NULL if there is none to tell */
	struct process *process;
	const struct sample *sample;

	bool has_guess; /* the frame pointer has served for a generated frame, or nothing has */
	bool has_rule;	/* a generated frame has needed a rule of its own */
	bool is_news;	/* and the source did not have that rule */
};

/* The cold path has left @frame by @rule, which is from @source. */
void learn_rule(struct learner *learner, const struct native_frame *frame,
		const struct unwind_rule *rule, enum rule_source source);

/* The cold path has found nothing better than the guess for @frame. */
void learn_guess(struct learner *learner, const struct native_frame *frame);

/* The walk has gone cold for want of a rule, but not in generated code. It need not again. */
void learn_nothing(struct learner *learner, const struct unwind_state *state);

/* The guess for @frame is in doubt. Asks for the cold path there, unless it has been tried. */
void doubt_guess(struct learner *learner, const struct native_frame *frame);

/* Withdraws the rule by which the source has left @frame. */
void unlearn_rule(struct learner *learner, const struct native_frame *frame);

/* Whether the code of @frame is no longer that for which its rule was learned. */
bool has_changed_since_learned(const struct learner *learner, const struct native_frame *frame);

/* The direct call that @caller is in has led to generated code, by way of a tail call. */
void learn_tail_caller(struct learner *learner, const struct native_frame *caller);
bool is_known_tail_caller(const struct learner *learner, const struct native_frame *caller);

/* Call this after each sample. */
void learner_finish(const struct learner *learner);
