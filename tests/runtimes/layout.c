// SPDX-License-Identifier: BSD-2-Clause
/* Compares the offsets that are detected in a file with those that layout_headers.c has printed. */
#include <fcntl.h>
#include <stdio.h>

#include "base/io.h"
#include "runtime/runtime.h"

static const struct cpython_layout expected = {
#if __has_include("expected.inc")
#include "expected.inc"
#endif
};

int main(int argc, char **argv)
{
	int fd __close = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	struct runtime *runtime __free = runtime_detect(fd);
	const u8 *found, *wanted = (const u8 *)&expected;
	int status = 0;

	if (!runtime || runtime->problem) {
		puts(runtime ? runtime->problem : "no runtime");
		return 1;
	}
	puts(runtime->version);
	found = (const u8 *)&runtime->layout.cpython;
	/* Before that come addresses, which no header knows. */
	for (size_t i = offsetof(struct cpython_layout, runtime_interpreters); i < sizeof(expected);
	     i++) {
		if (found[i] != wanted[i]) {
			printf("byte %zu of the layout is %u, not %u\n", i, found[i], wanted[i]);
			status = 1;
		}
	}
	return status;
}
