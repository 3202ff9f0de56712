// SPDX-License-Identifier: BSD-2-Clause
#include "report/json.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/vec.h"

void json_put_string(FILE *out, const char *text)
{
	char *printable __free = xstrdup(text);

	make_printable(printable);
	putc('"', out);
	for (const char *c = printable; *c; c++) {
		if (*c == '"' || *c == '\\')
			fprintf(out, "\\%c", *c);
		else if (strchr("<>&", *c))
			fprintf(out, "\\u%04x", *c);
		else
			putc(*c, out);
	}
	putc('"', out);
}
