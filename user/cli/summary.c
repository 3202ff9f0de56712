// SPDX-License-Identifier: BSD-2-Clause
#include "cli/summary.h"

#include <stdio.h>

#include "base/clock.h"
#include "cli/console.h"

static const char *const end_reasons[WALK_NR_ENDS] = {
	[WALK_ENTRY] = "reached their entry point",
	[WALK_NO_STACK] = "had no user part",
	[WALK_DEPTH] = "were deeper than --max-depth",
	[WALK_UNREADABLE] = "ran into memory that could not be read",
	[WALK_NO_TABLE] = "ended in code with no unwind table and no frame pointer",
	[WALK_BAD_RULE] = "ended at an unwind rule that could not be followed",
	[WALK_COMPAT] = "were of 32-bit programs",
	[WALK_NOT_CODE] = "led to an address that is not known as code",
	[WALK_REMAPPED] = "went through a library that had just been replaced",
};

static char *describe_target(const struct target *target, const struct command *command)
{
	bool threads = target->options->tids.count;

	if (command->path)
		return xasprintf("%s (pid %d)", command->path, command->pid);
	if (target->cgroup.id)
		return xasprintf("cgroup %s", target->cgroup.path);
	if (target->options->all)
		return xstrdup("everything");
	if (target->tasks.count == 1)
		return xasprintf("%s %u", threads ? "thread" : "process", target->tasks.items->id);
	return xasprintf("%zu %s", target->tasks.count, threads ? "threads" : "processes");
}

static char *describe_rate(const struct record_options *options)
{
	const char *event = options->event == &cpu_clock ? "" : options->event->name;
	double rate;

	if (options->event_period)
		return xasprintf("every %llu %s", options->event_period, event);
	if (!options->period)
		return xasprintf("on %s", event);
	rate = (double)NSEC_PER_SEC / (double)options->period;
	return xasprintf(rate < 1000 ? "at %.4g Hz%s%s" : "at %.0f Hz%s%s", rate,
			 *event ? " on " : "", event);
}

void say_opening(const struct target *target, const struct command *command)
{
	char *what __free = describe_target(target, command);
	char *how __free = describe_rate(target->options);

	log_note("sampling %s %s", what, how);
}

/* The share is rounded down, so that 100.0% means all. */
static char *describe(const struct record_stats *stats)
{
	const struct sample_counts *samples = &stats->samples;
	u64 permille = samples->written ? 1000 * samples->complete / samples->written : 1000;

	return xasprintf("%llu samples in %.2f s, %llu.%llu%% complete, %llu lost",
			 samples->written, (double)stats->duration / NSEC_PER_SEC, permille / 10,
			 permille % 10, stats->lost);
}

void say_progress(const struct record_stats *stats)
{
	char *text __free = describe(stats);

	console_show_progress(text);
}

static void say_details(const struct record_stats *stats)
{
	const struct sample_counts *samples = &stats->samples;

	log_debug("samples: %llu taken, %llu written, %llu lost, %llu by the cold path",
		  stats->taken, samples->written, stats->lost, samples->cold);
	for (size_t end = 0; end < WALK_NR_ENDS; end++)
		if (samples->by_end[end])
			log_debug("stacks: %llu %s", samples->by_end[end], end_reasons[end]);
	if (samples->with_eval)
		log_debug("interpreters: %llu samples hold an eval frame, %llu lack their frames",
			  samples->with_eval, samples->unread);
	if (samples->deep_kernel)
		log_debug("stacks: %llu were deeper than the kernel walks its own",
			  samples->deep_kernel);
}

static void say_losses(const struct record_stats *stats)
{
	if (stats->lost)
		log_warning(
			"%llu samples did not fit in the buffer; raise --buffer-size or lower the rate",
			stats->lost);
	/* A few always meet an interpreter in the middle of a call. */
	if (stats->samples.unread > 2 + stats->samples.with_eval / 100)
		log_warning(
			"the interpreted frames of %llu samples could not be read, and show as [eval]",
			stats->samples.unread);
	if (stats->sideband_overflows)
		log_warning(
			"the buffer for records of mappings and processes filled up %llu times, and some were lost; stacks may be truncated",
			stats->sideband_overflows);
	if (stats->throttles)
		log_warning(
			"the kernel paused sampling %llu times, as it went over kernel.perf_event_max_sample_rate; lower the rate",
			stats->throttles);
}

void say_closing(const struct record_stats *stats, const char *saved_to)
{
	char *text __free = describe(stats);

	say_details(stats);
	say_losses(stats);
	if (saved_to)
		console_say("%s; saved to %s", text, saved_to);
	else
		log_note("%s", text);
}
