// SPDX-License-Identifier: BSD-2-Clause
#include "cli/output.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>

#include "base/gzip.h"
#include "base/io.h"
#include "base/text.h"
#include "cli/caller.h"

#define STALL_MSEC 200
#define BUFFER_SIZE (256 * KiB) /* with stdio's own, a large file is written a block at a time */

static int create_file(int folder_fd, const char *name, mode_t mode)
{
	int fd = openat(folder_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	struct caller caller;

	/* Some file systems have no owners, and the profile is worth having there too. */
	if (fd >= 0 && find_caller(&caller) && fchown(fd, caller.uid, caller.gid))
		errno = 0;
	return fd;
}

static char *temporary_name(void)
{
	u64 random = getpid();

	getentropy(&random, sizeof(random));
	return xasprintf(".bpfprof-%016llx", random);
}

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

static bool use_descriptor(struct output *output, int fd)
{
	output->stream_fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (output->stream_fd >= 0 && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
		return true;
	errno = EBADF;
	return false;
}

static bool can_create(const struct output *output)
{
	char *name __free = temporary_name();
	int fd __close = create_file(output->place.folder_fd, name, 0600);

	return fd >= 0 && !unlinkat(output->place.folder_fd, name, 0);
}

int output_init(struct output *output, const char *path, const struct format *format,
		struct error *error)
{
	int fd = named_descriptor(path), err;

	*output = (struct output){
		.name = fd == STDOUT_FILENO ? "standard output" : path,
		.format = format_by_ending(path) ?: format,
		.stream_fd = -1,
		.place.folder_fd = -1,
	};
	output->is_gzipped = output->format->is_gzipped ||
			     (has_suffix(path, ".gz") && output->format != &recording_format);
	if (fd >= 0 && !use_descriptor(output, fd))
		return error_from_errno(error, "cannot write %s", output->name);
	if (fd >= 0 && output->format->is_binary && isatty(fd))
		return error_set(error, EINVAL,
				 "the %s format is not for a terminal; use -o FILE%s",
				 output->format->name, output->format->endings[0]);
	if (fd >= 0)
		return 0;

	err = place_find(&output->place, path, error);
	if (err)
		return err;
	if (output->place.mode && !S_ISREG(output->place.mode))
		output->stream_fd = openat(output->place.folder_fd, output->place.name,
					   O_WRONLY | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
	else if (can_create(output))
		return 0;
	return output->stream_fd < 0 ? error_from_errno(error, "cannot write %s", output->name) : 0;
}

void output_deinit(struct output *output)
{
	close_fd(&output->stream_fd);
	place_deinit(&output->place);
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

/* Never blocks in write(), so that a signal can get us away from a reader that has stalled. */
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

static void remove_quietly(int folder_fd, const char *name)
{
	int errnum = errno;

	unlinkat(folder_fd, name, 0);
	errno = errnum;
}

/* It has the permissions of the file that it is to replace. */
static FILE *create_beside(const struct output *output, const char *name)
{
	struct stat old;
	int fd;

	if (fstatat(output->place.folder_fd, output->place.name, &old, AT_SYMLINK_NOFOLLOW))
		old.st_mode = 0666;
	fd = create_file(output->place.folder_fd, name, old.st_mode & 0666);
	return fd < 0 ? NULL : fdopen(fd, "w");
}

static bool put_in_place(const struct output *output, const char *name, bool is_good)
{
	if (is_good &&
	    !renameat(output->place.folder_fd, name, output->place.folder_fd, output->place.name))
		return true;
	remove_quietly(output->place.folder_fd, name);
	return false;
}

static bool replace_file(struct output *output, const struct report *report)
{
	char *name __free = temporary_name();

	return put_in_place(
		output, name,
		write_to(create_beside(output, name), output->format, output->is_gzipped, report));
}

int output_write(struct output *output, const struct report *report, struct error *error)
{
	if (output_reader_gone(output, 0))
		errno = EPIPE;
	else if (output->stream_fd >= 0 ?
			 write_to(open_stream(output), output->format, output->is_gzipped, report) :
			 replace_file(output, report))
		return 0;
	return error_from_errno(error, "cannot write %s", output->name);
}

FILE *output_open(struct output *output, struct error *error)
{
	char *name __free = temporary_name();
	FILE *out = output->stream_fd >= 0 ? open_stream(output) : create_beside(output, name);

	if (output->stream_fd >= 0 ? out != NULL : put_in_place(output, name, out))
		return out;
	error_format(error, errno, "cannot write %s", output->name);
	if (out)
		fclose(out);
	return NULL;
}

char *output_dated_path(const char *folder, time_t time, const struct format *format)
{
	for (;; time++) {
		char stamp[32], *path;
		struct stat st;

		strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", gmtime(&time));
		path = xasprintf("%sbpfprof-%s%s", folder, stamp, format->endings[0] ?: ".txt");
		if (lstat(path, &st))
			return path;
		free(path);
	}
}

static char *rescue_in(const char *folder, const struct format *format, const struct report *report)
{
	char *path = output_dated_path(folder, time(NULL), format);
	int fd = create_file(AT_FDCWD, path, 0666);

	if (fd >= 0 && write_to(fdopen(fd, "w"), format, has_suffix(path, ".gz"), report))
		return path;
	if (fd >= 0)
		remove_quietly(AT_FDCWD, path);
	free(path);
	return NULL;
}

char *output_rescue(const struct output *output, const struct report *report)
{
	static const char *const folders[] = { "", "/var/tmp/", "/tmp/" };
	char *path = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(folders) && !path; i++)
		path = rescue_in(folders[i], output->format, report);
	return path;
}

static int make_folder(const struct place *place)
{
	struct caller caller;

	if (mkdirat(place->folder_fd, place->name, 0777))
		return errno == EEXIST ? 0 : -1;
	if (find_caller(&caller) &&
	    fchownat(place->folder_fd, place->name, caller.uid, caller.gid, AT_SYMLINK_NOFOLLOW))
		errno = 0;
	return 0;
}

int output_make_folder(const char *path, struct error *error)
{
	char *trimmed __free = xstrdup(path);
	struct place place;
	int err;

	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
		trimmed[end - 1] = '\0';
	err = place_find(&place, trimmed, error);
	if (!err && make_folder(&place))
		err = error_from_errno(error, "cannot make %s", path);
	place_deinit(&place);
	return err;
}
