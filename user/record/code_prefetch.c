// SPDX-License-Identifier: BSD-2-Clause
#include "record/code_prefetch.h"

#include "base/clock.h"
#include "bpf/abi/sample.h"
#include "process/memory.h"

struct request {
	struct memory memory;
	VEC(u64) addresses;
};

static void send_request(struct request *request)
{
	memory_prefetch(request->memory, request->addresses.items, request->addresses.count);
	request->addresses.count = 0;
}

/* The mappings are those of the batch's start. Code that is mapped later is read on demand. */
static void add_sample(struct request *request, const struct process_table *processes,
		       const struct sample *sample)
{
	const struct native_frame *frames = sample_frames(sample);
	const struct process *process = NULL;

	for (size_t i = 0; i < sample->nr_native; i++) {
		const struct mapping *mapping;

		if (frames[i].step <= STEP_BRIDGED)
			continue;
		process = process ?: u64map_get_pointer(&processes->by_pid, sample->pid);
		mapping = process ? mapping_at(&process->mappings, frames[i].pc) : NULL;
		if (!mapping || !mapping_is_generated(mapping))
			continue;
		if (request->memory.pid != sample->pid)
			send_request(request);
		request->memory.pid = sample->pid;
		vec_push(&request->addresses, frames[i].pc);
	}
}

void prefetch_generated_code(const struct process_table *processes, const struct batch *batch)
{
	struct request request = { .memory.since = now_ns() };

	batch_for_each_record(record, batch) {
		const struct sample *sample = (const void *)record;

		if (sample->header.type == RECORD_SAMPLE)
			add_sample(&request, processes, sample);
	}
	send_request(&request);
	vec_deinit(&request.addresses);
}
