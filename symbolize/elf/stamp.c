// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/stamp.h"

#include <elf.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"

static u64 fingerprint(int fd)
{
	static const char build_id_note[] = "\3\0\0\0" ELF_NOTE_GNU;
	char page[4096];

	if (read_at(fd, page, sizeof(page), 0) ||
	    !memmem(page, sizeof(page), build_id_note, sizeof(build_id_note)))
		return 0;
	return hash_bytes(page, sizeof(page));
}

bool file_stamp_take(struct file_stamp *stamp, int fd)
{
	struct stat st;

	if (fstat(fd, &st))
		return false;
	*stamp = (struct file_stamp){ .size = st.st_size, .modified = timespec_ns(st.st_mtim) };
	return true;
}

void file_stamp_add_fingerprint(struct file_stamp *stamp, int fd)
{
	stamp->fingerprint = fingerprint(fd);
}

bool file_stamp_changed(const struct file_stamp *stamp, int fd)
{
	struct file_stamp now;

	if (!file_stamp_take(&now, fd) || now.size != stamp->size)
		return true;
	return now.modified != stamp->modified &&
	       (!stamp->fingerprint || fingerprint(fd) != stamp->fingerprint);
}
