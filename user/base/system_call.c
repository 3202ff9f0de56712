// SPDX-License-Identifier: BSD-2-Clause
#include "base/system_call.h"

#include <asm/unistd.h>

#include "base/alloc.h"

static const struct {
	int number;
	const char *name;
} calls[] = {
#define CALL(name) { __NR_##name, #name },
#include "system_calls.h" /* made by the build */
};

char *system_call_name(int number)
{
	if (number < 0)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (calls[i].number == number)
			return xstrdup(calls[i].name);
	return xasprintf("%d", number);
}
