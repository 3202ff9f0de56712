// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/mmap_filter.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/log.h"
#include "bpf/abi/mmap_filter.h"
#include "process/eviction.h"

/* A quiet file must still be open, or its inode number could be another file's. */
#define QUIET_TIME (UNUSED_FILE_LIFETIME / 2)

/* With the sysctl kernel.ftrace_enabled off, the program attaches but never runs. */
static bool hears_of_a_mapping(int doorbell_fd)
{
	void *page = mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return false;
	munmap(page, 1);
	errno = EOPNOTSUPP;
	return poll(&(struct pollfd){ .fd = doorbell_fd, .events = POLLIN }, 1, 0) > 0;
}

void mmap_filter_init(struct mmap_filter *filter, struct program *program)
{
	void *state = MAP_FAILED;
	int state_fd;

	if (program_attach_mmap_filter(program, &state_fd, &filter->doorbell_fd) &&
	    hears_of_a_mapping(filter->doorbell_fd))
		filter->doorbell = ring_buffer__new(filter->doorbell_fd, NULL, NULL, NULL);
	if (filter->doorbell)
		state = mmap(NULL, sizeof(*filter->state), PROT_READ | PROT_WRITE, MAP_SHARED,
			     state_fd, 0);
	if (state == MAP_FAILED) {
		log_debug("cannot filter mappings in the kernel: %s; each is a wakeup",
			  strerror(errno));
		return;
	}
	filter->state = state;
	mmap_filter_rearm(filter);
}

void mmap_filter_deinit(struct mmap_filter *filter)
{
	ring_buffer__free(filter->doorbell);
	if (filter->state)
		munmap(filter->state, sizeof(*filter->state));
}

void mmap_filter_rearm(struct mmap_filter *filter)
{
	if (filter->state)
		ring_buffer__consume(filter->doorbell);
}

void mmap_filter_note(struct mmap_filter *filter, const struct mapping *mapping)
{
	const struct mapped_file *file = mapping->file;
	u64 key;

	if (!filter->state || mapping_is_urgent(mapping) || file->in_memory)
		return;
	key = quiet_file_key(major(file->device) << 20 | minor(file->device), file->inode);
	*quiet_file_slot(filter->state, key) =
		(struct quiet_file){ key, mapping->since + QUIET_TIME };
}

bool mmap_filter_has_seen(const struct mmap_filter *filter, u32 pid, u64 time)
{
	return filter->state &&
	       __atomic_load_n(&filter->state->mapping_times[pid % NR_MAPPER_SLOTS],
			       __ATOMIC_SEQ_CST) > time;
}
