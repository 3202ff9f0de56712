// SPDX-License-Identifier: BSD-2-Clause
#include "record/snapshot.h"

#include <poll.h>

#include "base/io.h"
#include "record/recorder.h"

/*
 * A thread that runs is sampled within a period, and one that waits is found by the first sweep.
 * The timeout is counted in rounds, so that it does not expire while the whole machine is paused.
 */
#define ROUND_MSEC 2
#define MAX_IDLE_ROUNDS 250

static void await_stacks(struct recorder *recorder)
{
	struct pollfd batch = { .fd = recorder_fd(recorder), .events = POLLIN };
	const struct u64map *awaited = &recorder->replay.thread_snapshots.awaited;
	u32 idle_rounds = 0;

	do {
		size_t before = awaited->count;

		poll(NULL, 0, ROUND_MSEC);
		recorder->source->ops->hurry(recorder->source);
		poll(&batch, 1, -1);
		recorder_work(recorder);
		replay_catch_up(&recorder->replay);
		idle_rounds = awaited->count == before ? idle_rounds + 1 : 0;
	} while (awaited->count && idle_rounds < MAX_IDLE_ROUNDS);
}

int snapshot_take(snapshot *threads, struct profile *profile, const struct record_options *options,
		  struct error *error)
{
	struct recorder recorder;
	int err = recorder_init(&recorder, options, profile, error);

	if (!err) {
		await_stacks(&recorder);
		recorder_stop(&recorder);
		vec_for_each(thread_snapshot, &recorder.replay.thread_snapshots.all)
			if (!thread_snapshot->has_ended)
				vec_push(threads, *thread_snapshot);
	}
	recorder_deinit(&recorder);
	return err;
}

static enum thread_state state_of_letter(char letter)
{
	if (letter == 'R')
		return STATE_RUNNING;
	if (letter == 'T' || letter == 't')
		return STATE_STOPPED;
	return letter == 'D' ? STATE_IO : STATE_SLEEPING;
}

static u32 read_name(struct profile *profile, u32 id)
{
	char name[64] = "";

	read_text(name, sizeof(name), "/proc/%u/comm", id);
	name[strcspn(name, "\n")] = '\0';
	return profile_add_string(profile, name);
}

/* The lines are like "[<0>] do_wait+0x5e/0x110", leaf first. */
static u32 read_kernel_stack(struct profile *profile, u32 tid)
{
	char text[8192] = "", *line;
	u32 stack = EMPTY_STACK;

	read_text(text, sizeof(text), "/proc/%u/stack", tid);
	while ((line = strrchr(text, '>'))) {
		char *name = line + strspn(line, ">] ");
		struct frame frame = { .kind = FRAME_KERNEL };

		name[strcspn(name, "+\n")] = '\0';
		frame.name = profile_add_string(profile, name);
		stack = profile_add_call(profile, stack, profile_add_frame(profile, frame));
		*line = '\0';
	}
	return stack;
}

static void read_procfs_thread(snapshot *threads, struct profile *profile, u32 tid)
{
	struct thread_snapshot thread_snapshot = { .system_call = NO_SYSTEM_CALL };
	struct task_status status;
	struct task_stat stat;
	char call[32] = "";

	if (!procfs_status(tid, &status) || !procfs_stat(tid, &stat) || stat.state == 'Z')
		return;
	thread_snapshot.thread = profile_add_thread(
		profile, (struct thread){ .pid = status.pid,
					  .tid = tid,
					  .process_name = read_name(profile, status.pid),
					  .name = read_name(profile, tid) });
	thread_snapshot.state = state_of_letter(stat.state);
	thread_snapshot.stack = read_kernel_stack(profile, tid);
	if (read_text(call, sizeof(call), "/proc/%u/syscall", tid) > 0 && *call != 'r')
		thread_snapshot.system_call = (int)strtol(call, NULL, 10);
	vec_push(threads, thread_snapshot);
}

void snapshot_from_procfs(snapshot *threads, struct profile *profile,
			  const struct record_options *options)
{
	id_list tids = {};

	vec_append(&tids, options->tids.items, options->tids.count);
	vec_for_each(pid, &options->pids)
		procfs_list_threads(*pid, &tids);
	vec_for_each(tid, &tids)
		read_procfs_thread(threads, profile, *tid);
	vec_deinit(&tids);
}
