// SPDX-License-Identifier: BSD-2-Clause
#include "cli/sinks.h"

#include "base/clock.h"
#include "cli/console.h"

/* With the tenth of a second for which a sample may wait in the kernel, less than a second. */
#define APPEND_INTERVAL (750 * NSEC_PER_MSEC)

/* Ctrl-C reaches a whole pipeline at once. What a dying reader is sent is lost without a trace. */
#define READER_DEATH_MSEC 200

static int init_dated(struct sink *sink, const struct options *options, time_t time,
		      struct error *error)
{
	char *folder __free = xasprintf("%s/", options->output_dir);
	char *path = output_dated_path(folder, time, options->format);

	*sink = (struct sink){ .dated_path = path };
	return output_init(&sink->output, path, options->format, error);
}

static void sink_deinit(struct sink *sink)
{
	if (sink->stream)
		fclose(sink->stream);
	recording_writer_deinit(&sink->writer);
	output_deinit(&sink->output);
	free(sink->dated_path);
}

int sinks_init(struct sinks *sinks, const struct options *options, struct error *error)
{
	int err = 0;

	*sinks = (struct sinks){ .options = options };
	for (size_t i = 0; i < options->outputs.count && !err; i++) {
		vec_push(&sinks->all, (struct sink){});
		err = output_init(&vec_last(&sinks->all)->output, options->outputs.items[i],
				  options->format, error);
	}
	if (err || !options->output_dir)
		return err;
	return output_make_folder(options->output_dir, error) ?:
		       init_dated(vec_extend(&sinks->all, 1), options, time(NULL), error);
}

void sinks_deinit(struct sinks *sinks)
{
	vec_for_each(sink, &sinks->all)
		sink_deinit(sink);
	vec_deinit(&sinks->all);
	free(sinks->saved_to);
}

bool any_sink(const struct sinks *sinks, bool (*is)(const struct output *))
{
	vec_for_each(sink, &sinks->all)
		if (is(&sink->output))
			return true;
	return false;
}

static struct profile *profile_of(const struct sinks *sinks)
{
	return sinks->recorder->replay.profile;
}

static int append(struct sinks *sinks, struct sink *sink, bool is_last, struct error *error)
{
	errno = 0;
	recording_append(&sink->writer, sink->stream, profile_of(sinks), is_last);
	if (!fflush(sink->stream) && !ferror(sink->stream))
		return 0;
	return error_from_errno(error, "cannot write %s", sink->output.name);
}

/* A pipe's reader may go, and then all that it was sent is written again to a file. */
static bool needs_all_samples(const struct output *output)
{
	return output->format->needs & NEEDS_SAMPLES &&
	       (output->format != &recording_format || output->stream_fd >= 0);
}

/* What a recording's file has taken stays there. Any other profile is tried in a file of its own.
 */
static void fail(struct sinks *sinks, struct sink *sink, bool is_expected,
		 const struct error *error)
{
	struct report report = { .profile = profile_of(sinks), .view = &sinks->options->view };

	sink->has_failed = true;
	if (!sinks->saved_to && !(sink->stream && sinks->drops_samples))
		sinks->saved_to = output_rescue(&sink->output, &report);
	if (is_expected && sinks->saved_to)
		return;
	console_fail(error, EXIT_FAILURE);
	sinks->has_failed = true;
}

/* If a pipe fails, the run ends for that, and it is told of then. */
static void append_to(struct sinks *sinks, struct sink *sink)
{
	struct error error;

	if (sink->stream && !sink->has_failed && append(sinks, sink, false, &error) &&
	    !output_is_pipe(&sink->output))
		fail(sinks, sink, false, &error);
}

static void start_sink(struct sinks *sinks, struct sink *sink)
{
	struct error error;

	if (sink->output.format != &recording_format)
		return;
	sink->stream = output_open(&sink->output, &error);
	if (!sink->stream)
		fail(sinks, sink, false, &error);
	append_to(sinks, sink);
}

void sinks_start(struct sinks *sinks, struct recorder *recorder)
{
	u64 rotate = sinks->options->rotate;

	sinks->recorder = recorder;
	sinks->drops_samples = !any_sink(sinks, needs_all_samples);
	sinks->append_time = recorder->start_time + APPEND_INTERVAL;
	sinks->rotate_time = rotate ? recorder->start_time + rotate : ~0ULL;
	vec_for_each(sink, &sinks->all)
		start_sink(sinks, sink);
}

static void finish_sink(struct sinks *sinks, struct sink *sink, bool interrupted)
{
	struct report report = { .profile = profile_of(sinks), .view = &sinks->options->view };
	bool is_expected = interrupted && output_reader_gone(&sink->output, READER_DEATH_MSEC);
	struct error error;

	if (sink->has_failed)
		return;
	if (sink->stream ? append(sinks, sink, true, &error) :
			   output_write(&sink->output, &report, &error))
		fail(sinks, sink, is_expected, &error);
}

static void append_all(struct sinks *sinks)
{
	recorder_update_figures(sinks->recorder);
	vec_for_each(sink, &sinks->all) {
		append_to(sinks, sink);
		if (sinks->drops_samples)
			recording_rewind_samples(&sink->writer);
	}
	if (sinks->drops_samples)
		profile_clear_timeline(profile_of(sinks));
}

/* The one sink is in --output-dir. */
static void rotate(struct sinks *sinks)
{
	struct sink *sink = sinks->all.items;
	struct error error;

	recorder_end_period(sinks->recorder);
	finish_sink(sinks, sink, false);
	if (sinks->has_failed)
		return;
	log_debug("wrote %s", sink->dated_path);
	sink_deinit(sink);
	recorder_start_period(sinks->recorder);
	/* If the file cannot be made, the run ends, and what little it has by then is rescued. */
	if (init_dated(sink, sinks->options, (time_t)(profile_of(sinks)->about.start / 1000000),
		       &error)) {
		console_fail(&error, EXIT_FAILURE);
		sinks->has_failed = true;
		return;
	}
	start_sink(sinks, sink);
}

void sinks_keep_up(struct sinks *sinks)
{
	u64 now = sinks->recorder->replay.batch.horizon;

	/* A run that ends with a period does not start another. */
	if (now >= sinks->rotate_time && sinks->rotate_time < recorder_deadline(sinks->recorder)) {
		rotate(sinks);
		while (sinks->rotate_time <= now)
			sinks->rotate_time += sinks->options->rotate;
	} else if (now >= sinks->append_time) {
		append_all(sinks);
		sinks->append_time = now + APPEND_INTERVAL;
	}
}

void sinks_finish(struct sinks *sinks, bool interrupted)
{
	vec_for_each(sink, &sinks->all)
		finish_sink(sinks, sink, interrupted);
}
