// SPDX-License-Identifier: BSD-2-Clause
/*
 * What JIT compilers publish. The first byte picks an ELF image of the GDB JIT interface, an
 * .eh_frame, a jitdump file, or memory that starts with the head of a list.
 */
#include <fcntl.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/io.h"
#include "fuzz.h"
#include "process/jit/dumped.h"
#include "process/jit/listed.h"

/* Fixed, so that the seeds can hold pointers. */
#define MEMORY_START 0x10000000ULL
#define MEMORY_SIZE 8192
#define CODE_START 0x20000000ULL
#define NR_HEAD_WORDS 4

static void exercise_object(const struct jit_object *object)
{
	for (u64 i = 0; object && i <= 16; i++) {
		u64 address = object->code.start + (object->code.end - object->code.start) * i / 16;
		const char *name = jit_object_name(object, address);

		use_string(name);
		check(i < 16 || (!name && !jit_object_rule(object, address)));
	}
	if (object && object->table.words)
		exercise_unwind_table(&object->table);
}

static bool read_zeros(void *context, void *buffer, size_t size, u64 address)
{
	return memset(buffer, 0, size);
}

static void read_object(u8 kind, struct cursor input)
{
	struct jit_object object = {};

	if (kind == 'o' ? jit_object_read_elf(&object, input, read_zeros, NULL) :
			  jit_object_read_eh_frame(&object, input, MEMORY_START))
		exercise_object(&object);
	jit_object_deinit(&object);
}

static void read_dump(struct cursor input)
{
	int fd __close = open(file_holding(input.data, input.end), O_RDONLY | O_CLOEXEC);
	struct jit_dump dump = {};

	for (u64 offset = 0; offset < 256; offset += 64)
		exercise_object(jit_dump_find(&dump, memory_of(getpid(), now_ns()), fd,
					      CODE_START + offset));
	vec_for_each(entry, &dump.index.entries)
		exercise_object(&(*entry)->object);
	jit_index_deinit(&dump.index);
}

static void read_list(enum jit_list_kind kind, struct cursor input)
{
	struct range head = { MEMORY_START, MEMORY_START + NR_HEAD_WORDS * sizeof(u64) };
	void *memory = mmap((void *)MEMORY_START, MEMORY_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	struct jit_list list = { .kind = kind };

	check(memory == (void *)MEMORY_START);
	memcpy(memory, input.data, min(input.end, (size_t)MEMORY_SIZE));
	exercise_object(jit_list_find(&list, memory_of(getpid(), now_ns()),
				      &(range_list){ &head, 1, 1 }, CODE_START));
	jit_index_deinit(&list.index);
	munmap(memory, MEMORY_SIZE);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct cursor input;

	if (size < 2)
		return 0;
	input = cursor_over(data + 1, size - 1);
	if (*data == 'd')
		read_dump(input);
	else if (*data == 'g' || *data == 'l')
		read_list(*data == 'g' ? JIT_LIST_GDB : JIT_LIST_LIBGCC, input);
	else
		read_object(*data, input);
	return 0;
}
