/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The syntax of a configuration file: "key = value" lines and comments. What the keys mean is for
 * option_file.h to say.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

#define MAX_CONFIG_SIZE MiB

/* One use of an option: a line of a configuration file, or an option on the command line. */
struct setting {
	const char *key;   /* the option's long name: in lower case, with hyphens */
	const char *value; /* NULL if the key stands alone */
	bool is_off;	   /* it turns a flag off; the parser of the file leaves this false */
	u64 line;	   /* in the file */
};

typedef VEC(struct setting) setting_list;

/* A zeroed one is empty. It needs config_deinit() after a failure too. */
struct config {
	const char *name;      /* of its file, for messages */
	setting_list settings; /* owns their strings */
};

int config_parse(struct config *config, const char *name, const void *data, size_t size,
		 struct error *error);

/* @path may be a pipe. */
int config_read(struct config *config, const char *path, struct error *error);

void config_deinit(struct config *config);

/* Puts the file and the line before the message, and gives -EINVAL. */
int config_blame(const struct config *config, u64 line, struct error *error);
