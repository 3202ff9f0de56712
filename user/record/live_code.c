// SPDX-License-Identifier: BSD-2-Clause
#include "record/live_code.h"

#include "base/clock.h"
#include "process/memory.h"
#include "symbolize/binary.h"

#define CODE_PAGE_SIZE 4096

/* Past either limit, the cache is emptied. */
#define MAX_PAGES 1024
#define MAX_RESULTS (1U << 17)

/* The instructions that may be decoded for one sample, however many of its frames are in doubt. */
#define MAX_DECODED_PER_SAMPLE (1U << 16)

struct code_page {
	u64 address;
	u64 read_time;
	bool is_readable;
	u8 bytes[CODE_PAGE_SIZE + INSN_MAX_READ]; /* with the start of the next page */
};

struct live_code {
	const struct process *process;
	u64 time;
	u64 copy_time;	     /* no earlier than @time; a copy of memory from then on will do */
	struct u64map pages; /* by address */
	struct code_page *last_page;
	struct inference inference;
	bool has_changed; /* since the inference was reset */
};

static void forget(void *state)
{
	struct live_code *code = state;

	u64map_for_each(slot, &code->pages)
		free(slot->pointer);
	u64map_deinit(&code->pages);
	code->last_page = NULL;
	inference_reset(&code->inference);
}

static const struct attachment_type live_code_type = { sizeof(struct live_code),
						       .invalidate = forget, .deinit = forget };

static bool read_from_file(const struct mapping *mapping, u64 address, u8 *bytes)
{
	const struct binary *binary = mapping->file->binary;
	u64 offset = mapping_file_offset(mapping, address);

	return binary && (binary_read(binary, offset, bytes, CODE_PAGE_SIZE + INSN_MAX_READ) ||
			  binary_read(binary, offset, bytes, CODE_PAGE_SIZE));
}

static bool read_from_memory(struct memory memory, u64 address, u8 *bytes)
{
	return memory_read(memory, bytes, CODE_PAGE_SIZE + INSN_MAX_READ, address) ||
	       memory_read(memory, bytes, CODE_PAGE_SIZE, address);
}

static void read_page(struct live_code *code, const struct mapping *mapping, u64 address,
		      struct code_page *page)
{
	u8 bytes[sizeof(page->bytes)] = {};
	bool is_new = !page->read_time;

	page->read_time = mapping->file ? ~0ULL : code->copy_time;
	if (mapping->file ? !read_from_file(mapping, address, bytes) :
			    !read_from_memory(memory_of(code->process->pid, code->copy_time),
					      address, bytes))
		return;
	code->has_changed |= !is_new && memcmp(page->bytes, bytes, sizeof(bytes));
	memcpy(page->bytes, bytes, sizeof(bytes));
	page->is_readable = true;
}

static enum code_kind read_code(void *context, u64 address, const u8 **bytes)
{
	struct live_code *code = context;
	u64 start = round_down(address, CODE_PAGE_SIZE);
	struct code_page *page = code->last_page;

	if (!page || page->address != start)
		page = u64map_get_pointer(&code->pages, start);
	if (!page || page->read_time < code->time) {
		const struct mapping *mapping = mapping_at(&code->process->mappings, address);

		if (!mapping)
			return CODE_FOREIGN;
		if (!page)
			page = u64map_insert(&code->pages, start)->pointer =
				xcalloc(1, sizeof(*page));
		page->address = start;
		read_page(code, mapping, start, page);
	}
	code->last_page = page;
	*bytes = page->bytes + (address - start);
	return page->is_readable ? CODE_READ : CODE_FOREIGN;
}

struct inference *live_code_at(struct process *process, u64 address, u64 time)
{
	struct live_code *code = attachment_get(&process->attachments, &live_code_type);
	const u8 *bytes;

	code->process = process;
	if (code->time != time)
		code->inference.max_decoded = code->inference.nr_decoded + MAX_DECODED_PER_SAMPLE;
	code->time = time;
	if (code->copy_time < time)
		code->copy_time = now_ns();
	code->inference.read = read_code;
	code->inference.context = code;
	if (code->pages.count > MAX_PAGES || code->inference.results.count > MAX_RESULTS)
		forget(code);
	read_code(code, address, &bytes);
	if (code->has_changed)
		inference_reset(&code->inference);
	code->has_changed = false;
	return &code->inference;
}
