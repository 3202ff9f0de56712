// SPDX-License-Identifier: BSD-2-Clause
#include "source/kernel_code.h"

#include <stdio.h>

/* An older function that is still loaded is named by the kernel itself. */
#define MAX_FUNCTIONS 1024

void kernel_code_init(struct kernel_code *code)
{
	*code = (struct kernel_code){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void kernel_code_deinit(struct kernel_code *code)
{
	vec_for_each(function, &code->functions)
		free(function->name);
	vec_deinit(&code->functions);
}

void kernel_code_add(struct kernel_code *code, u64 time, u64 start, u64 size, const char *name)
{
	pthread_mutex_lock(&code->lock);
	if (code->functions.count == MAX_FUNCTIONS) {
		free(code->functions.items->name);
		vec_splice(&code->functions, 0, 1, 0);
	}
	vec_push(&code->functions,
		 (struct kernel_function){ time, start, size, xstrndup(name, MAX_SYMBOL_SIZE) });
	pthread_mutex_unlock(&code->lock);
}

bool kernel_code_name(struct kernel_code *code, u64 address, u64 time, char name[MAX_SYMBOL_SIZE])
{
	const struct kernel_function *found = NULL;

	pthread_mutex_lock(&code->lock);
	vec_for_each(function, &code->functions)
		if (address - function->start < function->size && function->time <= time &&
		    (!found || found->time < function->time))
			found = function;
	if (found)
		snprintf(name, MAX_SYMBOL_SIZE, "%s", found->name);
	pthread_mutex_unlock(&code->lock);
	return found;
}
