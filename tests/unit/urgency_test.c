// SPDX-License-Identifier: BSD-2-Clause
/* When a run with -a reads side-band records at once, and when it hands a batch over. */
#include "source/handover.h"
#include "source/urgency.h"
#include "tests/unit/unit.h"

#define START (1000 * NSEC_PER_SEC)
#define AFTER_MSEC(n) (START + (n)*NSEC_PER_MSEC)

static struct wakeup_filter filter;
static struct urgency urgency;

static int reset(void **state)
{
	filter = (struct wakeup_filter){};
	urgency = (struct urgency){ .filter = &filter };
	return 0;
}

static bool is_plain(const char *name)
{
	u64 padded[2] = {};

	memcpy(padded, name, strlen(name));
	return program_set_has(&filter.plain_programs, program_key(padded));
}

static void a_program_is_plain_until_an_urgent_mapping(void **state)
{
	assert_false(is_plain("interpreter"));
	urgency_note_exec(&urgency, 7, "interpreter", START);
	urgency_note_exec(&urgency, 8, "interpreted", START);
	assert_true(is_plain("interpreter"));

	urgency_note_mapping(&urgency, 7, AFTER_MSEC(1));
	urgency_note_exec(&urgency, 9, "interpreter", AFTER_MSEC(2));
	assert_false(is_plain("interpreter"));
	assert_true(is_plain("interpreted"));
}

static void an_exec_is_watched_for_a_moment(void **state)
{
	assert_false(urgency_is_watching(&urgency, START));
	filter.watched_exec_time = START;
	urgency_note_exec(&urgency, 7, "interpreter", START);
	urgency_note_mapping(&urgency, 7, AFTER_MSEC(1));
	urgency_settle(&urgency);
	assert_true(urgency_is_watching(&urgency, AFTER_MSEC(50)));
	assert_false(urgency_is_watching(&urgency, AFTER_MSEC(200)));
	assert_true(urgency_is_high(&urgency, AFTER_MSEC(200)));
}

static void a_surprise_is_watched_for_a_minute(void **state)
{
	urgency_note_exec(&urgency, 7, "host", START);
	filter.cold_images[3] = 1;
	urgency_note_mapping(&urgency, 7, AFTER_MSEC(500));
	urgency_settle(&urgency);
	assert_int_equal(filter.cold_images[3], 0);
	assert_true(urgency_is_watching(&urgency, AFTER_MSEC(60000)));
	assert_false(urgency_is_watching(&urgency, AFTER_MSEC(61000)));
}

static void an_exec_that_is_read_later_explains_a_mapping(void **state)
{
	urgency_note_mapping(&urgency, 7, AFTER_MSEC(1));
	urgency_note_exec(&urgency, 7, "interpreter", START);
	urgency_settle(&urgency);
	urgency_note_remap(&urgency, 8, AFTER_MSEC(1));
	urgency_note_exec(&urgency, 8, "filter", START);
	urgency_settle(&urgency);
	assert_false(urgency_is_watching(&urgency, AFTER_MSEC(2)));
	assert_false(is_plain("interpreter"));
	assert_true(is_plain("filter"));

	urgency_note_remap(&urgency, 8, AFTER_MSEC(500));
	urgency_settle(&urgency);
	assert_true(urgency_is_watching(&urgency, AFTER_MSEC(501)));
	assert_false(is_plain("filter"));
}

static bool is_due_after(struct sample sample, enum step_kind step)
{
	struct native_frame frame = { .step = step };
	u64 record[(sizeof(sample) + sizeof(frame)) / sizeof(u64)];
	struct handover handover = {};
	struct batch batch = {};

	sample.nr_native = 1;
	memcpy(mempcpy(record, &sample, sizeof(sample)), &frame, sizeof(frame));
	assert_true(handover_is_due(&handover, &batch, START));
	handover_note(&handover, (const void *)record);
	return handover_is_due(&handover, &batch, AFTER_MSEC(100));
}

static void a_sample_that_needs_its_process_does_not_wait(void **state)
{
	assert_false(is_due_after((struct sample){}, STEP_TABLE));
	assert_true(is_due_after((struct sample){}, STEP_FRAME_POINTER));
	assert_true(is_due_after((struct sample){ .nr_items = 1 }, STEP_TABLE));
	assert_true(is_due_after((struct sample){ .cgroup = 5 }, STEP_TABLE));
}

static void a_batch_goes_when_it_is_old_or_large(void **state)
{
	struct batch small = {}, large = { .records.count = MiB };
	struct handover handover = {};

	assert_true(handover_is_due(&handover, &small, START));
	assert_false(handover_is_due(&handover, &small, START + MAX_HANDOVER_DELAY - 1));
	assert_true(handover_is_due(&handover, &small, START + MAX_HANDOVER_DELAY));
	assert_true(handover_is_due(&handover, &large, START + MAX_HANDOVER_DELAY));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_program_is_plain_until_an_urgent_mapping, reset),
		cmocka_unit_test_setup(an_exec_is_watched_for_a_moment, reset),
		cmocka_unit_test_setup(a_surprise_is_watched_for_a_minute, reset),
		cmocka_unit_test_setup(an_exec_that_is_read_later_explains_a_mapping, reset),
		cmocka_unit_test(a_sample_that_needs_its_process_does_not_wait),
		cmocka_unit_test(a_batch_goes_when_it_is_old_or_large),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
