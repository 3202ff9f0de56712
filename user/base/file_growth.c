// SPDX-License-Identifier: BSD-2-Clause
#include "base/file_growth.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>

#include "base/clock.h"
#include "base/io.h"

/* The time between two polls is this fraction of the time for which the file has been quiet. */
#define QUIET_TIME_DIVISOR 32
#define ABSENT_TIME_DIVISOR 4
#define MIN_INTERVAL (2 * NSEC_PER_MSEC)
#define MAX_INTERVAL NSEC_PER_SEC

#define BURST_PAUSE (200 * NSEC_PER_USEC) /* so that not every write costs a wake-up */
#define REST_FACTOR 16 /* the thread sleeps this many times as long as it has worked */
#define MAX_WRITES 4096

/* The state of the watcher thread. @lock also guards every struct file_growth. */
static struct {
	pthread_mutex_t lock;
	VEC(struct file_growth *) files;
	int wake_fd;	/* -1 until the thread runs */
	int inotify_fd; /* -1 until a watched file exists */
} watcher = { .lock = PTHREAD_MUTEX_INITIALIZER, .wake_fd = -1, .inotify_fd = -1 };

void file_growth_init(struct file_growth *growth, int dir_fd, const char *name)
{
	*growth = (struct file_growth){ .dir_fd = dir_fd, .name = name };
}

/* The kernel gives two watches of one file the same descriptor, so only the last removes it. */
static void remove_inotify_watch(struct file_growth *growth)
{
	int number = growth->inotify_watch;

	if (!number)
		return;
	growth->inotify_watch = 0;
	vec_for_each(other, &watcher.files)
		if ((*other)->inotify_watch == number)
			return;
	inotify_rm_watch(watcher.inotify_fd, number);
}

static void add_inotify_watch(struct file_growth *growth)
{
	char *path __free = xasprintf("/proc/self/fd/%d/%s", growth->dir_fd, growth->name);
	int number;

	if (watcher.inotify_fd < 0) {
		watcher.inotify_fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
		eventfd_write(watcher.wake_fd, 1);
	}
	number = inotify_add_watch(watcher.inotify_fd, path, IN_MODIFY | IN_DONT_FOLLOW);
	growth->inotify_watch = max(number, 0);
}

/* The latest time at which the file can have changed. A file's times lag by up to a tick. */
static u64 latest_change(const struct stat *st)
{
	s64 age = (s64)(clock_ns(CLOCK_REALTIME) - timespec_ns(st->st_ctim));
	u64 now = now_ns();
	struct timespec tick;

	/* Some file systems keep times in whole seconds. */
	if (!st->st_ctim.tv_nsec || clock_getres(CLOCK_REALTIME_COARSE, &tick))
		return now;
	age -= 2 * (s64)timespec_ns(tick);
	return age > 0 ? now - min((u64)age, now) : now;
}

static void add_write(struct file_growth *growth, struct file_write write)
{
	if (growth->writes.count == MAX_WRITES) {
		growth->writes.items[MAX_WRITES / 2].earliest = growth->writes.items[0].earliest;
		vec_splice(&growth->writes, 0, MAX_WRITES / 2, 0);
	}
	vec_push(&growth->writes, write);
}

static void poll_file(struct file_growth *growth)
{
	struct stat before = growth->seen, *st = &growth->seen;
	u64 earliest = growth->poll_time;

	growth->poll_time = now_ns();
	if (fstatat(growth->dir_fd, growth->name, st, AT_SYMLINK_NOFOLLOW)) {
		*st = (struct stat){};
		return;
	}
	if (st->st_ino != before.st_ino && growth->is_watched && S_ISREG(st->st_mode)) {
		remove_inotify_watch(growth);
		add_inotify_watch(growth);
	}
	if (st->st_ino != before.st_ino || st->st_size < before.st_size)
		growth->writes.count = 0;
	else if (st->st_size == before.st_size &&
		 timespec_ns(st->st_ctim) == timespec_ns(before.st_ctim))
		return;
	growth->change_time = growth->poll_time;
	add_write(growth,
		  (struct file_write){ earliest, max(earliest, latest_change(st)), st->st_size });
}

static u64 next_poll_time(const struct file_growth *growth)
{
	u64 quiet = growth->poll_time - growth->change_time;
	u64 interval = quiet / (growth->seen.st_ino ? QUIET_TIME_DIVISOR : ABSENT_TIME_DIVISOR);

	return growth->poll_time + min(max(interval, MIN_INTERVAL), MAX_INTERVAL);
}

/* Events for a watched file carry no name, so they all have the same size. */
static void poll_modified_files(void)
{
	struct inotify_event events[64];
	ssize_t size = read(watcher.inotify_fd, events, sizeof(events));

	for (ssize_t i = 0; i < size / (ssize_t)sizeof(*events); i++)
		vec_for_each(growth, &watcher.files)
			if ((*growth)->inotify_watch == events[i].wd)
				poll_file(*growth);
}

/* Returns the time at which the next poll is due, or 0 if there are no files. */
static u64 poll_due_files(void)
{
	u64 now = now_ns(), next = now + MAX_INTERVAL;

	vec_for_each(growth, &watcher.files) {
		if (next_poll_time(*growth) <= now)
			poll_file(*growth);
		next = min(next, next_poll_time(*growth));
	}
	return watcher.files.count ? next : 0;
}

/* A real-time thread must not take a whole CPU, however many files there are and writes to them. */
static void rest(u64 work_time, bool is_in_burst)
{
	u64 time = min(max(work_time * REST_FACTOR, BURST_PAUSE), MAX_INTERVAL / 2);

	if (is_in_burst || time > MIN_INTERVAL)
		nanosleep(&(struct timespec){ .tv_nsec = (long)time }, NULL);
}

static void *watcher_thread(void *unused)
{
	struct pollfd fds[] = { { .events = POLLIN }, { .events = POLLIN } };
	struct pollfd *wake = &fds[0], *inotify = &fds[1];
	bool is_real_time = false;

	for (;;) {
		u64 start = clock_ns(CLOCK_THREAD_CPUTIME_ID), next;
		eventfd_t count;

		pthread_mutex_lock(&watcher.lock);
		if (inotify->revents)
			poll_modified_files();
		next = poll_due_files();
		wake->fd = watcher.wake_fd;
		inotify->fd = watcher.inotify_fd;
		pthread_mutex_unlock(&watcher.lock);

		/*
		 * Any wait for a CPU makes the times less precise, so run at real-time priority
		 * once a watched file exists.
		 */
		if (inotify->fd >= 0 && !is_real_time) {
			sched_setscheduler(0, SCHED_FIFO,
					   &(struct sched_param){ .sched_priority = 1 });
			is_real_time = true;
		}
		rest(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start, inotify->revents);
		if (poll(fds, ARRAY_SIZE(fds), next ? msec_until(next) : -1) > 0 && wake->revents)
			eventfd_read(wake->fd, &count);
	}
	return NULL;
}

/* The thread takes no signals, and lasts as long as the process. */
static void start_watcher(void)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t all;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	watcher.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (watcher.wake_fd >= 0 && pthread_create(&thread, &attributes, watcher_thread, NULL))
		close_fd(&watcher.wake_fd);
	pthread_attr_destroy(&attributes);
}

void file_growth_watch(struct file_growth *growth)
{
	pthread_mutex_lock(&watcher.lock);
	if (watcher.wake_fd < 0)
		start_watcher();
	growth->is_watched = true;
	growth->change_time = now_ns();
	vec_push(&watcher.files, growth);
	poll_file(growth);
	eventfd_write(watcher.wake_fd, 1);
	pthread_mutex_unlock(&watcher.lock);
}

void file_growth_deinit(struct file_growth *growth)
{
	pthread_mutex_lock(&watcher.lock);
	remove_inotify_watch(growth);
	for (size_t i = watcher.files.count; i--;)
		if (watcher.files.items[i] == growth)
			vec_splice(&watcher.files, i, 1, 0);
	pthread_mutex_unlock(&watcher.lock);
	vec_deinit(&growth->writes);
}

struct file_write file_growth_take(struct file_growth *growth, u64 size)
{
	struct file_write write = { .size = size };
	size_t at;

	pthread_mutex_lock(&watcher.lock);
	if (!growth->writes.count || vec_last(&growth->writes)->size < size)
		poll_file(growth);
	at = partition_point(growth->writes.count, i, growth->writes.items[i].size < size);
	if (at < growth->writes.count) {
		write = growth->writes.items[at];
		vec_splice(&growth->writes, 0, at + 1, 0);
	} else {
		/* The file has been removed or truncated since the caller read it. */
		write.latest = now_ns();
	}
	pthread_mutex_unlock(&watcher.lock);
	return write;
}
