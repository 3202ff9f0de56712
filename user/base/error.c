// SPDX-License-Identifier: BSD-2-Clause
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *errno_remedy(int errnum)
{
	return errnum == EMFILE ? "; raise the limit with ulimit -n" : "";
}

void error_format(struct error *error, int errnum, const char *format, ...)
{
	struct error result; /* an argument may be the message that is being replaced */
	va_list args;
	size_t used;

	va_start(args, format);
	vsnprintf(result.message, sizeof(result.message), format, args);
	va_end(args);

	used = strlen(result.message);
	if (errnum)
		snprintf(result.message + used, sizeof(result.message) - used, ": %s%s",
			 strerror(errnum), errno_remedy(errnum));
	*error = result;
}
