// SPDX-License-Identifier: BSD-2-Clause
#include "process/jit/dumped.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"

#define MAX_UPDATE_TIME (200 * NSEC_PER_MSEC) /* the rest of the file waits for the next sample */
#define MAX_OVERRUNS 5
#define RECORDS_PER_PRUNING 1024
#define COMPARED_SIZE 256 /* bytes of code */

/* Without a usable time, the function was loaded between the last reading and this one. */
static void add_load(struct jit_dump *dump, const struct jitdump_load *load, u64 now)
{
	bool has_time = load->time && load->time <= now;

	jit_index_displace(&dump->index, load->object.code, has_time ? load->time : now);
	jit_index_add(&dump->index,
		      (struct jit_entry){ .object = load->object,
					  .since = has_time ? load->time : dump->read_time,
					  .until = STILL_THERE,
					  .source.start = load->code_offset });
}

/* Returns whether the file has been read to its end. */
static bool update(struct jit_dump *dump, int fd, u64 time)
{
	u64 start = now_ns(), now;
	struct jitdump_load load;
	struct stat st;

	if (start < dump->next_time || fstat(fd, &st))
		return false;
	for (now = now_ns(); now < start + MAX_UPDATE_TIME && !dump->index.is_full;
	     now = now_ns()) {
		enum jitdump_result result = jitdump_next(&dump->reader, fd, st.st_size, &load);

		if (result == JITDUMP_END) {
			if (dump->reader.is_corrupt)
				log_warning_once(
					"a jitdump file is corrupt or too long, and is not used");
			dump->read_time = start;
			return !dump->reader.is_corrupt;
		}
		if (result != JITDUMP_LOADED)
			continue;
		add_load(dump, &load, now);
		if (dump->index.entries.count % RECORDS_PER_PRUNING == 0)
			jit_index_prune(&dump->index, time - min(time, (u64)NSEC_PER_SEC));
	}
	/* Beyond a first allowance, a backlog may take a tenth of the time. */
	if (++dump->nr_overruns >= MAX_OVERRUNS)
		dump->next_time = now + 10 * MAX_UPDATE_TIME;
	return false;
}

/* Compilers patch calls and constants, so a few bytes may differ. */
static bool is_replaced(const struct jit_entry *entry, struct memory memory, int fd)
{
	struct range code = entry->object.code;
	size_t size = min(code.end - code.start, (u64)COMPARED_SIZE), nr_changed = 0;
	u8 dumped[COMPARED_SIZE], live[COMPARED_SIZE];

	if (!entry->source.start || read_at(fd, dumped, size, entry->source.start) ||
	    !memory_read(memory, live, size, code.start))
		return false;
	for (size_t i = 0; i < size; i++)
		nr_changed += dumped[i] != live[i];
	return nr_changed > size / 2;
}

const struct jit_object *jit_dump_find(struct jit_dump *dump, struct memory memory, int fd,
				       u64 address)
{
	struct jit_entry *entry;

	if ((dump->read_time < memory.since && !update(dump, fd, memory.since)) ||
	    dump->reader.is_corrupt)
		return NULL;
	entry = jit_index_find(&dump->index, address, memory.since);
	if (!entry || entry->until != STILL_THERE || entry->last_seen >= memory.since)
		return entry ? &entry->object : NULL;
	if (is_replaced(entry, memory, fd))
		return NULL;
	entry->last_seen = dump->read_time;
	return &entry->object;
}
