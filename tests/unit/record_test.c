// SPDX-License-Identifier: BSD-2-Clause
/* The parts of user/record that need no BPF: the cold path, the check of a walk, the kernel's
 * release. */
#include <bpf/btf.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "frame.h"
#include "process/process.h"
#include "record/cold_walk.h"
#include "record/deferred_stacks.h"
#include "source/requirements.h"
#include "unit.h"

/* What BPF would send of the code that a signal interrupts, and what libgcc makes of it. */
static struct {
	/* NOLINTNEXTLINE(clang-diagnostic-gnu-variable-sized-type-not-at-end) */
	struct sample sample;
	struct unwind_state state;
	stack_copy stack;
	void *expected[64];
	int nr_expected;
} capture = { .sample.end = WALK_COLD };

__attribute__((no_sanitize("address"))) static void copy_page(struct stack_page *page, u64 address)
{
	page->address = address;
	page->size = STACK_PAGE_SIZE;
	for (size_t i = 0; i < STACK_PAGE_SIZE; i++)
		page->bytes[i] = ((volatile u8 *)address)[i];
}

static void take_sample(int signal, siginfo_t *info, void *context)
{
	const struct arch_signal_context *regs =
		context + ARCH_SIGNAL_CONTEXT_OFFSET - ARCH_UCONTEXT_OFFSET;

	arch_copy_regs(&capture.state.regs, regs);
	capture.state.interrupted = true;
	capture.stack.count = 0;
	capture.nr_expected = backtrace(capture.expected, ARRAY_SIZE(capture.expected));
	for (u64 page =
		     round_down(capture.state.regs.r[ARCH_REG_SP] - ARCH_RED_ZONE, STACK_PAGE_SIZE);
	     page <= capture.state.initial_sp; page += STACK_PAGE_SIZE)
		copy_page(vec_extend(&capture.stack, 1), page);
}

static int raise_while_comparing(const void *a, const void *b)
{
	return raise(SIGUSR1);
}

static void the_cold_path_agrees_with_libgcc(void **state)
{
	struct sigaction action = { .sa_sigaction = take_sample, .sa_flags = SA_SIGINFO };
	struct process_table table;
	struct process *process;
	struct learner learner = { .sample = &capture.sample };
	struct walk walk = {};
	int items[2] = {};

	process_table_init(&table, NULL);
	process = process_table_read(&table, getpid());
	learner.process = process;
	capture.state.initial_sp = process->initial_sp;
	sigaction(SIGUSR1, &action, NULL);
	qsort(items, ARRAY_SIZE(items), sizeof(*items), raise_while_comparing);

	walk_resume(&walk, &learner, &capture.stack, 64);
	assert_int_equal(walk.end, WALK_ENTRY);
	assert_in_range(walk.frames.count, 6, capture.nr_expected);
	for (size_t i = 1; i < walk.frames.count; i++)
		assert_int_equal(walk.frames.items[walk.frames.count - i].pc + 1,
				 (uintptr_t)capture.expected[capture.nr_expected - i]);

	walk.frames.count = 0;
	walk_resume(&walk, &learner, &capture.stack, 3);
	assert_int_equal(walk.end, WALK_DEPTH);
	assert_int_equal(walk.frames.count, 3);

	walk.frames.count = capture.stack.count = 0;
	walk_resume(&walk, &learner, &capture.stack, 64);
	assert_int_equal(walk.end, WALK_UNREADABLE);

	vec_deinit(&walk.frames);
	vec_deinit(&capture.stack);
	process_table_deinit(&table);
}

static void expect_verified(u64 second_pc, size_t kernel_steps, u64 as_of, size_t count,
			    enum walk_end end)
{
	struct mapping items[] = { { .start = 10, .end = 20 },
				   { .start = 30, .end = 40, .since = 7 },
				   { .start = 50, .end = 60, .since = 11 } };
	struct native_frame frames[] = { { .pc = 15 }, { .pc = second_pc }, { .pc = 16 } };
	struct walk walk = { .frames = { frames, 3, 3 }, .end = WALK_ENTRY };

	walk_verify(&walk, &(mapping_list){ items, 3, 3 }, kernel_steps, as_of, 10);
	assert_int_equal(walk.frames.count, count);
	assert_int_equal(walk.end, end);
}

static void a_walk_is_cut_where_it_cannot_be_trusted(void **state)
{
	expect_verified(35, 3, 7, 3, WALK_ENTRY);
	expect_verified(35, 3, 6, 2, WALK_REMAPPED);
	expect_verified(35, 1, 6, 3, WALK_ENTRY);
	expect_verified(55, 0, 0, 1, WALK_REMAPPED);
	expect_verified(25, 3, 7, 1, WALK_NOT_CODE);
}

/* The first address turns out to have three frames, and the second only one. */
static void deferred_stacks_become_those_of_the_profile(void **state)
{
	struct deferred_stacks stacks = {};
	u32 real[5], first[2], second[2], deferred = EMPTY_STACK, expected = EMPTY_STACK;
	struct profile profile;

	profile_init(&profile);
	for (u32 i = 0; i < ARRAY_SIZE(real); i++)
		real[i] = profile_add_frame(&profile, (struct frame){ .line = i });
	deferred_frames(0, first);
	deferred_frames(1, second);

	const u32 pushed[] = { real[4],	  frame_with_role(&profile, first[0], ROLE_EVAL),
			       real[4],	  frame_with_role(&profile, first[1], ROLE_PLUMBING),
			       second[0], second[1] };
	const u32 meant[] = { real[4],
			      frame_with_role(&profile, real[0], ROLE_EVAL),
			      real[4],
			      frame_with_role(&profile, real[1], ROLE_PLUMBING),
			      frame_with_role(&profile, real[2], ROLE_PLUMBING),
			      real[3] };

	for (u32 i = 0; i < ARRAY_SIZE(pushed); i++) {
		deferred = deferred_stacks_add_call(&stacks, &profile, deferred, pushed[i]);
		expected = profile_add_call(&profile, expected, meant[i]);
	}
	deferred_stacks_resolve(&stacks, &profile,
				(struct frame_run[]){ { real, 3, false }, { real + 3, 1, false } });
	assert_int_equal(resolved_stack(&stacks, deferred), expected);
	assert_int_equal(profile.stacks.count, 1 + ARRAY_SIZE(meant));
	deferred_stacks_deinit(&stacks);
	profile_deinit(&profile);
}

static bool is_hazardous(const char *release, const char *version)
{
	struct utsname name = {};

	snprintf(name.release, sizeof(name.release), "%s", release);
	snprintf(name.version, sizeof(name.version), "%s", version);
	return release_is_hazardous(upstream_release(&name));
}

static void hazardous_kernels(void **state)
{
	assert_false(is_hazardous("5.18.19", "#1 SMP"));
	assert_true(is_hazardous("5.19.0-46-generic", "#47~22.04.1-Ubuntu SMP"));
	assert_true(is_hazardous("6.1.35", "#1 SMP"));
	assert_false(is_hazardous("6.1.36", "#1 SMP"));
	assert_false(is_hazardous("6.1.300+", "#1 SMP"));
	assert_true(is_hazardous("6.2", "#1 SMP"));
	assert_true(is_hazardous("6.3.9-arch1", "#1 SMP"));
	assert_false(is_hazardous("6.3.10", "#1 SMP"));
	assert_false(is_hazardous("6.4.0-rc1", "#1 SMP"));
	assert_true(is_hazardous("6.1.0-9-amd64", "#1 SMP PREEMPT_DYNAMIC Debian 6.1.27-1 (2023)"));
	assert_false(
		is_hazardous("6.1.0-18-amd64", "#1 SMP PREEMPT_DYNAMIC Debian 6.1.76-1 (2024)"));
}

static bool has_plain_spinlock(const char *lock_type)
{
	struct btf *btf = btf__new_empty();
	int word = btf__add_int(btf, "int", 4, 0), lock = btf__add_typedef(btf, lock_type, word);
	bool has;

	btf__add_struct(btf, "bpf_ringbuf", 8);
	btf__add_field(btf, "nr_pages", word, 0, 0);
	btf__add_field(btf, "spinlock", lock, 32, 0);
	has = ring_has_plain_spinlock(btf);
	btf__free(btf);
	return has;
}

static void locks_that_sleep_on_real_time_kernels(void **state)
{
	assert_true(has_plain_spinlock("spinlock_t"));
	assert_false(has_plain_spinlock("raw_spinlock_t"));
	assert_false(has_plain_spinlock("rqspinlock_t"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_cold_path_agrees_with_libgcc),
		cmocka_unit_test(a_walk_is_cut_where_it_cannot_be_trusted),
		cmocka_unit_test(deferred_stacks_become_those_of_the_profile),
		cmocka_unit_test(hazardous_kernels),
		cmocka_unit_test(locks_that_sleep_on_real_time_kernels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
