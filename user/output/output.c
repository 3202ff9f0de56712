// SPDX-License-Identifier: BSD-2-Clause
#include "output/output.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/gzip.h"
#include "base/io.h"
#include "base/text.h"

#define STALL_MSEC 200
#define BUFFER_SIZE (256 * KiB) /* stdio's own buffer writes one block at a time */

/* The descriptor that "-", /dev/stdout or a shell's >(...) stands for, or -1. */
static int named_descriptor(const char *path)
{
	if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
		return STDOUT_FILENO;
	if (!strcmp(path, "/dev/stderr"))
		return STDERR_FILENO;
	if (has_prefix(path, "/dev/fd/") || has_prefix(path, "/proc/self/fd/"))
		return (int)strtol(base_name(path), NULL, 10);
	return -1;
}

bool is_unlinked(int fd)
{
	struct stat st;

	return !fstat(fd, &st) && S_ISREG(st.st_mode) && !st.st_nlink;
}

static bool use_descriptor(struct output *output, int fd)
{
	output->stream_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	output->had_name = !is_unlinked(fd);
	if (output->stream_fd >= 0 && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
		return true;
	errno = EBADF;
	return false;
}

int output_init(struct output *output, const char *path, const struct format *format,
		struct error *error)
{
	int fd = named_descriptor(path), err;

	*output = (struct output){
		.name = fd == STDOUT_FILENO ? "standard output" : path,
		.format = format_for_path(path, format),
		.stream_fd = -1,
		.place.folder_fd = -1,
	};
	output->is_gzipped = output->format->is_gzipped || (has_suffix_in_any_case(path, ".gz") &&
							    output->format != &recording_format);
	if (fd >= 0 && !use_descriptor(output, fd))
		return error_from_errno(error, "cannot write %s", output->name);
	if (fd >= 0 && output->format->is_binary && isatty(fd))
		return error_set(error, EINVAL,
				 "the %s format is not for a terminal; use -o FILE%s",
				 output->format->name, output->format->endings[0]);
	if (fd >= 0)
		return 0;

	err = safe_path_find(&output->place, path, error);
	if (err)
		return err;
	if (output->place.mode && !S_ISREG(output->place.mode))
		output->stream_fd = openat(output->place.folder_fd, output->place.name,
					   O_WRONLY | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
	else if (can_create_beside(&output->place))
		return 0;
	return output->stream_fd < 0 ? error_from_errno(error, "cannot write %s", output->name) : 0;
}

void output_deinit(struct output *output)
{
	close_fd(&output->stream_fd);
	safe_path_deinit(&output->place);
}

bool output_is_stdout(const struct output *output)
{
	struct stat ours, standard;

	return !fstat(output->stream_fd, &ours) && !fstat(STDOUT_FILENO, &standard) &&
	       ours.st_dev == standard.st_dev && ours.st_ino == standard.st_ino;
}

bool output_is_pipe(const struct output *output)
{
	struct stat st;

	return !fstat(output->stream_fd, &st) && S_ISFIFO(st.st_mode);
}

bool output_reader_gone(const struct output *output, int timeout)
{
	struct pollfd hangup = { .fd = output->stream_fd };

	return output_is_pipe(output) && poll(&hangup, 1, timeout) > 0;
}

static bool told_to_stop(void)
{
	sigset_t pending;

	sigpending(&pending);
	return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM);
}

/* Never blocks in write(), so that a signal can end the wait for a reader that has stalled. */
static ssize_t write_stream(void *cookie, const char *bytes, size_t size)
{
	struct pollfd stream = { .fd = *(int *)cookie, .events = POLLOUT };
	size_t done = 0;

	while (done < size) {
		ssize_t written = 0;

		if (poll(&stream, 1, STALL_MSEC) > 0) {
			written =
				write(stream.fd, bytes + done, min(size - done, (size_t)PIPE_BUF));
		} else if (told_to_stop()) {
			errno = EINTR;
			break;
		}
		if (written < 0 && errno != EAGAIN)
			break;
		done += max(written, 0);
	}
	return (ssize_t)done;
}

static int close_stream(void *cookie)
{
	return close(take_fd(cookie));
}

static FILE *open_stream(struct output *output)
{
	return fopencookie(&output->stream_fd, "w",
			   (cookie_io_functions_t){ .write = write_stream, .close = close_stream });
}

FILE *output_open(struct output *output, struct error *error)
{
	FILE *out = open_stream(output);

	if (!out)
		error_format(error, errno, "cannot write %s", output->name);
	return out;
}

/* Closes @out, which may be NULL. Returns false and sets errno on failure. */
static bool write_to(FILE *out, const struct format *format, bool is_gzipped,
		     const struct report *report)
{
	char *buffer __free = xmalloc(BUFFER_SIZE);
	int errnum;

	if (out)
		setvbuf(out, buffer, _IOFBF, BUFFER_SIZE);
	if (is_gzipped)
		out = gzip_open(out);
	if (!out)
		return false;
	if (report->before)
		format->write_diff(out, report->before, report->profile, report->view);
	else
		format->write(out, report->profile, report->view);
	errnum = ferror(out) ? errno ?: EIO : 0;
	if (fclose(out))
		return false;
	errno = errnum;
	return !errnum;
}

struct rendering {
	const struct report *report;
	const struct format *format;
	bool is_gzipped;
};

static bool render(int fd, const void *context)
{
	const struct rendering *rendering = context;

	return write_to(fdopen(dup(fd), "w"), rendering->format, rendering->is_gzipped,
			rendering->report);
}

/* A command line may have a password in it. */
static struct file_content content_of(const struct rendering *rendering)
{
	const struct report *report = rendering->report;
	bool has_command_lines =
		rendering->format->needs & NEEDS_ALL || report->view->group_by == GROUP_BY_CMDLINE;

	return (struct file_content){ render, rendering,
				      has_command_lines ?
					      PRIVATE_MODE & ~report->withheld.from_private :
					      PUBLIC_MODE & ~report->withheld.from_public };
}

/* A shell may have sent the stream to a file, and that may have been removed since. */
int output_check_stream(const struct output *output, struct error *error)
{
	if (output->had_name && is_unlinked(output->stream_fd))
		return error_set(error, ENOENT, "the file of %s was removed", output->name);
	return 0;
}

int output_write(struct output *output, const struct report *report, struct error *error)
{
	struct rendering rendering = { report, output->format, output->is_gzipped };
	struct file_content content = content_of(&rendering);
	int fd __close = -1;

	if (output_check_stream(output, error))
		return -ENOENT;
	if (output_reader_gone(output, 0))
		errno = EPIPE;
	else if (output->stream_fd < 0)
		fd = put_file(&output->place, !output->is_dated, &content);
	else if (write_to(open_stream(output), output->format, output->is_gzipped, report))
		return 0;
	return fd >= 0 ? 0 : error_from_errno(error, "cannot write %s", output->name);
}

const char *output_ending(const struct format *format)
{
	return format->endings[0] ?: ".txt";
}

int output_rescue_content(const struct output *output, struct file_content content, char **path)
{
	if (S_ISREG(output->place.mode))
		content.mode &= output->place.mode;
	return rescue_file(output_ending(output->format), content, path);
}

bool output_rescue(const struct output *output, const struct report *report, char **path)
{
	struct rendering rendering = { report, output->format,
				       has_suffix(output_ending(output->format), ".gz") };
	int fd __close = output_rescue_content(output, content_of(&rendering), path);

	return fd >= 0;
}
