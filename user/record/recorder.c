// SPDX-License-Identifier: BSD-2-Clause
#include "record/recorder.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "frame.h"
#include "source/requirements.h"

#define MAX_SAMPLE_RATE 20000 /* a second, from all CPUs, before fewer waits are picked */
#define MAX_THRIFT 256
#define THRIFT_INTERVAL (90 * NSEC_PER_MSEC)

/* Every mapped file is held open. */
static int raise_open_file_limit(struct error *error)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return 0;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	if (limit.rlim_max >= own_open_files())
		return 0;
	return error_set(
		error, EMFILE,
		"%llu files may be open, and a run needs %llu and one for each file with code%s",
		(u64)limit.rlim_max, own_open_files(), errno_remedy(EMFILE));
}

static void set_stop_time(struct recorder *recorder, u64 time)
{
	recorder->stop_time = time;
	__atomic_store_n(&recorder->program.globals->stop_time, time, __ATOMIC_RELAXED);
}

static void describe_run(struct about *about, const struct record_options *options)
{
	struct utsname machine = {};

	uname(&machine);
	*about = (struct about){
		.mode = options->mode,
		.unit = options->mode != MODE_CPU    ? UNIT_MICROSECONDS :
			options->event == &cpu_clock ? UNIT_SAMPLES :
						       UNIT_EVENTS,
		.period = options->period,
		.event_period = options->event_period,
		.start = clock_ns(CLOCK_REALTIME) / NSEC_PER_USEC,
		.has_counts = options->mode != MODE_CPU || options->event != &cpu_clock,
		.arch = ARCH_NAME,
		.version = VERSION,
	};
	snprintf(about->event, sizeof(about->event), "%s", options->event->name);
	snprintf(about->host, sizeof(about->host), "%s", machine.nodename);
	snprintf(about->kernel, sizeof(about->kernel), "%s", machine.release);
}

static int start_clocks(struct recorder *recorder, struct error *error)
{
	__atomic_store_n(&recorder->program.globals->start_time, recorder->start_time,
			 __ATOMIC_SEQ_CST);
	recorder->sweeper = sweeper_new(&recorder->program, &recorder->intake, error);
	return recorder->sweeper ? 0 : -EAGAIN;
}

static void stop_clocks(struct recorder *recorder)
{
	if (!recorder->sweeper)
		return;
	sweeper_finish(recorder->sweeper);
	while (!sweeper_has_ended(recorder->sweeper))
		replay_batch(&recorder->replay, &recorder->intake);
	sweeper_free(recorder->sweeper);
	recorder->sweeper = NULL;
}

/* Each CPU has a budget for picking waits, but one thread has to keep up with them all. */
static void adjust_thrift(struct recorder *recorder)
{
	struct globals *globals = recorder->program.globals;
	u64 now = now_ns(), taken = read_once(globals->samples_taken), rate;

	if (now < recorder->thrift_time + THRIFT_INTERVAL)
		return;
	rate = (taken - recorder->thrift_taken) * NSEC_PER_SEC / (now - recorder->thrift_time);
	if (rate > MAX_SAMPLE_RATE && globals->thrift < MAX_THRIFT)
		globals->thrift *= 2;
	else if (rate < MAX_SAMPLE_RATE / 3 && globals->thrift > 1)
		globals->thrift /= 2;
	recorder->thrift_time = now;
	recorder->thrift_taken = taken;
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
		.memory = &recorder->memory,
		.follow_children = options->follow_children,
	};
	int err;

	*recorder = (struct recorder){ .options = options };
	err = raise_open_file_limit(error) ?: check_requirements(options, error);
	if (!err)
		err = target_init(&recorder->target, options, error);
	if (!err)
		err = program_init(&recorder->program, options, recorder->target.cgroup.id, error);
	if (err)
		return err;

	replay_init(&recorder->replay, options, &recorder->program, profile);
	memory_init(&recorder->memory, options, &recorder->program);
	err = intake_init(&recorder->intake, options, sideband, error);
	if (!err)
		err = target_enrol(&recorder->target, &recorder->program, processes, error);
	if (err)
		return err;

	u64map_for_each(slot, &processes->by_pid)
		runtime_map_add_all(sideband.runtimes, slot->pointer);

	describe_run(&profile->about, options);
	profile->keeps_samples = options->timeline;
	recorder->replay.start_time = recorder->start_time = now_ns();
	set_stop_time(recorder,
		      options->duration ? recorder->start_time + options->duration : ~0ULL);
	intake_start_sampling(&recorder->intake);
	err = options->mode == MODE_CPU ? 0 : start_clocks(recorder, error);
	return err ?: memory_start(&recorder->memory, error);
}

void recorder_deinit(struct recorder *recorder)
{
	stop_clocks(recorder);
	intake_deinit(&recorder->intake);
	memory_deinit(&recorder->memory);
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
	if (recorder->sweeper)
		adjust_thrift(recorder);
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
	stop_clocks(recorder);
	intake_stop(&recorder->intake);
	recorder->replay.stopped = true;
	replay_batch(&recorder->replay, &recorder->intake);
	replay_finish(&recorder->replay);
	recorder_update_figures(recorder);
}

static u64 microseconds(struct timeval time)
{
	return time.tv_sec * 1000000ULL + time.tv_usec;
}

static void add_costs(const struct recorder *recorder, u64 *figures)
{
	struct rusage usage = {};

	getrusage(RUSAGE_SELF, &usage);
	figures[FIGURE_CPU_TIME] = microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
	figures[FIGURE_BPF_TIME] = read_once(recorder->program.globals->run_time) / NSEC_PER_USEC;
	figures[FIGURE_PEAK_RESIDENT] = usage.ru_maxrss * KiB;
	figures[FIGURE_PEAK_MAPS] = recorder->program.map_memory +
				    (u64)recorder->replay.tables.arena.nr_shards * ARENA_SHARD_SIZE;
}

static struct record_stats stats_until(const struct recorder *recorder, u64 time)
{
	struct record_stats stats = { .nr_samples = recorder->replay.nr_samples,
				      .nr_unread_waits = recorder->replay.accounts.nr_unread };
	const struct globals *globals = recorder->program.globals;
	const struct sideband *sideband = &recorder->intake.sideband;
	u64 *figures = stats.figures, other_losses;

	memcpy(figures, recorder->replay.figures, sizeof(stats.figures));
	time = max(min(recorder->stop_time, time), recorder->start_time);
	figures[FIGURE_DURATION] = (time - recorder->start_time) / NSEC_PER_USEC;
	stats.nr_skipped = read_once(globals->samples_skipped);
	other_losses = stats.nr_skipped + read_once(globals->notes_lost);
	figures[FIGURE_LOST] = read_once(globals->samples_lost) + other_losses;
	/* While the run goes on, some that BPF has counted are still on their way. */
	figures[FIGURE_TAKEN] = recorder->replay.stopped ?
					read_once(globals->samples_taken) + other_losses +
						recorder->replay.nr_swept :
					stats.nr_samples + figures[FIGURE_LOST];
	figures[FIGURE_SIDEBAND_OVERFLOWS] = read_once(sideband->overflows);
	figures[FIGURE_THROTTLES] = read_once(sideband->throttles);
	add_costs(recorder, figures);
	return stats;
}

struct record_stats recorder_stats(const struct recorder *recorder)
{
	return stats_until(recorder, now_ns());
}

static void update_figures(struct recorder *recorder, enum settling settling)
{
	struct replay *replay = &recorder->replay;
	u64 time = min(replay->stopped ? ~0ULL : replay->batch.horizon, recorder->stop_time);
	struct record_stats stats = stats_until(recorder, time);

	memory_collect(&recorder->memory, replay->profile, replay->start_time,
		       recorder->start_time + stats.figures[FIGURE_DURATION] * NSEC_PER_USEC);
	replay->accounts.has_lost = stats.figures[FIGURE_LOST] > stats.nr_skipped;
	accounts_settle(&replay->accounts, time, replay->stopped ? SETTLE_RUN : settling);
	for (enum figure i = 0; i < NR_FIGURES; i++)
		replay->profile->about.figures[i] =
			stats.figures[i] - (figure_is_peak(i) ? 0 : recorder->earlier_figures[i]);
}

void recorder_update_figures(struct recorder *recorder)
{
	update_figures(recorder, SETTLE_ROUND);
}

void recorder_end_period(struct recorder *recorder)
{
	replay_settle_names(&recorder->replay);
	update_figures(recorder, SETTLE_PERIOD);
}

void recorder_start_period(struct recorder *recorder)
{
	struct about *about = &recorder->replay.profile->about;

	about->start += about->figures[FIGURE_DURATION];
	recorder->replay.start_time += about->figures[FIGURE_DURATION] * NSEC_PER_USEC;
	for (enum figure i = 0; i < NR_FIGURES; i++)
		recorder->earlier_figures[i] += about->figures[i];
	memset(about->figures, 0, sizeof(about->figures));
	replay_restart(&recorder->replay);
	memory_carry_over(&recorder->memory, recorder->replay.profile);
}
