// SPDX-License-Identifier: BSD-2-Clause
/* What the selftests cannot arrange: libgcc's tree, broken lists, and a jitdump that lags. */
#include <fcntl.h>

#include "base/clock.h"
#include "base/io.h"
#include "frame.h"
#include "process/find_file.h"
#include "process/jit/dumped.h"
#include "process/jit/lists.h"
#include "unit.h"

static struct memory own_memory(void)
{
	return memory_of(getpid(), now_ns());
}

static struct range range_of(const void *start, size_t size)
{
	return (struct range){ (uintptr_t)start, (uintptr_t)start + size };
}

static u32 sections[3][5];

static void expect_sections(const void *root, size_t count)
{
	const void *variables[] = { NULL, (void *)8, sections, root };
	range_list found = {};

	assert_true(
		list_libgcc_sections(own_memory(), range_of(variables, sizeof(variables)), &found));
	assert_int_equal(found.count, count);
	for (size_t i = 0; i < found.count; i++) {
		assert_int_equal(found.items[i].start, (uintptr_t)sections[i]);
		assert_int_equal(found.items[i].end, (uintptr_t)&sections[i][4]);
	}
	vec_deinit(&found);
}

static void libgcc_has_a_list_or_a_tree(void **state)
{
	const void *sorted = sections[1];
	const void *third[6] = { [3] = sections[2] };
	const void *second[6] = { [3] = &sorted, (void *)1 };
	const void *first[6] = { (void *)~0UL, [3] = sections[0], [5] = second };
	/* The second word of a node has its count, and above that whether it is a leaf. */
	const void *left[32] = { [1] = (void *)0x100000002, [4] = first, [7] = second };
	const void *right[32] = { [1] = (void *)0x100000001, [4] = third };
	const void *root[32] = { [1] = (void *)2, [3] = left, [5] = right };

	/* A CIE of version 1 with no augmentation, and the end. Only touched pages are searched. */
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		memcpy(sections[i], (u32[]){ 12, 0, 1, 0, 0 }, sizeof(sections[i]));
	expect_sections(first, 2);
	expect_sections(root, 3);
}

static void a_gdb_list_must_be_whole(void **state)
{
	u64 first[4] = { 0, 0, 0x1000, 16 }, second[4] = { 0, (uintptr_t)first, 0x2000, 32 };
	u64 descriptor[3] = { 1, 0, (uintptr_t)first };
	range_list found = {};

	first[0] = (uintptr_t)second;
	assert_true(list_gdb_images(own_memory(), (uintptr_t)descriptor, &found));
	assert_int_equal(found.count, 2);
	assert_int_equal(found.items[1].end, 0x2020);
	second[0] = (uintptr_t)first;
	assert_false(list_gdb_images(own_memory(), (uintptr_t)descriptor, &found));
	second[0] = 8;
	assert_false(list_gdb_images(own_memory(), (uintptr_t)descriptor, &found));
	vec_deinit(&found);
}

static u8 code[16];

static void put_load(struct bytes *file, const char *name, u64 time)
{
	put_integer(file, 0, 4);
	put_integer(file, 56 + strlen(name) + 1 + sizeof(code), 4);
	put_integer(file, time, 8);
	put_integer(file, 0, 8);
	put_integer(file, (uintptr_t)code, 8);
	put_integer(file, (uintptr_t)code, 8);
	put_integer(file, sizeof(code), 8);
	put_integer(file, 0, 8);
	vec_append(file, name, strlen(name) + 1);
	vec_append(file, code, sizeof(code));
}

static const char *name_at(struct jit_dump *dump, int fd, u64 time)
{
	const struct jit_object *object =
		jit_dump_find(dump, memory_of(getpid(), time), fd, (uintptr_t)code);

	return object ? jit_object_name(object, (uintptr_t)code) : "none";
}

static void a_jitdump_names_only_the_code_of_its_time(void **state)
{
	const u32 header[10] = { 0x4a695444, 1, sizeof(header), ARCH_ELF_MACHINE };
	int fd __close = open(scratch_path("jit.dump"), O_RDWR | O_CREAT, 0600);
	u64 start = now_ns(), change;
	struct jit_dump dump = {};
	struct bytes file = {};

	vec_append(&file, (const u8 *)header, sizeof(header));
	put_load(&file, "old", start);
	assert_int_equal(pwrite(fd, file.items, file.count, 0), file.count);
	assert_string_equal(name_at(&dump, fd, start - 1), "none");
	assert_string_equal(name_at(&dump, fd, now_ns()), "old");

	/* The code is replaced, and at first only a part of its record is written. */
	memset(code, 0xc3, sizeof(code));
	change = now_ns();
	put_load(&file, "new", change);
	assert_int_equal(pwrite(fd, file.items, file.count - 1, 0), file.count - 1);
	assert_string_equal(name_at(&dump, fd, now_ns()), "none");
	assert_int_equal(pwrite(fd, file.items, file.count, 0), file.count);
	assert_string_equal(name_at(&dump, fd, now_ns()), "new");
	assert_string_equal(name_at(&dump, fd, change - 1), "old");

	jit_index_deinit(&dump.index);
	vec_deinit(&file);
}

static bool opens_after_a_write(const char *name)
{
	struct mapping_report report = { .tid = getpid(),
					 .time = now_ns() - NSEC_PER_SEC,
					 .path = scratch_path(name) };
	int written __close = open(report.path, O_WRONLY | O_CREAT, 0600), opened __close = -1;
	struct stat st;

	assert_return_code(fstat(written, &st), errno);
	report.device = st.st_dev;
	report.inode = st.st_ino;
	opened = open_mapped_file(&report, &st);
	return opened >= 0;
}

static void only_a_jitdump_may_be_written_once_it_is_mapped(void **state)
{
	assert_true(opens_after_a_write("jit-7.dump"));
	assert_false(opens_after_a_write("libjit.so"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(libgcc_has_a_list_or_a_tree),
		cmocka_unit_test(a_gdb_list_must_be_whole),
		cmocka_unit_test(a_jitdump_names_only_the_code_of_its_time),
		cmocka_unit_test(only_a_jitdump_may_be_written_once_it_is_mapped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
