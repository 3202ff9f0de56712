/* SPDX-License-Identifier: BSD-2-Clause */
/* What the machine must offer, checked up front so that the message can name cause and remedy. */
#pragma once

#include <sys/utsname.h>

#include "base/error.h"
#include "source/finding.h"

#define KERNEL_RELEASE(major, minor, patch) ((major) << 20 | (minor) << 12 | (patch))

/* The upstream release that a distribution's kernel is built from, packed by KERNEL_RELEASE(). */
u32 upstream_release(const struct utsname *name);
u32 running_release(void);

/* Whether reading user memory from a sampling interrupt can hang a kernel of @release. */
bool release_is_hazardous(u32 release);

struct btf;

/* Whether a kernel's BPF ring buffer is locked by a spinlock_t, and not by a raw_spinlock_t. */
bool ring_has_plain_spinlock(const struct btf *btf);

bool has_capability(int capability);

/* The inode numbers that the kernel gives to the namespaces that it starts with. */
#define INITIAL_PID_NAMESPACE 0xeffffffc
#define INITIAL_USER_NAMESPACE 0xeffffffd

/* Whether our namespace of that @kind, as in /proc/self/ns, is known not to be the @initial one. */
bool is_nested_in(const char *kind, u64 initial);

/* How many descriptors a run needs, besides those of the files that have code. */
u64 own_open_files(void);

/* These checks are quick, and make no system call that a sandbox would forbid. */
extern const struct check requirements[];

/* Fails with the message of the first requirement that is not met. */
int check_requirements(const struct record_options *options, struct error *error);
