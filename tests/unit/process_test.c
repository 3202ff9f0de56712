// SPDX-License-Identifier: BSD-2-Clause
/* Mappings and processes as events change them, and the text that /proc gives. */
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "process/cgroup.h"
#include "process/process.h"
#include "unit.h"

#define NO_SUCH_PID 5000000 /* above any pid_max */

static void mappings_agree_with_a_page_table(void **state)
{
	struct mapped_file files[3] = {};
	struct mapping pages[64] = {};
	mapping_list list = {};

	for (u64 round = 1; round < 5000; round++) {
		u64 start = random_below(ARRAY_SIZE(pages)), which = random_below(4);
		struct mapping mapping = {
			.start = start,
			.end = start + 1 + random_below(min(ARRAY_SIZE(pages) - start, 12U)),
			.offset = start + random_below(2),
			.since = round,
			.file = which < ARRAY_SIZE(files) ? &files[which] : NULL,
		};

		file_get(mapping.file);
		mappings_add(&list, mapping);
		for (u64 page = mapping.start; page < mapping.end; page++)
			pages[page] = mapping;

		for (u64 page = 0; page < ARRAY_SIZE(pages); page++) {
			const struct mapping *found = mapping_at(&list, page);

			assert_int_equal(!found, !pages[page].end);
			assert_ptr_equal(found ? found->file : NULL, pages[page].file);
			if (found && found->file)
				assert_int_equal(mapping_file_offset(found, page),
						 mapping_file_offset(&pages[page], page));
		}
	}
	mappings_deinit(&list);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		assert_int_equal(files[i].references, 0);
}

static void only_files_date_a_mapping(void **state)
{
	struct mapped_file file = { .references = 2 };
	mapping_list list = {};

	assert_false(mappings_add(&list, (struct mapping){ 0, 10, 0, 100, NULL, false }));
	assert_int_equal(mapping_at(&list, 5)->since, 0);
	assert_true(mappings_add(&list, (struct mapping){ 20, 30, 0, 200, &file, false }));
	assert_false(mappings_add(&list, (struct mapping){ 22, 24, 2, 300, &file, false }));
	assert_int_equal(mapping_at(&list, 23)->since, 200);
	assert_true(mappings_add(&list, (struct mapping){ 25, 35, 0, 400, NULL, false }));
	assert_int_equal(mapping_at(&list, 26)->since, 400);
	mappings_deinit(&list);
}

static u64 date_of(const mapping_list *before, u64 start, struct mapped_file *file)
{
	struct mapping mapping = { .start = start, .end = start + 10, .file = file };

	mapping_date_by(&mapping, before, 900);
	return mapping.since;
}

static void a_reading_is_doubted_where_files_take_turns(void **state)
{
	struct mapped_file a = { .references = 9 }, b = { .references = 9 };
	mapping_list list = {};

	mappings_add(&list, (struct mapping){ 0, 10, 0, 100, &a, false });
	mappings_add(&list, (struct mapping){ 20, 30, 0, 200, &a, false });
	mappings_add(&list, (struct mapping){ 20, 30, 0, 300, &b, false });
	assert_int_equal(date_of(&list, 0, &a), 100);
	assert_int_equal(date_of(&list, 0, &b), 900);
	assert_int_equal(date_of(&list, 20, &b), 900);
	assert_int_equal(date_of(&list, 40, &b), 0);
	mappings_deinit(&list);
}

static int invalidations, deinits;

static void count_invalidation(void *state)
{
	invalidations++;
}

static void count_deinit(void *state)
{
	deinits++;
}

static const struct attachment_type own = { sizeof(int), .invalidate = count_invalidation,
					    .deinit = count_deinit };
static const struct attachment_type inherited = { sizeof(int), .is_inherited = true };

static int *state_of(struct process_table *table, u32 pid, const struct attachment_type *type)
{
	return attachment_get(&process_table_get(table, pid)->attachments, type);
}

#define APPLY(table, ...) process_table_apply(table, &(struct process_event){ __VA_ARGS__ })

static bool has_code_at(struct process_table *table, u32 pid, u64 time, u64 address)
{
	struct process *process = process_at(table, pid, time, 0);

	return process && mapping_at(&process->mappings, address);
}

static void a_worker_runs_a_program_as_old_as_its_parent(void **state)
{
	u64 start = program_start_time(getpid());
	pid_t worker;
	int status;

	assert_in_range(clock_ns(CLOCK_REALTIME) - start, 0, 600 * NSEC_PER_SEC);
	usleep(100000);
	worker = fork();
	if (!worker)
		_exit(program_start_time(getpid()) > start + FILE_TIME_SLACK);
	assert_int_equal(waitpid(worker, &status, 0), worker);
	assert_int_equal(status, 0);
}

static void fork_copies_and_exec_clears(void **state)
{
	const u32 parent = NO_SUCH_PID, child = NO_SUCH_PID + 1;
	struct process_table table;

	process_table_init(&table, NULL);
	APPLY(&table, 1, PROCESS_EXEC, parent, {});
	APPLY(&table, 2, PROCESS_MMAP, parent, .mapping = { .start = 10, .end = 20 });
	*state_of(&table, parent, &own) = 1;
	*state_of(&table, parent, &inherited) = 2;
	APPLY(&table, 3, PROCESS_FORK, child, .parent = parent);
	APPLY(&table, 4, PROCESS_MMAP, parent, .mapping = { .start = 30, .end = 40 });
	assert_true(has_code_at(&table, child, 4, 15));
	assert_false(has_code_at(&table, child, 4, 35));
	assert_true(process_table_get(&table, parent)->program_start);
	assert_int_equal(process_table_get(&table, child)->program_start,
			 process_table_get(&table, parent)->program_start);
	assert_int_equal(*state_of(&table, child, &own), 0);
	assert_int_equal(*state_of(&table, child, &inherited), 2);

	invalidations = deinits = 0;
	APPLY(&table, 5, PROCESS_EXEC, child, {});
	assert_int_equal(invalidations, 1);
	assert_int_equal(deinits, 1);
	assert_int_equal(*state_of(&table, child, &inherited), 0);
	assert_int_equal(*state_of(&table, parent, &own), 1);
	assert_false(has_code_at(&table, child, 5, 15));
	assert_true(has_code_at(&table, parent, 5, 15));

	APPLY(&table, 6, PROCESS_EXIT, child, {});
	process_table_prune(&table, 7);
	assert_int_equal(table.by_pid.count, 1);
	process_table_deinit(&table);
}

static void nothing_is_trusted_across_a_gap(void **state)
{
	const u32 old = NO_SUCH_PID, during = NO_SUCH_PID + 1, after = NO_SUCH_PID + 2;
	struct process_table table;

	process_table_init(&table, NULL);
	APPLY(&table, 1, PROCESS_EXEC, old, {});
	APPLY(&table, 10, PROCESS_GAP, 0, .gap_end = 20);
	APPLY(&table, 15, PROCESS_EXEC, during, {});
	APPLY(&table, 25, PROCESS_EXEC, after, {});
	assert_null(process_at(&table, old, 30, 0));
	assert_null(process_at(&table, during, 30, 0));
	assert_non_null(process_at(&table, after, 30, 0));
	process_table_deinit(&table);
}

static void a_late_reading_must_be_of_the_sampled_program(void **state)
{
	struct process_table table;
	const struct mapping *mapping;
	struct process *process;
	struct task_stat stat;
	u64 time = now_ns();

	assert_true(procfs_stat(getpid(), &stat));
	process_table_init(&table, NULL);
	assert_null(process_at(&table, getpid(), time, stat.initial_sp + 16));

	process = process_at(&table, getpid(), time, stat.initial_sp);
	assert_non_null(process);
	mapping = mapping_at(&process->mappings, (uintptr_t)count_invalidation);
	assert_true(has_suffix(mapping->file->path, "/process_test"));
	assert_non_null(mapping->file->binary);
	process_table_deinit(&table);
}

static void a_failed_reading_leaves_room_for_events(void **state)
{
	struct process_table table;

	process_table_init(&table, NULL);
	assert_null(process_at(&table, NO_SUCH_PID, 1, 0));
	APPLY(&table, 2, PROCESS_EXEC, NO_SUCH_PID, {});
	APPLY(&table, 3, PROCESS_MMAP, NO_SUCH_PID, .mapping = { .start = 10, .end = 20 });
	assert_true(has_code_at(&table, NO_SUCH_PID, 4, 15));
	process_table_deinit(&table);
}

static void maps_lines(void **state)
{
	char code[] = "7f00-7f80 r-xp 00002000 fe:11 4242      /opt/a b;c/é.so (deleted)\n";
	char anonymous[] = "1000-2000 rwxp 00000000 00:00 0 \n";
	char bad[][40] = { "1000-2000 rw-p 00000000 00:00 0 \n", "1000-2000 r-x", "1000", "",
			   "2000-1000 r-xp 00000000 00:00 0 \n" };
	struct mapping_report report;

	assert_true(procfs_parse_mapping(code, EXECUTABLE_MAPPINGS, &report));
	assert_int_equal(report.start, 0x7f00);
	assert_int_equal(report.end, 0x7f80);
	assert_int_equal(report.offset, 0x2000);
	assert_int_equal(report.device, makedev(0xfe, 0x11));
	assert_int_equal(report.inode, 4242);
	assert_string_equal(report.path, "/opt/a b;c/é.so (deleted)");
	assert_true(procfs_parse_mapping(anonymous, EXECUTABLE_MAPPINGS, &report));
	assert_string_equal(report.path, "");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(procfs_parse_mapping(bad[i], EXECUTABLE_MAPPINGS, &report));
}

static void a_name_cannot_forge_a_stat_line(void **state)
{
	struct task_stat stat;

	assert_true(procfs_parse_stat("9 (a) Z 1 (\n) S 77 9 9 0 -1 0 0 0 0 0 0 0 0 0 20 0 3 0 "
				      "1234 0 0 0 0 0 5678 0 0\n",
				      &stat));
	assert_int_equal(stat.state, 'S');
	assert_int_equal(stat.parent, 77);
	assert_int_equal(stat.nr_threads, 3);
	assert_int_equal(stat.start_ticks, 1234);
	assert_int_equal(stat.initial_sp, 5678);
	assert_false(procfs_parse_stat("9 (a) S 77", &stat));
}

static void cgroups_that_are_named_after_a_container(void **state)
{
	assert_int_equal(cgroup_name_matches("4f2a", "4f2a"), 2);
	assert_int_equal(cgroup_name_matches("cri-containerd-4f2a.scope", "4f2a"), 2);
	assert_int_equal(cgroup_name_matches("pod1.slice:cri-containerd:4f2a9c", "4f2a"), 1);
	assert_int_equal(cgroup_name_matches("docker-4f2a9c.scope", "4f2a"), 1);
	assert_int_equal(cgroup_name_matches("docker-9c4f2a.scope", "4f2a"), 0);
	assert_int_equal(cgroup_name_matches("libpod-conmon-4f2a.scope", "4f2a"), 0);
	assert_int_equal(cgroup_name_matches("dbus.service", "db"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mappings_agree_with_a_page_table),
		cmocka_unit_test(only_files_date_a_mapping),
		cmocka_unit_test(a_reading_is_doubted_where_files_take_turns),
		cmocka_unit_test(fork_copies_and_exec_clears),
		cmocka_unit_test(a_worker_runs_a_program_as_old_as_its_parent),
		cmocka_unit_test(nothing_is_trusted_across_a_gap),
		cmocka_unit_test(a_late_reading_must_be_of_the_sampled_program),
		cmocka_unit_test(a_failed_reading_leaves_room_for_events),
		cmocka_unit_test(maps_lines),
		cmocka_unit_test(cgroups_that_are_named_after_a_container),
		cmocka_unit_test(a_name_cannot_forge_a_stat_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
