/* SPDX-License-Identifier: BSD-2-Clause */
/* Whether the weights of several inputs count one thing, so that they can be added or compared. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/* What can be told of an input's weights. */
enum unit_class {
	CLASS_RECORDED,	   /* its metadata gives the unit */
	CLASS_TEXT_WAITS,  /* folded text with waits, which weigh microseconds */
	CLASS_TEXT_COUNTS, /* text with no waits, and a count too small for microseconds */
	CLASS_TEXT_LIGHT,  /* any other text, with a small total */
	CLASS_TEXT_HEAVY,  /* any other text, with a large total */
	NR_UNIT_CLASSES,
};

/* Set @is_diff and @compares_shares, and zero the rest. */
struct unit_check {
	bool is_diff;
	bool compares_shares; /* shares have no unit, so any inputs go together */
	bool has_many_rates;
	const char *names[NR_UNIT_CLASSES]; /* by class: the name of its first input */
	struct metadata recorded;	    /* of the first input of CLASS_RECORDED */
};

/* Fails with the cause if two recordings differ in kind. @name must outlive @check. */
int unit_check_add(struct unit_check *check, const struct profile *profile, const char *name,
		   struct error *error);

/* Once all inputs are added: fails with the cause if folded text does not go with the others. */
int unit_check_finish(const struct unit_check *check, struct error *error);
