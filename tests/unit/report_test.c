// SPDX-License-Identifier: BSD-2-Clause
/* Folded text, from profiles that are put together here. */
#include "format/format.h"
#include "unit.h"

/* ^kernel, $interpreted, ?unread, @eval, -plumbing, or else native. */
static struct frame parse_frame(struct profile *profile, const char *text)
{
	static const char marks[] = "^$?@-";
	static const struct frame marked[] = { { .kind = FRAME_KERNEL },
					       { .kind = FRAME_INTERPRETED },
					       { .kind = FRAME_EVAL },
					       { .role = ROLE_EVAL },
					       { .role = ROLE_PLUMBING } };
	const char *mark = strchr(marks, *text);
	struct frame frame = mark ? marked[mark - marks] : (struct frame){};

	frame.name = profile_add_string(profile, text + !!mark);
	if (frame.kind == FRAME_INTERPRETED) {
		frame.short_file = profile_add_string(profile, "a.py");
		frame.line = 7;
	}
	return frame;
}

/* @frames is "a|b|c". */
static void add(struct profile *profile, const char *process, u32 tid, const char *frames,
		u64 weight)
{
	struct thread thread = { .pid = 1,
				 .tid = tid,
				 .process_name = profile_add_string(profile, process),
				 .name = profile_add_string(profile, "worker") };
	char *copy __free = xstrdup(frames);
	u32 stack = EMPTY_STACK;
	char *rest = copy;

	while (rest) {
		struct frame frame = parse_frame(profile, strsep(&rest, "|"));

		stack = profile_add_call(profile, stack, profile_add_frame(profile, frame));
	}
	profile_add_sample(profile, &(struct timed_sample){
					    .site = profile_add_site(
						    profile, profile_add_thread(profile, thread),
						    stack, NO_LABELS),
					    .values[WEIGHT] = weight });
}

static void expect_folded(const struct profile *profile, struct view view, const char *expected)
{
	char *text __free = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	folded_format.write(out, profile, &view);
	fclose(out);
	assert_string_equal(text, expected);
}

static void views_merge_and_sort(void **state)
{
	struct profile profile;

	profile_init(&profile);
	expect_folded(&profile, (struct view){}, "");
	add(&profile, "p", 2, "main|read|^vfs_read", 1);
	add(&profile, "p", 2, "main|read", 2);
	add(&profile, "p", 3, "main|read", 4);
	add(&profile, "p", 3, "main|read (x)", 8);

	expect_folded(&profile, (struct view){},
		      "p;main;read (x) 8\np;main;read 6\np;main;read;vfs_read_[k] 1\n");
	expect_folded(&profile, (struct view){ .user_only = true },
		      "p;main;read (x) 8\np;main;read 7\n");
	expect_folded(&profile, (struct view){ .kernel_only = true, .threads = true },
		      "p;worker/2 2\np;worker/2;vfs_read_[k] 1\np;worker/3 12\n");
	profile_deinit(&profile);
}

static void the_four_views_of_an_interpreter(void **state)
{
	struct profile profile;

	profile_init(&profile);
	add(&profile, "p", 1,
	    "main|-run|@eval|$f|-call|sort|-call|@eval|$g|-call|@vm|?vm|-call|read|^sys", 1);
	expect_folded(&profile, (struct view){ .frames = FRAMES_MIXED },
		      "p;main;run;f (a.py);sort;g (a.py);vm [eval];call;read;sys_[k] 1\n");
	expect_folded(
		&profile, (struct view){ .frames = FRAMES_ALL },
		"p;main;run;f (a.py);call;sort;call;g (a.py);call;vm [eval];call;read;sys_[k] 1\n");
	expect_folded(&profile, (struct view){ .frames = FRAMES_INTERP, .lines = true },
		      "p;f (a.py:7);g (a.py:7);vm [eval] 1\n");
	expect_folded(&profile, (struct view){ .frames = FRAMES_NATIVE },
		      "p;main;run;eval;call;sort;call;eval;call;vm;call;read;sys_[k] 1\n");
	profile_deinit(&profile);
}

static void names_stay_text(void **state)
{
	struct profile profile;

	profile_init(&profile);
	add(&profile, "a;b\n", 1, "größe 名前|\033[2J\xc2\x9b|cut\xe5\x90|\xc0\xaf\xed\xa0\x80", 1);
	add(&profile, "", 1, "pool 1|job 2", 1);
	expect_folded(&profile, (struct view){},
		      "[unnamed];pool 1;job_2 1\na:b?;größe 名前;?[2J?;cut??;????? 1\n");
	profile_deinit(&profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(views_merge_and_sort),
		cmocka_unit_test(the_four_views_of_an_interpreter),
		cmocka_unit_test(names_stay_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
