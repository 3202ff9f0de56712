// SPDX-License-Identifier: BSD-2-Clause
#include "output/sinks.h"

#include "base/log.h"

/* Ctrl-C reaches a whole pipeline at once, and bytes sent to a dying reader are silently lost. */
#define READER_DEATH_MSEC 200

void sinks_deinit(struct sinks *sinks)
{
	vec_for_each(sink, &sinks->all)
		sink_deinit(sink);
	vec_deinit(&sinks->all);
	spelling_deinit(&sinks->view.spelling);
}

bool any_sink(const struct sinks *sinks, bool (*is)(const struct output *))
{
	vec_for_each(sink, &sinks->all)
		if (is(&sink->output))
			return true;
	return false;
}

/* A piped recording needs them too: if the reader goes away, the whole run is written to a file. */
static bool needs_samples(const struct sinks *sinks)
{
	vec_for_each(sink, &sinks->all)
		if (sink_is_recording(sink) ? sink->output.stream_fd >= 0 :
					      sink->output.format->needs & NEEDS_SAMPLES)
			return true;
	return false;
}

static struct report report_of(struct sinks *sinks)
{
	spelling_deinit(&sinks->view.spelling);
	spelling_add_files(&sinks->view.spelling, sinks->profile);
	return (struct report){ .profile = sinks->profile, .view = &sinks->view };
}

static void note_result(struct sinks *sinks, struct sink *sink, int result,
			const struct error *error)
{
	if (result) {
		sinks->tell("%s", error->message);
		sinks->has_failed = true;
	}
	if (result < 0)
		sink->has_failed = sinks->must_stop = true;
	else
		sink->nr_written = *sinks->nr_samples;
}

/* A broken pipe is not reported here. It ends the run, and sinks_finish() reports it. */
static void append_to(struct sinks *sinks, struct sink *sink)
{
	struct report report = { .profile = sinks->profile, .view = &sinks->view };
	struct error error;
	int result;

	if (!sink_is_recording(sink) || sink->has_failed)
		return;
	result = sink->type->append(sink, &report, false, &error);
	if (!result || !output_is_pipe(&sink->output))
		note_result(sinks, sink, result, &error);
}

void sinks_append(struct sinks *sinks)
{
	vec_for_each(sink, &sinks->all)
		append_to(sinks, sink);
	if (needs_samples(sinks))
		return;
	vec_for_each(sink, &sinks->all)
		recording_rewind_samples(&sink->writer);
	profile_clear_timeline(sinks->profile);
}

static int complete(struct sinks *sinks, struct sink *sink, struct error *error)
{
	struct report report = report_of(sinks);

	return sink_is_recording(sink) ? sink->type->append(sink, &report, true, error) :
					 sink->type->put(sink, &report, error);
}

bool sinks_end_period(struct sinks *sinks)
{
	struct sink *sink = sinks->all.items;
	struct error error;

	append_to(sinks, sink);
	if (sink->has_failed)
		return false;
	note_result(sinks, sink, complete(sinks, sink, &error), &error);
	if (sink->has_failed)
		sink->file.pending.count = 0; /* only the end of a recording can be pending here */
	else
		log_debug("wrote %s", sink->chosen_path);
	return !sink->has_failed;
}

void sinks_start_period(struct sinks *sinks)
{
	sink_start_period(sinks->all.items, (time_t)(sinks->profile->metadata.start / 1000000));
	append_to(sinks, sinks->all.items);
}

static bool rescue(struct sinks *sinks, struct sink *sink)
{
	return sink_rescue(sink, report_of(sinks), !needs_samples(sinks));
}

static void finish_sink(struct sinks *sinks, struct sink *sink, bool interrupted)
{
	bool lost_reader = interrupted && output_reader_gone(&sink->output, READER_DEATH_MSEC);
	struct error error;
	int result;

	if (sink->has_failed) {
		if (sink_is_recording(sink) && !sink->stream)
			sink_queue(sink, sinks->profile, true);
		rescue(sinks, sink);
		return;
	}
	result = complete(sinks, sink, &error);
	/* Ctrl-C ends the reader of a pipe too, and that is no error once the profile is saved. */
	if (result >= 0 || !rescue(sinks, sink) || !lost_reader)
		note_result(sinks, sink, result, &error);
}

void sinks_finish(struct sinks *sinks, bool interrupted)
{
	vec_for_each(sink, &sinks->all)
		finish_sink(sinks, sink, interrupted);
}

char *sinks_describe_failures(const struct sinks *sinks)
{
	char *text = xstrdup("");

	vec_for_each(sink, &sinks->all) {
		char *before __free = text, *written __free = NULL;

		/* Any other format is written whole or not at all. */
		if (sink->has_failed &&
		    (sink_is_recording(sink) || sink->nr_written || !sink->saved_to))
			written = xasprintf("; %llu written to %s", sink->nr_written,
					    sink->folder ?: sink->output.name);
		text = xasprintf("%s%s%s%s", before, written ?: "",
				 sink->saved_to ? "; saved to " : "", sink->saved_to ?: "");
	}
	return text;
}
