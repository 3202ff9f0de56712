// SPDX-License-Identifier: BSD-2-Clause
#include "record/live_code.h"

#include "base/clock.h"
#include "process/memory.h"
#include "symbolize/binary.h"

#define CODE_PAGE_SIZE 4096

/* Past any limit, the cache is emptied. */
#define MAX_PAGES 1024
#define MAX_BLOCKS (1U << 15)
#define MAX_STATES (1U << 17)

/* The instructions that may be decoded for one sample, however many of its frames are in doubt. */
#define MAX_DECODED_PER_SAMPLE (1U << 16)

struct code_page {
	u64 address;
	u64 read_time;
	bool is_readable;
	bool is_unsettled; /* it has been overwritten, or can no longer be read */
	u8 bytes[CODE_PAGE_SIZE];
};

struct live_code {
	const struct process *process;
	u64 time;
	struct u64map pages; /* by address */
	struct code_page *last_page;
	struct inference inferences[NR_INFERENCE_MODES];
	u8 seam[INSN_MAX_READ]; /* the end of one page, and the start of the next */
};

static void forget(void *state)
{
	struct live_code *code = state;

	u64map_for_each(slot, &code->pages)
		free(slot->pointer);
	u64map_deinit(&code->pages);
	code->last_page = NULL;
	for (int i = 0; i < NR_INFERENCE_MODES; i++)
		inference_reset(&code->inferences[i]);
}

static const struct attachment_type live_code_type = { sizeof(struct live_code),
						       .invalidate = forget, .deinit = forget };

static void read_from_file(const struct mapping *mapping, struct code_page *page)
{
	const struct binary *binary = mapping->file->binary;

	page->read_time = ~0ULL;
	page->is_readable =
		binary && binary_read(binary, mapping_file_offset(mapping, page->address),
				      page->bytes, CODE_PAGE_SIZE);
}

/* A page that can no longer be read keeps its last contents. */
static void read_from_memory(struct live_code *code, struct code_page *page)
{
	u8 bytes[CODE_PAGE_SIZE];
	struct code_change change = { page->address, sizeof(bytes), page->bytes, bytes };

	page->read_time = memory_read(memory_of(code->process->pid, code->time), bytes,
				      sizeof(bytes), page->address);
	if (!page->read_time) {
		page->read_time = now_ns();
		page->is_unsettled = true;
		return;
	}
	if (memcmp(page->bytes, bytes, sizeof(bytes)))
		for (size_t i = 0; i < sizeof(bytes); i++)
			page->is_unsettled |= page->bytes[i] && page->bytes[i] != bytes[i];
	for (int i = 0; i < NR_INFERENCE_MODES && page->is_readable; i++)
		inference_update(&code->inferences[i], &change);
	memcpy(page->bytes, bytes, sizeof(bytes));
	page->is_readable = true;
}

/* Returns NULL if the page at @start cannot be read. */
static const struct code_page *page_at(struct live_code *code, u64 start)
{
	struct code_page *page = code->last_page;

	if (!page || page->address != start)
		page = u64map_get_pointer(&code->pages, start);
	if (!page || page->read_time < code->time) {
		const struct mapping *mapping = mapping_at(&code->process->mappings, start);

		if (!mapping)
			return NULL;
		if (!page)
			page = u64map_insert(&code->pages, start)->pointer =
				xcalloc(1, sizeof(*page));
		page->address = start;
		if (mapping_is_generated(mapping))
			read_from_memory(code, page);
		else
			read_from_file(mapping, page);
	}
	code->last_page = page;
	return page->is_readable ? page : NULL;
}

static enum code_kind read_code(void *context, u64 address, const u8 **bytes)
{
	struct live_code *code = context;
	size_t offset = address % CODE_PAGE_SIZE, left = CODE_PAGE_SIZE - offset;
	const struct code_page *page = page_at(code, address - offset);

	if (!page)
		return CODE_FOREIGN;
	*bytes = page->bytes + offset;
	if (left >= INSN_MAX_READ)
		return CODE_READ;

	memset(code->seam, 0, sizeof(code->seam));
	*bytes = memcpy(code->seam, *bytes, left);
	page = page_at(code, address + left);
	if (page)
		memcpy(code->seam + left, page->bytes, sizeof(code->seam) - left);
	return CODE_READ;
}

struct inference *live_code_at(struct process *process, u64 time, enum inference_mode mode)
{
	struct live_code *code = attachment_get(&process->attachments, &live_code_type);
	struct inference *inference = &code->inferences[mode];

	code->process = process;
	for (int i = 0; i < NR_INFERENCE_MODES && code->time != time; i++)
		code->inferences[i].max_decoded =
			code->inferences[i].nr_decoded + MAX_DECODED_PER_SAMPLE;
	code->time = time;
	inference->read = read_code;
	inference->context = code;
	inference->mode = mode;
	if (code->pages.count > MAX_PAGES || inference->blocks.count > MAX_BLOCKS ||
	    inference->states.count > MAX_STATES)
		forget(code);
	return inference;
}

bool live_code_is_unsettled(struct process *process, u64 time, u64 address)
{
	struct live_code *code = live_code_at(process, time, INFER_STRICT)->context;
	const struct code_page *page = page_at(code, round_down(address, CODE_PAGE_SIZE));

	return !page || page->is_unsettled;
}
