// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/budget.h"

#include "base/clock.h"

#define MAX_CPU_TIME (30 * NSEC_PER_SEC)

void budget_start_clock(struct budget *budget)
{
	budget->clock = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

void budget_charge_time(struct budget *budget)
{
	u64 before = budget->clock;

	budget_start_clock(budget);
	budget->cpu_time += budget->clock - before;
	budget->steps = 0;
	if (budget->cpu_time >= MAX_CPU_TIME)
		budget_exhaust(budget);
}

void budget_exhaust(struct budget *budget)
{
	budget->is_spent = true;
	damage_note(&budget->damage,
		    "its DWARF exceeds a limit on size or time, and the rest is skipped");
}
