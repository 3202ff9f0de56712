// SPDX-License-Identifier: BSD-2-Clause
#include "cli/sudo_files.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include "base/io.h"
#include "output/sudo_user.h"
#include "report/tables/source_file.h"

/* The child's reply: an errno, or 0 and a descriptor. */
struct answer {
	int errnum;
	struct iovec data;
	struct msghdr message;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void answer_init(struct answer *answer)
{
	*answer = (struct answer){
		.errnum = EIO,
		.data = { &answer->errnum, sizeof(answer->errnum) },
		.message = { .msg_iov = &answer->data,
			     .msg_iovlen = 1,
			     .msg_control = answer->control,
			     .msg_controllen = sizeof(answer->control) },
	};
}

static void __attribute__((noreturn))
open_and_send(int socket_fd, const struct sudo_user *user, const char *path)
{
	struct cmsghdr header = { .cmsg_len = CMSG_LEN(sizeof(int)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS };
	int fd = become_sudo_user(user) ? -1 : open_source(path);
	struct answer answer;

	answer_init(&answer);
	answer.errnum = fd < 0 ? errno : 0;
	memcpy(answer.control, &header, sizeof(header));
	memcpy(answer.control + CMSG_LEN(0), &fd, sizeof(fd));
	if (fd < 0)
		answer.message.msg_controllen = 0;
	_exit(sendmsg(socket_fd, &answer.message, MSG_NOSIGNAL) < 0);
}

/*
 * The file is opened by a child that has permanently become the sudo user, so it has none of our
 * capabilities, and all of that user's groups.
 */
int open_source_as_sudo_user(const char *path)
{
	int socket_fd __close = -1, fd = -1;
	struct sudo_user user;
	struct answer answer;
	pid_t child;

	if (!find_sudo_user(&user))
		return open_source(path);
	child = fork_connected(&socket_fd);
	if (child < 0)
		return -1;
	if (!child)
		open_and_send(socket_fd, &user, path);

	answer_init(&answer);
	if (recvmsg(socket_fd, &answer.message, MSG_CMSG_CLOEXEC) > 0 &&
	    CMSG_FIRSTHDR(&answer.message))
		memcpy(&fd, answer.control + CMSG_LEN(0), sizeof(fd));
	waitpid(child, NULL, 0);
	errno = answer.errnum ?: EMFILE;
	return fd;
}
