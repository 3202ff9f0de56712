// SPDX-License-Identifier: BSD-2-Clause
#include "fuzz.h"

#include <sys/mman.h>

#include "base/io.h"

void use_string(const char *string)
{
	if (string)
		fputs(string, nowhere());
}

char *rest_as_text(struct cursor input)
{
	size_t size = input.error ? 0 : cursor_left(&input);
	char *text = xcalloc(size + 1, 1);

	if (size)
		memcpy(text, cursor_bytes(&input, size), size);
	return text;
}

const char *file_holding(const void *data, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", MFD_CLOEXEC);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	check(pwrite(fd, data, size, 0) == (ssize_t)size && !ftruncate(fd, (off_t)size));
	return path;
}

FILE *nowhere(void)
{
	static FILE *stream;

	if (!stream)
		stream = fopen("/dev/null", "we");
	check(stream);
	return stream;
}
