// SPDX-License-Identifier: BSD-2-Clause
#include "record/recorder.h"

#include <sys/resource.h>

#include "base/clock.h"
#include "record/requirements.h"

/* Every mapped file is held open. */
static void raise_open_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static void set_stop_time(struct recorder *recorder, u64 time)
{
	recorder->stop_time = time;
	__atomic_store_n(&recorder->program.globals->stop_time, time, __ATOMIC_RELAXED);
}

/* Events flow before processes are read, and both before sampling, so that nothing falls between.
 */
int recorder_init(struct recorder *recorder, const struct record_options *options,
		  struct profile *profile, struct error *error)
{
	struct process_table *processes = &recorder->replay.processes;
	struct sideband sideband = {
		.program = &recorder->program,
		.files = &processes->files,
		.runtimes = &recorder->replay.runtimes,
		.follow_children = options->follow_children,
	};
	int err;

	*recorder = (struct recorder){ .options = options };
	raise_open_file_limit();
	err = check_requirements(options, error);
	if (!err)
		err = target_init(&recorder->target, options, error);
	if (!err)
		err = program_init(&recorder->program, options, recorder->target.cgroup.id, error);
	if (err)
		return err;

	replay_init(&recorder->replay, options, &recorder->program, profile);
	err = intake_init(&recorder->intake, options, sideband, error);
	if (!err)
		err = target_enrol(&recorder->target, &recorder->program, processes, error);
	if (err)
		return err;

	u64map_for_each(slot, &processes->by_pid)
		runtime_map_add_all(sideband.runtimes, slot->pointer);

	recorder->start_time = now_ns();
	set_stop_time(recorder,
		      options->duration ? recorder->start_time + options->duration : ~0ULL);
	intake_start_sampling(&recorder->intake);
	return 0;
}

void recorder_deinit(struct recorder *recorder)
{
	intake_deinit(&recorder->intake);
	replay_deinit(&recorder->replay);
	program_deinit(&recorder->program);
	target_deinit(&recorder->target);
}

int recorder_fd(const struct recorder *recorder)
{
	return recorder->intake.ready_fd;
}

void recorder_work(struct recorder *recorder)
{
	replay_batch(&recorder->replay, &recorder->intake);
	replay_prune(&recorder->replay);
}

u64 recorder_deadline(const struct recorder *recorder)
{
	return recorder->stop_time;
}

bool recorder_target_has_ended(struct recorder *recorder)
{
	return target_has_ended(&recorder->target, &recorder->program);
}

void recorder_stop(struct recorder *recorder)
{
	set_stop_time(recorder, min(recorder->stop_time, now_ns()));
	intake_stop(&recorder->intake);
	recorder->replay.stopped = true;
	replay_batch(&recorder->replay, &recorder->intake);
	replay_finish(&recorder->replay);
}

struct record_stats recorder_stats(const struct recorder *recorder)
{
	const struct globals *globals = recorder->program.globals;
	struct record_stats stats = {
		.samples = recorder->replay.counts,
		.taken = __atomic_load_n(&globals->samples_taken, __ATOMIC_RELAXED),
		.lost = __atomic_load_n(&globals->samples_lost, __ATOMIC_RELAXED),
		.duration = min(recorder->stop_time, now_ns()) - recorder->start_time,
	};

	if (!recorder->intake.running) {
		stats.sideband_overflows = recorder->intake.sideband.overflows;
		stats.throttles = recorder->intake.sideband.throttles;
	}
	return stats;
}
