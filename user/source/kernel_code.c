// SPDX-License-Identifier: BSD-2-Clause
#include "source/kernel_code.h"

#include <stdio.h>

void kernel_code_add(struct kernel_code *code, u64 time, u64 start, u64 size, const char *name)
{
	struct kernel_function *function;

	pthread_mutex_lock(&code->lock);
	function = &code->functions[code->nr_added++ % ARRAY_SIZE(code->functions)];
	*function = (struct kernel_function){ .time = time, .start = start, .size = size };
	snprintf(function->name, sizeof(function->name), "%.*s", MAX_SYMBOL_SIZE - 1, name);
	pthread_mutex_unlock(&code->lock);
}

bool kernel_code_name(struct kernel_code *code, u64 address, u64 time, char name[MAX_SYMBOL_SIZE])
{
	const struct kernel_function *found = NULL;

	pthread_mutex_lock(&code->lock);
	for (const struct kernel_function *function = code->functions;
	     function < code->functions + min(code->nr_added, ARRAY_SIZE(code->functions));
	     function++)
		if (address - function->start < function->size && function->time <= time &&
		    (!found || found->time < function->time))
			found = function;
	if (found)
		snprintf(name, MAX_SYMBOL_SIZE, "%s", found->name);
	pthread_mutex_unlock(&code->lock);
	return found;
}
