// SPDX-License-Identifier: BSD-2-Clause
#include "source/sideband.h"

#include <limits.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "process/find_file.h"
#include "source/rss_poller.h"

/* After an urgent mapping, more are likely: a build, say, starts the same programs again. */
#define URGENCY_TIME (60 * NSEC_PER_SEC)

/* The layouts are in linux/perf_event.h. Every record ends with its time. */
struct mmap_record {
	struct perf_event_header header;
	u32 pid, tid;
	u64 address, size, offset;
	u32 major, minor;
	u64 inode, generation;
	u32 protection, flags;
	char path[PATH_MAX + sizeof(u64)];
};

union record {
	struct perf_event_header header;
	struct mmap_record mmap;
	struct {
		struct perf_event_header header;
		u32 pid, tid;
	} comm;
	struct {
		struct perf_event_header header;
		u32 pid, parent_pid, tid, parent_tid;
	} task;
	struct {
		struct perf_event_header header;
		u64 address;
		u32 size;
		u16 type, flags;
		char name[MAX_SYMBOL_SIZE];
	} ksymbol;
	u64 words[sizeof(struct mmap_record) / sizeof(u64)];
};

static void read_mmap(struct source *source, const struct mmap_record *record,
		      struct process_event *event)
{
	struct mapping_report report = {
		.tid = record->tid,
		.time = event->time,
		.start = record->address,
		.end = record->address + record->size,
		.offset = record->offset,
		.device = makedev(record->major, record->minor),
		.inode = record->inode,
		.generation = record->generation,
		.path = record->path,
	};

	event->mapping = mapping_from_report(source->sideband.files, &report);
	source_notify(source, note_mapping, record->pid, &event->mapping);
	if (mapping_is_urgent(&event->mapping))
		source->sideband.urgent_until = event->time + URGENCY_TIME;
}

/* Returns whether the record is an event of the target. */
static bool read_record(struct source *source, const union record *record,
			struct process_event *event)
{
	struct sideband *sideband = &source->sideband;

	event->pid = record->task.pid;
	switch (record->header.type) {
	case PERF_RECORD_MMAP2:
		if (!source_is_target(source, event->pid))
			return false;
		event->type = PROCESS_MMAP;
		read_mmap(source, &record->mmap, event);
		return true;
	case PERF_RECORD_COMM:
		event->type = PROCESS_EXEC;
		return record->header.misc & PERF_RECORD_MISC_COMM_EXEC &&
		       source_is_target(source, event->pid);
	case PERF_RECORD_FORK:
		/* The kernel writes this record before the child is marked as a target. */
		event->type = PROCESS_FORK;
		event->parent = record->task.parent_pid;
		return event->pid == record->task.tid && source->options->follow_children &&
		       source_is_target(source, event->parent);
	case PERF_RECORD_EXIT:
		event->type = PROCESS_EXIT;
		return event->pid == record->task.tid && source_is_target(source, event->pid);
	case PERF_RECORD_KSYMBOL:
		if (!(record->ksymbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
			kernel_code_add(&sideband->new_code, event->time, record->ksymbol.address,
					record->ksymbol.size, record->ksymbol.name);
		return false;
	case PERF_RECORD_THROTTLE:
		sideband->throttles++;
		return false;
	default:
		return false;
	}
}

/* Like a mapped file, a perf map has to be opened while its process lives. */
static void follow_perf_map(struct sideband *sideband, struct process_event event,
			    event_list *events)
{
	u32 *known = &sideband->has_perf_map[event.pid % ARRAY_SIZE(sideband->has_perf_map)];

	if (event.type != PROCESS_MMAP)
		*known = 0;
	if (event.type != PROCESS_MMAP || !mapping_may_be_generated(&event.mapping) ||
	    *known == event.pid)
		return;
	*known = event.pid;
	event.type = PROCESS_PERF_MAP;
	event.perf_map = open_perf_map(event.pid);
	if (event.perf_map)
		vec_push(events, event);
}

/* The same goes for the root folder under which a runtime's source files are. */
static void follow_root(struct process_event event, event_list *events)
{
	if (event.type != PROCESS_MMAP || !event.mapping.file || !event.mapping.file->is_runtime)
		return;
	event.type = PROCESS_ROOT;
	event.root_fd = open_foreign_root(event.pid);
	if (event.root_fd >= 0)
		vec_push(events, event);
}

static void copy_from_ring(void *to, const struct perf_event_mmap_page *ring, u64 position,
			   size_t size)
{
	const char *data = (const char *)ring + ring->data_offset;
	size_t offset = position % ring->data_size, first = min(size, ring->data_size - offset);

	memcpy(to, data + offset, first);
	memcpy((char *)to + first, data, size - first);
}

/*
 * Copies the record at @position and returns its time. A record that does not fit is of a type that
 * we ignore.
 */
static u64 copy_record(union record *record, const struct perf_event_mmap_page *ring, u64 position)
{
	size_t size;

	copy_from_ring(&record->header, ring, position, sizeof(record->header));
	size = min(record->header.size, sizeof(*record));
	copy_from_ring(record, ring, position, size);
	return record->words[size / sizeof(u64) - 1];
}

static void read_ring(struct source *source, struct perf_event_mmap_page *ring, event_list *events)
{
	u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), tail = ring->data_tail;
	u64 tight = tail + ring->data_size - 2 * sizeof(union record), time = 0, gap_start = 0;
	struct sideband *sideband = &source->sideband;
	union record record;

	for (; tail != head; tail += record.header.size) {
		struct process_event event = { .time = copy_record(&record, ring, tail) };

		time = event.time;
		if (!gap_start && tail + record.header.size > tight)
			gap_start = time;
		if (!read_record(source, &record, &event))
			continue;
		vec_push(events, event);
		follow_perf_map(sideband, event, events);
		follow_root(event, events);
		if (event.type == PROCESS_FORK || event.type == PROCESS_EXEC)
			rss_poller_note_process(sideband->memory, event.pid);
		if (event.type == PROCESS_EXIT)
			source_notify(source, note_exit, event.pid, event.time);
	}
	__atomic_store_n(&ring->data_tail, tail, __ATOMIC_SEQ_CST);

	/*
	 * The kernel tells of lost records only with the next one that fits, which is too late for
	 * the samples in between. So a ring that got too full for a record counts as having lost
	 * one.
	 */
	if (__atomic_load_n(&ring->data_head, __ATOMIC_SEQ_CST) <= tight)
		return;
	sideband->overflows++;
	vec_push(events, (struct process_event){ .time = gap_start ?: time,
						 .type = PROCESS_GAP,
						 .gap_end = now_ns() });
}

void sideband_read(struct source *source, struct perf_events *cpus, event_list *events)
{
	vec_for_each(cpu, &cpus->all)
		if (cpu->ring)
			read_ring(source, cpu->ring, events);
	if (source->ops->note_sideband)
		source->ops->note_sideband(source);
}
