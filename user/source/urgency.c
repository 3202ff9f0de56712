// SPDX-License-Identifier: BSD-2-Clause
#include "source/urgency.h"

#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "bpf/abi/sample.h"

#define STARTING_TIME (100 * NSEC_PER_MSEC)
#define URGENCY_TIME (60 * NSEC_PER_SEC)

static bool is_within(u64 span, u64 start, u64 time)
{
	return start && time < start + span;
}

static void set_program(struct program_set *set, u16 program, bool is_member)
{
	u64 *word = &set->words[program / 64], bit = 1ULL << program % 64;

	__atomic_store_n(word, is_member ? *word | bit : *word & ~bit, __ATOMIC_RELAXED);
}

void urgency_note_exec(struct urgency *urgency, u32 pid, const char *name, u64 time)
{
	u64 padded[TASK_NAME_SIZE / sizeof(u64)] = {};
	u16 program;

	if (!urgency->filter)
		return;
	memcpy(padded, name, strnlen(name, sizeof(padded)));
	program = program_key(padded);
	urgency->execs[pid % ARRAY_SIZE(urgency->execs)] =
		(struct recent_exec){ time, pid, program };
	if (!program_set_has(&urgency->urgent_programs, program))
		set_program(&urgency->filter->plain_programs, program, true);
}

static const struct recent_exec *exec_of(const struct urgency *urgency, u32 pid)
{
	const struct recent_exec *exec = &urgency->execs[pid % ARRAY_SIZE(urgency->execs)];

	return exec->pid == pid ? exec : NULL;
}

/* Whether @pid made an exec so shortly before @time that it may still be loading its libraries. */
static bool is_starting(const struct urgency *urgency, u32 pid, u64 time)
{
	const struct recent_exec *exec = exec_of(urgency, pid);

	return exec && is_within(STARTING_TIME, exec->time, time);
}

/* The next process that does the same must wake the reader again, with its first cold sample. */
static void note_surprise(struct urgency *urgency, u32 pid, u64 time)
{
	if (!is_within(URGENCY_TIME, urgency->surprise_time, time)) {
		log_debug("process %u has loaded code, so all mappings are now watched", pid);
		memset(urgency->filter->cold_images, 0, sizeof(urgency->filter->cold_images));
	}
	urgency->surprise_time = urgency->urgent_time = time;
}

static void mark_program_of(struct urgency *urgency, u32 pid)
{
	const struct recent_exec *exec = exec_of(urgency, pid);

	if (!exec)
		return;
	set_program(&urgency->urgent_programs, exec->program, true);
	set_program(&urgency->filter->plain_programs, exec->program, false);
}

void urgency_note_mapping(struct urgency *urgency, u32 pid, u64 time)
{
	urgency->urgent_time = time;
	if (!urgency->filter)
		return;
	mark_program_of(urgency, pid);
	urgency_note_remap(urgency, pid, time);
	urgency->unexplained.is_urgent |= urgency->unexplained.pid == pid;
}

void urgency_note_remap(struct urgency *urgency, u32 pid, u64 time)
{
	if (!urgency->filter || is_starting(urgency, pid, time))
		return;
	if (urgency->unexplained.pid != pid)
		urgency_settle(urgency);
	urgency->unexplained.pid = pid;
	urgency->unexplained.time = time;
}

void urgency_settle(struct urgency *urgency)
{
	u32 pid = urgency->unexplained.pid;
	u64 time = urgency->unexplained.time;
	bool is_surprise = pid && !is_starting(urgency, pid, time);

	if (is_surprise || urgency->unexplained.is_urgent)
		mark_program_of(urgency, pid);
	if (is_surprise)
		note_surprise(urgency, pid, time);
	urgency->unexplained = (struct unexplained_mapping){};
}

bool urgency_is_watching(const struct urgency *urgency, u64 now)
{
	return is_within(STARTING_TIME, read_once(urgency->filter->watched_exec_time), now) ||
	       is_within(URGENCY_TIME, urgency->surprise_time, now);
}

bool urgency_is_high(const struct urgency *urgency, u64 now)
{
	return is_within(URGENCY_TIME, urgency->urgent_time, now);
}
