// SPDX-License-Identifier: BSD-2-Clause
#include "process/file.h"

#include <link.h>
#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/vfs.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/text.h"
#include "process/find_file.h"
#include "symbolize/binary.h"

/* The device of entries that stand for no inode. */
#define DEVICE_VDSO (~0ULL)
#define DEVICE_UNOPENED (~1ULL)

void file_table_init(struct file_table *table, const char *const *debug_dirs)
{
	*table = (struct file_table){ .lock = PTHREAD_MUTEX_INITIALIZER, .debug_dirs = debug_dirs };
}

static void file_free(struct mapped_file *file)
{
	if (file->binary)
		binary_close(file->binary);
	u64map_deinit(&file->frames);
	vec_deinit(&file->frame_lists);
	free(file->runtime);
	free(file->eval_parts.items);
	free(file->path);
	free(file);
}

void file_table_deinit(struct file_table *table)
{
	vec_for_each(file, &table->all)
		file_free(*file);
	vec_deinit(&table->all);
	u64map_deinit(&table->current);
}

void file_get(struct mapped_file *file)
{
	if (file)
		__atomic_add_fetch(&file->references, 1, __ATOMIC_RELAXED);
}

void file_put(struct mapped_file *file)
{
	if (file)
		__atomic_sub_fetch(&file->references, 1, __ATOMIC_RELAXED);
}

static u64 file_key(u64 device, u64 inode)
{
	return hash_u64(device) ^ inode;
}

/* While a file is held open its inode number cannot pass to another, but it can be rewritten. */
static struct mapped_file *find(struct file_table *table, u64 device, u64 inode)
{
	struct mapped_file *file = u64map_get_pointer(&table->current, file_key(device, inode));

	if (!file || file->device != device || file->inode != inode)
		return NULL;
	return file->binary && binary_changed(file->binary) ? NULL : file;
}

static struct mapped_file *add(struct file_table *table, u64 device, u64 inode,
			       const struct mapping_report *report)
{
	struct mapped_file *file = xmalloc(sizeof(*file));

	*file = (struct mapped_file){
		.path = mapped_path(report),
		.in_memory = has_prefix(report->path, "/memfd:"),
		.device = device,
		.inode = inode,
	};
	vec_push(&table->all, file);
	u64map_insert(&table->current, file_key(device, inode))->pointer = file;
	return file;
}

/* Every 64-bit process has the same vDSO as we do. */
static struct mapped_file *get_vdso(struct file_table *table, const struct mapping_report *report)
{
	bool compat = report->start < 4 * GiB;
	struct mapped_file *file = find(table, DEVICE_VDSO, compat);
	const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (file)
		return file;
	file = add(table, DEVICE_VDSO, compat, report);
	file->unwound = true; /* its table costs nothing */
	if (image && !compat)
		file->binary = binary_from_memory(
			image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize,
			file->path);
	return file;
}

/* Its frames can still show its name. */
static struct mapped_file *get_unopened(struct file_table *table,
					const struct mapping_report *report, int errnum)
{
	u64 name = hash_bytes(report->path, strlen(report->path));
	struct mapped_file *file =
		find(table, DEVICE_UNOPENED, name) ?: add(table, DEVICE_UNOPENED, name, report);

	file->open_errno = errnum;
	return file;
}

/* Each container's overlay is a device of its own, but those of one image show the same files. */
static u64 sharing_device(int fd, const struct stat *st)
{
	u64 stamp[] = { st->st_size, timespec_ns(st->st_mtim), timespec_ns(st->st_ctim) };
	struct statfs fs;

	return !fstatfs(fd, &fs) && fs.f_type == OVERLAYFS_SUPER_MAGIC ?
		       hash_bytes(stamp, sizeof(stamp)) :
		       st->st_dev;
}

static struct mapped_file *get_file(struct file_table *table, const struct mapping_report *report)
{
	struct mapped_file *file = find(table, report->device, report->inode);
	int fd __close = -1;
	struct stat st;
	u64 device;

	if (file)
		return file;
	fd = open_mapped_file(report, &st);
	if (fd < 0)
		return get_unopened(table, report, errno);

	device = sharing_device(fd, &st);
	file = find(table, device, st.st_ino);
	if (!file && !may_keep_fd(fd))
		return get_unopened(table, report, errno);
	if (!file) {
		struct debug_search search = { open_foreign_root(report->tid), table->debug_dirs };

		file = add(table, device, st.st_ino, report);
		file->runtime = table->detect_runtime ? table->detect_runtime(fd) : NULL;
		file->binary = binary_open(take_fd(&fd), file->path, search);
	}
	return file;
}

/* Shared anonymous memory has an inode, and the name of a file that it is not. */
static bool is_anonymous(const struct mapping_report *report)
{
	return !report->inode || report->path[0] != '/' || has_prefix(report->path, "/dev/zero") ||
	       has_prefix(report->path, "/anon_hugepage") || has_prefix(report->path, "/SYSV");
}

struct mapped_file *file_table_get(struct file_table *table, const struct mapping_report *report)
{
	bool vdso = !strcmp(report->path, "[vdso]");
	struct mapped_file *file;

	if (!vdso && is_anonymous(report))
		return NULL;
	pthread_mutex_lock(&table->lock);
	file = vdso ? get_vdso(table, report) : get_file(table, report);
	file_get(file);
	pthread_mutex_unlock(&table->lock);
	return file;
}

struct mapped_file **file_table_list(struct file_table *table, size_t *count)
{
	struct mapped_file **files;

	pthread_mutex_lock(&table->lock);
	*count = table->all.count;
	files = xmemdup(table->all.items, *count * sizeof(*files));
	pthread_mutex_unlock(&table->lock);
	return files;
}

void file_table_prune(struct file_table *table, u64 time,
		      void (*forget)(struct mapped_file *, void *), void *context)
{
	size_t kept = 0;

	pthread_mutex_lock(&table->lock);
	vec_for_each(item, &table->all) {
		struct mapped_file *file = *item;
		u64 key = file_key(file->device, file->inode);

		if (__atomic_load_n(&file->references, __ATOMIC_RELAXED) ||
		    file->last_used >= time) {
			table->all.items[kept++] = file;
			continue;
		}
		if (u64map_get_pointer(&table->current, key) == file)
			u64map_remove(&table->current, key);
		forget(file, context);
		file_free(file);
	}
	table->all.count = kept;
	pthread_mutex_unlock(&table->lock);
}
