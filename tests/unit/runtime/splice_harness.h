/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the runtimes' splice tests share: made-up native stacks, in which frame i starts at SP(i)
 * and returns to RETURN(i).
 */
#pragma once

#include "runtime/registry.h"
#include "tests/unit/unit.h"

#define MAX_FRAMES 10
#define SP(i) (0x7000 + 0x100 * (u64)(i))
#define IN(i) (SP(i) + 0xf8)
#define PC(i) (0x500000400000 + 0x10 * (u64)(i))
#define RETURN(i) ((u32)PC((i) + 1) + 1)

#define ANY                 \
	{                   \
		.anchor = 0 \
	}
#define AT(i)                   \
	{                       \
		.anchor = IN(i) \
	}

/*
 * In @shape, leaf first, E is EVAL, m MAYBE_EVAL, f foreign, B a bridge, ? a gap and . none of
 * those; a final ~ says it is incomplete.
 */
static inline size_t make_frames(const char *shape, struct splice_frame *frames)
{
	size_t count = strcspn(shape, "~");

	for (size_t i = 0; i < count; i++) {
		frames[i] = (struct splice_frame){ .pc = PC(i), .sp = SP(i) };
		frames[i].origin = shape[i] == 'f' ? IN_OTHER_FILE : IN_RUNTIME;
		frames[i].is_gap = shape[i] == '?';
		frames[i].is_bridge = shape[i] == 'B';
		if (shape[i] == 'E' || shape[i] == 'm')
			frames[i].eval = shape[i] == 'E' ? EVAL : MAYBE_EVAL;
	}
	return count;
}

static inline bool splice_groups(struct splice_frame *frames, size_t nr_frames, bool complete,
				 struct runtime runtime, struct splice_group *groups,
				 size_t nr_groups)
{
	struct runtime_sample sample = { .process = &(struct process){},
					 .registry = &(struct registry){},
					 .mapped =
						 &(struct mapped_runtime){ .runtime = &runtime } };

	return nr_frames &&
	       runtime.type->splice(&(struct splice){ .sample = &sample,
						      .stack = { frames, nr_frames, complete },
						      .groups = groups,
						      .nr_groups = nr_groups });
}

/* @expected has each group's index, or - for nowhere; or is "refused". */
static inline void check_splice(struct runtime runtime, const char *shape, const char *expected,
				struct splice_group *groups, size_t count)
{
	struct splice_frame frames[MAX_FRAMES];
	char found[MAX_FRAMES + 1] = "refused";

	if (splice_groups(frames, make_frames(shape, frames), !strchr(shape, '~'), runtime, groups,
			  count)) {
		for (size_t i = 0; i < count; i++)
			found[i] =
				groups[i].at == SPLICE_NOWHERE ? '-' : "0123456789"[groups[i].at];
		found[count] = '\0';
	}
	expect(!strcmp(found, expected), "%s: %s, expected %s", shape, found, expected);
}

#define check(runtime, shape, expected, ...)                                           \
	check_splice(runtime, shape, expected, (struct splice_group[]){ __VA_ARGS__ }, \
		     sizeof((struct splice_group[]){ __VA_ARGS__ }) / sizeof(struct splice_group))

/* On random stacks, the groups that are placed stay in order, and each is in an eval frame. */
static inline void check_random_splices(struct runtime runtime)
{
	for (int round = 0; round < 20000; round++) {
		size_t count = random_below(MAX_FRAMES), nr_groups = random_below(5), least = 0;
		struct splice_frame frames[MAX_FRAMES];
		struct splice_group groups[5];
		bool complete = random_below(2), has_eval = false;

		for (size_t i = 0; i < count; i++)
			frames[i] = (struct splice_frame){
				.pc = PC(i),
				.sp = SP(random_below(8) ? i : random_below(12)),
				.eval = random_below(3)
			};
		for (size_t i = 0; i < count; i++)
			has_eval |= frames[i].eval != NOT_EVAL;
		for (size_t i = 0; i < nr_groups; i++) {
			u64 at = random_below(12) - 1;

			groups[i] = (struct splice_group){ IN(at), random_below(2) ? RETURN(at) : 1,
							   .is_local = random_below(2) };
		}
		if (!splice_groups(frames, count, complete, runtime, groups, nr_groups))
			continue;
		for (size_t i = 0; i < nr_groups; i++) {
			if (groups[i].at == SPLICE_NOWHERE)
				continue;
			assert_in_range(groups[i].at, least, count);
			least = groups[i].at;
			if (has_eval)
				assert_true(least < count ? frames[least].eval != NOT_EVAL :
							    !complete);
		}
	}
}
