// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/jit/jitdump.h"

#include "base/io.h"
#include "frame.h"

#define JITDUMP_MAGIC 0x4a695444
#define FLAG_ARCH_TIMESTAMP 1
#define FILE_HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define MAX_RECORDS (1U << 22)
#define MAX_RECORD_START 4096 /* holds the fields and the name; a longer name is dropped */

enum record_id {
	JIT_CODE_LOAD = 0,
	JIT_CODE_MOVE = 1,
	JIT_CODE_UNWINDING_INFO = 4,
};

static bool read_header(struct jitdump *dump, int fd)
{
	u8 bytes[FILE_HEADER_SIZE] = {};
	struct cursor header = cursor_over(bytes, sizeof(bytes));
	u32 magic, size, machine;

	if (read_at(fd, bytes, sizeof(bytes), 0))
		return false;
	magic = cursor_u32(&header);
	cursor_u32(&header); /* the version */
	size = cursor_u32(&header);
	machine = cursor_u32(&header);
	cursor_bytes(&header, 2 * sizeof(u32) + sizeof(u64)); /* padding, the PID and a time */
	dump->has_own_clock = cursor_u64(&header) & FLAG_ARCH_TIMESTAMP;
	dump->is_corrupt =
		magic != JITDUMP_MAGIC || machine != ARCH_ELF_MACHINE || size < FILE_HEADER_SIZE;
	dump->offset = size;
	return !dump->is_corrupt;
}

/* The data is an .eh_frame and then its search table, which is not needed. */
static void note_unwinding(struct jitdump *dump, struct cursor *body, struct range record)
{
	u64 size = cursor_u64(body), table_size = cursor_u64(body), start;

	cursor_u64(body); /* how much of the data the process has mapped */
	start = record.start + body->position;
	dump->eh_frame = (struct range){};
	if (!body->error && table_size <= size && size <= MAX_JIT_IMAGE_SIZE &&
	    range_holds(record, start, size))
		dump->eh_frame = (struct range){ start, start + size - table_size };
}

/* The pointers in the .eh_frame assume that it follows the code, at a multiple of 8 bytes. */
static bool read_load(struct jitdump *dump, int fd, struct cursor *body, struct range record,
		      struct jitdump_load *load)
{
	size_t eh_frame_size = dump->eh_frame.end - dump->eh_frame.start;
	void *eh_frame __free = xmalloc(eh_frame_size + 1);
	const char *name;
	u64 start, size;

	if (read_at(fd, eh_frame, eh_frame_size, dump->eh_frame.start))
		eh_frame_size = 0;
	dump->eh_frame = (struct range){};

	cursor_bytes(body, 2 * sizeof(u32) + sizeof(u64)); /* the PID, the TID and "vma" */
	start = cursor_u64(body);
	size = cursor_u64(body);
	cursor_u64(body); /* the function's number */
	if (body->error)
		return false;
	name = cursor_string(body);
	if (!body->error && range_holds(record, record.start + body->position, size))
		load->code_offset = record.start + body->position;
	return jit_object_set_function(&load->object, (struct range){ start, start + size }, name,
				       cursor_over(eh_frame, eh_frame_size),
				       start + round_up(size, 8));
}

/* Moved code is left without a name, but it does replace whatever was at its new address. */
static bool read_move(struct cursor *body, struct jitdump_load *load)
{
	u64 start, size;

	cursor_bytes(body, 2 * sizeof(u32) + 2 * sizeof(u64)); /* up to the old address */
	start = cursor_u64(body);
	size = cursor_u64(body);
	return jit_object_set_function(&load->object, (struct range){ start, start + size }, "",
				       cursor_over(NULL, 0), 0);
}

enum jitdump_result jitdump_next(struct jitdump *dump, int fd, u64 file_size,
				 struct jitdump_load *load)
{
	u8 bytes[MAX_RECORD_START];
	struct cursor body;
	struct range record;
	u32 id, size;
	u64 time;

	if (dump->is_corrupt || (!dump->offset && !read_header(dump, fd)) ||
	    dump->offset + RECORD_HEADER_SIZE > file_size)
		return JITDUMP_END;
	body = cursor_over(bytes, min(file_size - dump->offset, (u64)sizeof(bytes)));
	if (read_at(fd, bytes, body.end, dump->offset))
		return JITDUMP_END;
	id = cursor_u32(&body);
	size = cursor_u32(&body);
	time = cursor_u64(&body);
	record = (struct range){ dump->offset, dump->offset + size };
	dump->is_corrupt = size < RECORD_HEADER_SIZE || dump->nr_records == MAX_RECORDS;
	if (dump->is_corrupt || record.end > file_size)
		return JITDUMP_END;
	dump->offset = record.end;
	dump->nr_records++;
	body.end = min(body.end, (size_t)size);

	*load = (struct jitdump_load){ .time = dump->has_own_clock ? 0 : time };
	if (id == JIT_CODE_UNWINDING_INFO)
		note_unwinding(dump, &body, record);
	if ((id == JIT_CODE_LOAD && read_load(dump, fd, &body, record, load)) ||
	    (id == JIT_CODE_MOVE && read_move(&body, load)))
		return JITDUMP_LOADED;
	return JITDUMP_SKIPPED;
}
