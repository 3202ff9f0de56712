// SPDX-License-Identifier: BSD-2-Clause
#include "cli/sinks.h"

#include "base/clock.h"
#include "cli/console.h"

/* With the tenth of a second for which a sample may wait in the kernel, less than a second. */
#define APPEND_INTERVAL (750 * NSEC_PER_MSEC)

/* Ctrl-C reaches a whole pipeline at once. What a dying reader is sent is lost without a trace. */
#define READER_DEATH_MSEC 200

#define MAX_TRIES 10

static void sink_init(struct sink *sink, const struct options *options, time_t date)
{
	*sink = (struct sink){
		.output = { .format = options->format, .stream_fd = -1, .place.folder_fd = -1 },
		.date = date,
		.file.fd = -1,
	};
}

static void sink_deinit(struct sink *sink)
{
	if (sink->stream)
		fclose(sink->stream);
	growing_file_deinit(&sink->file);
	recording_writer_deinit(&sink->writer);
	output_deinit(&sink->output);
	free(sink->chosen_path);
	free(sink->saved_to);
}

/* Done whenever a file is put in --output-dir, since the folder may have gone in the meantime. */
static int choose_dated(struct sink *sink, const struct options *options, struct error *error)
{
	char *folder __free = xasprintf("%s/", options->output_dir);
	int err = make_folders(options->output_dir, error);

	if (err)
		return err;
	output_deinit(&sink->output);
	free(sink->chosen_path);
	sink->chosen_path = dated_path(folder, sink->date, output_ending(options->format));
	err = output_init(&sink->output, sink->chosen_path, options->format, error);
	sink->output.is_dated = true;
	return err;
}

int sinks_init(struct sinks *sinks, const struct options *options, struct error *error)
{
	int err = 0;

	*sinks = (struct sinks){ .options = options, .view = options->view };
	for (size_t i = 0; i < options->outputs.count && !err; i++) {
		sink_init(vec_extend(&sinks->all, 1), options, 0);
		err = output_init(&vec_last(&sinks->all)->output, options->outputs.items[i],
				  options->format, error);
	}
	if (err || !options->output_dir)
		return err;
	sink_init(vec_extend(&sinks->all, 1), options, time(NULL));
	return choose_dated(vec_last(&sinks->all), options, error);
}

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

static struct profile *profile_of(const struct sinks *sinks)
{
	return sinks->recorder->replay.profile;
}

static struct report report_of(struct sinks *sinks)
{
	spelling_deinit(&sinks->view.spelling);
	spelling_add_files(&sinks->view.spelling, profile_of(sinks));
	return (struct report){ .profile = profile_of(sinks), .view = &sinks->view };
}

static bool is_recording(const struct sink *sink)
{
	return sink->output.format == &recording_format;
}

/* A pipe's reader may go, and then all that it was sent is written again to a file. */
static bool needs_all_samples(const struct output *output)
{
	return output->format->needs & NEEDS_SAMPLES &&
	       (output->format != &recording_format || output->stream_fd >= 0);
}

static int put_once(struct sinks *sinks, struct sink *sink, struct error *error)
{
	struct file_content content = growing_file_content(&sink->file);
	struct report report = report_of(sinks);

	if (!is_recording(sink))
		return output_write(&sink->output, &report, error);
	if (growing_file_move(&sink->file, put_file(&sink->output.place, !sink->date, &content)))
		return 0;
	return error_from_errno(error, "cannot write %s", sink->output.name);
}

/* Writes all that there is so far. Another run may take a dated name, or a cleaner the folder. */
static int put_whole(struct sinks *sinks, struct sink *sink, struct error *error)
{
	int err, tries = 0;

	if (!sink->date)
		return put_once(sinks, sink, error);
	do
		err = choose_dated(sink, sinks->options, error) ?: put_once(sinks, sink, error);
	while ((err == -EEXIST || err == -ENOENT) && ++tries < MAX_TRIES);
	return err;
}

static bool rescue_recording(struct sink *sink)
{
	struct file_content content = growing_file_content(&sink->file);

	return growing_file_move(&sink->file,
				 output_rescue_content(&sink->output, content, &sink->saved_to));
}

/* Our descriptor still leads to the removed file's content. The run goes on in a copy of it. */
static int restore(struct sinks *sinks, struct sink *sink, struct error *error)
{
	char *name __free = xstrdup(sink->output.name);
	int err;

	sink->nr_written = sinks->nr_rotated;
	if (sink->date) {
		err = put_whole(sinks, sink, error);
		if (!err)
			log_warning("%s was removed, and has been written again as %s", name,
				    sink->chosen_path);
		return err;
	}
	if (!rescue_recording(sink))
		return error_set(error, ENOENT, "%s was removed", name);
	console_say("%s was removed; the recording goes on in %s", name, sink->saved_to);
	free(sink->chosen_path);
	sink->output.name = sink->chosen_path = xstrdup(sink->saved_to);
	sinks->has_failed = true;
	return 0;
}

static int flush_file(struct sinks *sinks, struct sink *sink, struct error *error)
{
	struct growing_file *file = &sink->file;

	if (file->fd < 0)
		return put_whole(sinks, sink, error);
	if (growing_file_is_damaged(file)) {
		sink->nr_written = sinks->nr_rotated;
		return error_set(
			error, EIO,
			"another program has overwritten %s; the times of its samples are lost",
			sink->output.name);
	}
	if (is_unlinked(file->fd))
		return restore(sinks, sink, error);
	if (growing_file_flush(file))
		return 0;
	return error_from_errno(error, "cannot write %s", sink->output.name);
}

static void add_to_file(struct sinks *sinks, struct sink *sink, bool is_last)
{
	FILE *stream = growing_file_stream(&sink->file);

	recording_append(&sink->writer, stream, profile_of(sinks), is_last);
	fclose(stream);
}

static int append(struct sinks *sinks, struct sink *sink, bool is_last, struct error *error)
{
	if (sink->output.stream_fd < 0) {
		add_to_file(sinks, sink, is_last);
		return flush_file(sinks, sink, error);
	}
	sink->stream = sink->stream ?: output_open(&sink->output, error);
	if (!sink->stream)
		return -ENOMEM;
	errno = 0;
	recording_append(&sink->writer, sink->stream, profile_of(sinks), is_last);
	if (fflush(sink->stream) || ferror(sink->stream))
		return error_from_errno(error, "cannot write %s", sink->output.name);
	if (!is_last || !output_check_stream(&sink->output, error))
		return 0;
	sink->nr_written = 0;
	return -ENOENT;
}

/* Notes how a write went. A sink that has failed ends the run, and is rescued then. */
static void settle(struct sinks *sinks, struct sink *sink, int err, const struct error *error)
{
	if (!err) {
		sink->nr_written = recorder_stats(sinks->recorder).nr_samples;
		return;
	}
	console_fail(error, EXIT_FAILURE);
	sink->has_failed = sinks->has_failed = sinks->must_stop = true;
}

/* If a pipe fails, the run ends for that, and it is told of then. */
static void append_to(struct sinks *sinks, struct sink *sink)
{
	struct error error;
	int err;

	if (!is_recording(sink) || sink->has_failed)
		return;
	err = append(sinks, sink, false, &error);
	if (!err || !output_is_pipe(&sink->output))
		settle(sinks, sink, err, &error);
}

void sinks_start(struct sinks *sinks, struct recorder *recorder)
{
	u64 rotate = sinks->options->rotate;

	sinks->recorder = recorder;
	sinks->drops_samples = !any_sink(sinks, needs_all_samples);
	sinks->append_time = recorder->start_time + APPEND_INTERVAL;
	sinks->rotate_time = rotate ? recorder->start_time + rotate : ~0ULL;
	vec_for_each(sink, &sinks->all)
		append_to(sinks, sink);
}

static int complete(struct sinks *sinks, struct sink *sink, struct error *error)
{
	return is_recording(sink) ? append(sinks, sink, true, error) :
				    put_whole(sinks, sink, error);
}

static void append_all(struct sinks *sinks)
{
	recorder_update_statistics(sinks->recorder);
	vec_for_each(sink, &sinks->all) {
		append_to(sinks, sink);
		if (sinks->drops_samples)
			recording_rewind_samples(&sink->writer);
	}
	if (sinks->drops_samples)
		profile_clear_timeline(profile_of(sinks));
}

/* The one sink is in --output-dir. If it fails, its period lasts until the run has stopped. */
static void rotate(struct sinks *sinks)
{
	struct sink *sink = sinks->all.items;
	struct error error;

	recorder_end_period(sinks->recorder);
	append_to(sinks, sink);
	if (sink->has_failed)
		return;
	settle(sinks, sink, complete(sinks, sink, &error), &error);
	if (sink->has_failed) {
		sink->file.pending.count = 0; /* of a recording, that is its end mark alone */
		return;
	}
	log_debug("wrote %s", sink->chosen_path);
	sinks->nr_rotated = sink->nr_written;
	sink_deinit(sink);
	recorder_start_period(sinks->recorder);
	sink_init(sink, sinks->options, (time_t)(profile_of(sinks)->metadata.start / 1000000));
	sink->nr_written = sinks->nr_rotated;
	append_to(sinks, sink);
}

void sinks_keep_up(struct sinks *sinks)
{
	u64 now = sinks->recorder->replay.batch.horizon;

	if (sinks->must_stop)
		return;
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

static bool rescue(struct sinks *sinks, struct sink *sink)
{
	struct report report = report_of(sinks);
	struct profile untimed = *report.profile;

	free(sink->saved_to);
	sink->saved_to = NULL;
	if (sink->file.fd >= 0 || sink->file.pending.count) {
		if (!growing_file_is_damaged(&sink->file))
			return rescue_recording(sink);
		/* The samples that the file had taken were dropped, but their weights were not. */
		if (sinks->drops_samples) {
			untimed.keeps_samples = false;
			untimed.timeline = (struct timeline){};
			untimed.readings.count = 0;
			report.profile = &untimed;
		}
	}
	return output_rescue(&sink->output, &report, &sink->saved_to);
}

static void finish_sink(struct sinks *sinks, struct sink *sink, bool interrupted)
{
	bool lost_reader = interrupted && output_reader_gone(&sink->output, READER_DEATH_MSEC);
	struct error error;
	int err;

	if (sink->has_failed) {
		if (is_recording(sink) && !sink->stream)
			add_to_file(sinks, sink, true);
		rescue(sinks, sink);
		return;
	}
	err = complete(sinks, sink, &error);
	/* Ctrl-C ends the reader of a pipe too, and that is no error once the profile is saved. */
	if (!err || !rescue(sinks, sink) || !lost_reader)
		settle(sinks, sink, err, &error);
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
		if (sink->has_failed && (is_recording(sink) || sink->nr_written || !sink->saved_to))
			written = xasprintf("; %llu written to %s", sink->nr_written,
					    sink->date ? sinks->options->output_dir :
							 sink->output.name);
		text = xasprintf("%s%s%s%s", before, written ?: "",
				 sink->saved_to ? "; saved to " : "", sink->saved_to ?: "");
	}
	return text;
}
