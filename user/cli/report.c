// SPDX-License-Identifier: BSD-2-Clause
#include "cli/report.h"

#include <signal.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/names_hint.h"
#include "format/input.h"
#include "output/output.h"
#include "profile/folded_owner.h"
#include "profile/merge.h"
#include "profile/state.h"
#include "profile/unit_check.h"
#include "report/diff.h"

/* Counts the inputs that are folded text, or were made from it, and how many have each detail. */
struct text_tally {
	size_t count;
	size_t with_lines;
	size_t with_pids;
	size_t with_threads;
	size_t with_perf_ids; /* NAME-PID/TID, which has the thread in the first frame */
};

struct job {
	struct options *options;
	VEC(struct output) outputs;
	unsigned int needs; /* enum format_needs */
	struct text_tally texts;
	struct unit_check units;
	bool has_recording;
	size_t nr_empty;
	struct withheld_modes withheld;
	struct error error;
};

static int job_init(struct job *job, struct options *options)
{
	size_t nr_stdin = 0;

	*job = (struct job){ .options = options,
			     .needs = options->filter.has_time ? NEEDS_SAMPLES : 0 };
	if (options->subcommand == SUBCOMMAND_REPORT)
		job->needs |= options_needs(options);
	job->units.is_diff = options->subcommand == SUBCOMMAND_DIFF;
	job->units.compares_shares = job->units.is_diff && options->view.normalize;
	/* So that a write fails, its file is cleared away, and the other outputs are written. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	vec_for_each(path, &options->inputs)
		nr_stdin += !strcmp(*path, "-");
	if (nr_stdin > 1)
		return error_set(&job->error, EINVAL, "standard input can be read only once");
	vec_for_each(path, &options->outputs)
		if (output_init(vec_extend(&job->outputs, 1), *path, options->format, &job->error))
			return -EINVAL;
	return 0;
}

static void tally_text(struct text_tally *texts, const struct profile *profile)
{
	bool lines = false, pids = true, threads = true, perf_ids = false;

	for (u32 frame = 0; frame < profile->frames.count; frame++)
		lines |= !!profile_frame(profile, frame)->line;
	for (u32 site = 0; site < profile->sites.count; site++) {
		const struct thread *thread =
			profile_thread(profile, profile_site(profile, site)->thread);

		perf_ids |= thread->spelling >= SPELLING_PERF;
		pids &= thread->pid || folded_has_pid_0(profile, thread) ||
			thread->spelling >= SPELLING_PERF;
		threads &= thread_has_tid(thread) || thread->spelling >= SPELLING_PERF;
	}
	texts->count++;
	texts->with_lines += lines;
	texts->with_pids += pids;
	texts->with_threads += threads;
	texts->with_perf_ids += perf_ids;
}

static void drop_idle_options(struct job *job, bool is_diff)
{
	const struct text_tally *texts = &job->texts;
	struct view *view = &job->options->view;
	/* In a diff, both sides need the detail. Otherwise they would have no stack in common. */
	size_t needed = is_diff ? texts->count : !job->has_recording;
	size_t with_group = view->group_by == GROUP_BY_PID ? texts->with_pids : 0;

	if (view->threads && texts->with_threads < needed) {
		log_warning("--threads has no effect: the folded text has no threads");
		view->threads = false;
	}
	if (view->group_by != GROUP_BY_NAME && with_group < needed) {
		log_warning(
			"--group-by has no effect: the folded text has only its first frames to go by");
		view->group_by = GROUP_BY_NAME;
		job->options->has_group_by = false;
	}
}

/* Folded text is shown as it was written, as far as the inputs agree. */
static void settle_view(struct job *job)
{
	const struct text_tally *texts = &job->texts;
	struct view *view = &job->options->view;
	bool is_diff = job->options->subcommand == SUBCOMMAND_DIFF;
	size_t needed = is_diff ? texts->count : 1;

	if (!texts->count)
		return;
	drop_idle_options(job, is_diff);
	view->lines |= texts->with_lines >= needed;
	view->as_written =
		texts->with_perf_ids >= needed && !job->options->has_group_by && !view->threads;
	view->threads |= texts->with_threads == texts->count && !texts->with_perf_ids;
	if (!job->options->has_group_by && texts->with_pids >= needed)
		view->group_by = GROUP_BY_PID;
}

void warn_if_cut(const struct input *input, const struct profile *profile)
{
	if (input->is_cut)
		log_warning("%s is cut off, or still being written; its first %llu %s read",
			    input->name, profile->nr_samples,
			    profile->nr_samples == 1 ? "sample was" : "samples were");
}

static void warn_of_gaps(const struct input *input, const struct profile *profile)
{
	const u64 *statistics = profile->metadata.statistics;
	const char *name = input->name;

	warn_if_cut(input, profile);
	if (!input->is_cut && !profile->nr_samples)
		log_warning("%s holds no samples", name);
	if (statistics[STAT_LOST])
		log_warning("%s lacks %llu %s lost while it was recorded", name,
			    statistics[STAT_LOST],
			    statistics[STAT_LOST] == 1 ? "sample that was" : "samples that were");
	if (statistics[STAT_THROTTLES])
		log_warning("%s has gaps: the kernel paused sampling %llu time%s", name,
			    statistics[STAT_THROTTLES], plural(statistics[STAT_THROTTLES]));
}

/*
 * An output gets no permission that an input lacks, since any frame of folded text may be a command
 * line. The output's group may differ from the input's, so the group gets no more than others.
 */
static void withhold_like(struct job *job, const struct profile *profile, mode_t mode)
{
	mode_t lacking = ~mode | (mode & S_IROTH ? 0 : S_IRWXG);

	job->withheld.from_private |= lacking;
	if (!*metadata_kind(&profile->metadata))
		job->withheld.from_public |= lacking;
}

/*
 * Reads into the new @profile. An empty file, as from an idle period, is only a warning in a merge.
 */
static int load(struct job *job, const char *path, struct profile *profile)
{
	struct input input;
	int err;

	err = input_read(&input, path, job->needs, profile, &job->error);
	if (err == -ENODATA && ++job->nr_empty < job->options->inputs.count) {
		log_warning("%s, and counts as no samples", job->error.message);
		return 0;
	}
	if (err || unit_check_add(&job->units, profile, input.name, &job->error) ||
	    filter_check(&job->options->filter, profile, input.name, &job->error))
		return -EINVAL;
	if (*metadata_kind(&profile->metadata))
		job->has_recording = true;
	else if (profile->nr_samples)
		tally_text(&job->texts, profile);
	withhold_like(job, profile, input.mode);
	warn_of_gaps(&input, profile);
	return 0;
}

static bool is_blank(const struct profile *profile)
{
	return !profile->nr_samples && !*metadata_kind(&profile->metadata);
}

/* Merges @from into @into. Afterwards, @from can only be freed. */
static int absorb(struct job *job, struct profile *into, struct profile *from)
{
	struct profile blank = *into;

	if (is_blank(from))
		return 0;
	if (is_blank(into)) {
		*into = *from;
		*from = blank;
		return 0;
	}
	if (!profile_merge_fits(into, from))
		return error_set(
			&job->error, EOVERFLOW,
			"the inputs' weights are too large to merge; their sum must be under 2^62");
	profile_merge(into, from);
	return 0;
}

static bool replaces_an_input(const struct job *job)
{
	struct stat in, out;

	vec_for_each(output, &job->outputs) {
		if (output->stream_fd >= 0 ||
		    fstatat(output->place.folder_fd, output->place.name, &out, 0))
			continue;
		vec_for_each(path, &job->options->inputs)
			if (!stat(strcmp(*path, "-") ? *path : "/dev/stdin", &in) &&
			    in.st_dev == out.st_dev && in.st_ino == out.st_ino)
				return true;
	}
	return false;
}

static int apply_filter(struct job *job, struct profile *profile, const char *name)
{
	const struct options *options = job->options;
	u64 duration = profile->metadata.statistics[STAT_DURATION];
	bool had_samples = profile->nr_samples;

	if (!had_samples && !profile->readings.count)
		return 0;
	if (filter_apply(&options->filter, &options->view, profile, &job->error))
		return -EINVAL;
	if (profile->nr_samples || !had_samples)
		return 0;
	if (replaces_an_input(job))
		return error_set(&job->error, ENODATA,
				 "no sample of %s matches the filters, so no input is overwritten",
				 name);
	if (options->filter.has_time && options->filter.from >= duration)
		log_warning("no sample of %s matches --time: it ends at %.2f s", name,
			    (double)duration / 1e6);
	else if (options->filter.states && !(options->filter.states & 1U << STATE_RUNNING) &&
		 *metadata_kind(&profile->metadata) && profile->metadata.mode == MODE_CPU)
		log_warning("%s has no waits for --state; record with --mode wall or offcpu", name);
	else
		log_warning("no sample of %s matches the filters", name);
	return 0;
}

/* Writes the outputs unless there was an error, and returns the exit status. */
static int job_finish(struct job *job, int err, const struct profile *sides)
{
	struct report report = { &sides[AFTER], job->units.is_diff ? &sides[BEFORE] : NULL,
				 &job->options->view, job->withheld };
	int status = err ? console_fail(&job->error, EXIT_FAILURE) : EXIT_SUCCESS;
	bool has_table = false;

	vec_for_each(output, &job->outputs) {
		int write_err = err ? 0 : output_write(output, &report, &job->error);

		/* A reader such as head(1) has had all that it wants. */
		if (write_err && write_err != -EPIPE)
			status = console_fail(&job->error, EXIT_FAILURE);
		has_table |= output->format->is_table;
		output_deinit(output);
	}
	if (status == EXIT_SUCCESS && has_table && !report.before)
		hint_at_missing_names(report.profile, report.view);
	vec_deinit(&job->outputs);
	spelling_deinit(&job->options->view.spelling);
	return status;
}

/* A diff has one input on each side. A report merges all its inputs into the side AFTER. */
static int load_all(struct job *job, struct profile *sides)
{
	const struct metadata *merged = &sides[AFTER].metadata;

	vec_for_each(path, &job->options->inputs) {
		bool is_before = job->units.is_diff && path == job->options->inputs.items;
		struct profile one __cleanup(profile_deinit);

		profile_init(&one);
		if (load(job, *path, &one) || absorb(job, &sides[is_before ? BEFORE : AFTER], &one))
			return -EINVAL;
	}
	if (unit_check_finish(&job->units, &job->error))
		return -EINVAL;
	if (job->units.has_many_rates && merged->period && !job->units.is_diff)
		log_note("the rates differ, so all samples are scaled to the highest, %.0f Hz",
			 (double)NSEC_PER_SEC / (double)merged->period);
	return 0;
}

static int apply_view(struct job *job, struct profile *sides)
{
	const struct options *options = job->options;
	struct spelling *spelling = &job->options->view.spelling;
	bool is_merged = options->inputs.count > 1 && !job->units.is_diff;

	settle_view(job);
	/* A path that needs more folders on one side gets them on the other side too. */
	do
		spelling_add_files(spelling, &sides[BEFORE]);
	while (spelling_add_files(spelling, &sides[AFTER]));
	return apply_filter(job, &sides[BEFORE], input_name(*options->inputs.items)) ?:
		       apply_filter(job, &sides[AFTER],
				    is_merged ? "the inputs" :
						input_name(*vec_last(&options->inputs)));
}

int run_report(struct options *options)
{
	struct profile sides[NR_SIDES];
	struct job job;
	int err, status;

	profile_init(&sides[BEFORE]);
	profile_init(&sides[AFTER]);
	err = job_init(&job, options) ?: load_all(&job, sides);
	status = job_finish(&job, err ?: apply_view(&job, sides), sides);
	profile_deinit(&sides[BEFORE]);
	profile_deinit(&sides[AFTER]);
	return status;
}
