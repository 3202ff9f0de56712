/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The limits on reading one binary's DWARF. DIEs can share an abbreviation or a range list of any
 * length, so the size of the sections bounds neither the time nor the memory.
 */
#pragma once

#include "symbolize/damage.h"

#define MAX_DWARF_SIZE (512 * MiB) /* of the sections that we use, once decompressed */
#define MAX_DWARF_UNITS (1U << 18)
#define MAX_DWARF_ITEMS (1U << 25) /* ranges, functions, scopes and lines that are kept */

/* A zeroed budget is whole. */
struct budget {
	struct damage damage;
	u64 size;  /* of the sections of the files that are open */
	u64 items; /* see MAX_DWARF_ITEMS */
	u64 steps; /* since the clock was last read */
	u64 cpu_time, clock;
	bool is_spent;
};

/* Time counts between these two calls, which must come from the same thread. */
void budget_start_clock(struct budget *budget);
void budget_charge_time(struct budget *budget);

/* Notes the damage, and makes every later check fail. */
void budget_exhaust(struct budget *budget);

/* Counts steps of a few nanoseconds each. Returns false if the budget is spent. */
static inline bool budget_step(struct budget *budget, u64 steps)
{
	budget->steps += steps;
	if (budget->steps > 1U << 16)
		budget_charge_time(budget);
	return !budget->is_spent;
}

/* Counts one more item in memory. Returns false if the budget is spent. */
static inline bool budget_keep(struct budget *budget)
{
	if (++budget->items > MAX_DWARF_ITEMS)
		budget_exhaust(budget);
	return !budget->is_spent;
}

static inline void budget_note_corrupt(struct budget *budget, const char *what, const char *why)
{
	damage_note(&budget->damage, "its DWARF is corrupt: %s: %s", what, why);
}
