// SPDX-License-Identifier: BSD-2-Clause
/*
 * opens FILE...: print "ready", and then the name of each FILE as anyone opens it, until killed.
 */
#include <err.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int fd = inotify_init();
	struct inotify_event event;

	/* Watches are numbered from 1, as arguments are. */
	for (int i = 1; i < argc; i++)
		if (inotify_add_watch(fd, argv[i], IN_OPEN) != i)
			err(1, "%s", argv[i]);
	dprintf(STDOUT_FILENO, "ready\n");
	while (read(fd, &event, sizeof(event)) > 0)
		if (event.mask & IN_OPEN)
			dprintf(STDOUT_FILENO, "%s\n", argv[event.wd]);
	err(1, "inotify");
}
