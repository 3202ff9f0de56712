// SPDX-License-Identifier: BSD-2-Clause
#include "process/file.h"

#include <link.h>
#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/text.h"
#include "process/find_file.h"

/* Stand-ins for the device number of files that have no inode. */
#define DEVICE_VDSO (~0ULL)
#define DEVICE_UNOPENED (~1ULL)

#define MAX_EMBEDDED_SEARCH GiB /* in one file */
#define MAX_EMBEDDED_FILES 4096 /* in one file */
#define MAX_COPIES_SIZE GiB

void file_table_init(struct file_table *table, const char *const *debug_dirs)
{
	*table = (struct file_table){ .lock = PTHREAD_MUTEX_INITIALIZER, .debug_dirs = debug_dirs };
}

static void file_free(struct mapped_file *file)
{
	if (file->binary)
		binary_close(file->binary);
	attachments_deinit(&file->attachments);
	vec_deinit(&file->embedded);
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

/*
 * While a file is held open its inode number cannot be reused, but its contents can be rewritten.
 * One check vouches for all the mappings that were made before it, such as the one at @time.
 */
static struct mapped_file *find(struct file_table *table, u64 device, u64 inode, u64 time)
{
	struct mapped_file *file = u64map_get_pointer(&table->current, file_key(device, inode));
	u64 now;

	if (!file || file->device != device || file->inode != inode)
		return NULL;
	if (!file->binary || time < file->checked_time)
		return file;
	now = now_ns();
	if (binary_changed(file->binary))
		return NULL;
	file->checked_time = now;
	return file;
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
	struct mapped_file *file = find(table, DEVICE_VDSO, compat, report->time);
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

/* A file that cannot be opened still gets an entry, so that its frames can show its path. */
static struct mapped_file *get_unopened(struct file_table *table,
					const struct mapping_report *report, int errnum)
{
	u64 name = hash_bytes(report->path, strlen(report->path));
	struct mapped_file *file = find(table, DEVICE_UNOPENED, name, report->time) ?:
					   add(table, DEVICE_UNOPENED, name, report);

	file->open_errno = errnum;
	return file;
}

static bool is_on(int fd, long file_system)
{
	struct statfs fs;

	return !fstatfs(fd, &fs) && fs.f_type == file_system;
}

/*
 * Each container's overlayfs is a device of its own, but containers of one image show the same
 * files. So on overlayfs, a file's size and times take the place of the device.
 */
static u64 sharing_device(int fd, const struct stat *st)
{
	u64 stamp[] = { st->st_size, timespec_ns(st->st_mtim), timespec_ns(st->st_ctim) };

	return is_on(fd, OVERLAYFS_SUPER_MAGIC) ? hash_bytes(stamp, sizeof(stamp)) : st->st_dev;
}

/* Takes over @fd. */
static void open_binary(struct file_table *table, struct mapped_file *file, int fd, u32 tid)
{
	struct debug_search search = { open_foreign_root(tid), table->debug_dirs };

	file->in_memory |= is_on(fd, HUGETLBFS_MAGIC);
	file->binary = binary_open(fd, file->path, search);
	file->is_runtime =
		table->detect_runtime && table->detect_runtime(file, fd, table->ignored_runtimes);
	file->is_foreign = !elf_code_offsets(file->binary, &file->code);
	/* JIT compilers map memory files in many pieces, at offsets of any size. */
	file->search_budget = file->in_memory ? 0 : MAX_EMBEDDED_SEARCH;
}

static struct mapped_file *get_file(struct file_table *table, const struct mapping_report *report)
{
	struct mapped_file *file = find(table, report->device, report->inode, report->time);
	int fd __close = -1;
	struct stat st;
	u64 device;

	if (file)
		return file;
	fd = open_mapped_file(report, &st);
	if (fd < 0)
		return get_unopened(table, report, errno);

	device = sharing_device(fd, &st);
	file = find(table, device, st.st_ino, report->time);
	if (!file && !may_keep_fd(fd))
		return get_unopened(table, report, errno);
	if (!file) {
		file = add(table, device, st.st_ino, report);
		open_binary(table, file, take_fd(&fd), report->tid);
	}
	return file;
}

static bool find_extent(struct mapped_file *outer, struct range mapped, struct elf_extent *extent)
{
	vec_for_each(known, &outer->embedded)
		if (ranges_overlap(known->code, mapped)) {
			*extent = *known;
			return true;
		}
	if (outer->embedded.count == MAX_EMBEDDED_FILES ||
	    !embedded_find(outer->binary, mapped, &outer->search_budget, extent))
		return false;
	vec_push(&outer->embedded, *extent);
	return true;
}

/* The file inside @outer whose code is mapped, or else @outer itself. */
static struct mapped_file *get_embedded(struct file_table *table, struct mapped_file *outer,
					const struct mapping_report *report)
{
	struct range mapped = { report->offset, report->offset + (report->end - report->start) };
	struct mapping_report inner = *report;
	struct mapped_file *file;
	struct elf_extent extent;
	char *path __free = NULL;
	int fd __close = -1;
	u64 device, size;

	if (ranges_overlap(outer->code, mapped) || !find_extent(outer, mapped, &extent))
		return outer;
	device = hash_u64(file_key(outer->device, outer->inode)) ^ binary_modified(outer->binary);
	file = find(table, device, extent.whole.start, report->time);
	if (file)
		return file;

	path = embedded_path(outer->binary, outer->path, extent.whole.start);
	inner.path = path;
	size = extent.whole.end - extent.whole.start;
	if (size > MAX_COPIES_SIZE - table->copies_size)
		return get_unopened(table, &inner, EFBIG);
	fd = memfd_create("embedded", MFD_CLOEXEC);
	if (fd < 0 || !may_keep_fd(fd) || !embedded_copy(outer->binary, extent.whole, fd))
		return get_unopened(table, &inner, errno);
	file = add(table, device, extent.whole.start, &inner);
	file->outer_offset = extent.whole.start;
	file->copy_size = size;
	table->copies_size += size;
	open_binary(table, file, take_fd(&fd), report->tid);
	return file;
}

static struct mapped_file *get(struct file_table *table, const struct mapping_report *report,
			       bool may_be_embedded)
{
	bool vdso = !strcmp(report->path, "[vdso]");
	struct mapped_file *file;

	if (!vdso && mapping_is_anonymous(report))
		return NULL;
	pthread_mutex_lock(&table->lock);
	file = vdso ? get_vdso(table, report) : get_file(table, report);
	if (may_be_embedded && (file->search_budget || file->embedded.count))
		file = get_embedded(table, file, report);
	file_get(file);
	pthread_mutex_unlock(&table->lock);
	return file;
}

struct mapped_file *file_table_get(struct file_table *table, const struct mapping_report *report)
{
	return get(table, report, true);
}

struct mapped_file *file_table_get_whole(struct file_table *table,
					 const struct mapping_report *report)
{
	return get(table, report, false);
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

void file_table_prune(struct file_table *table, u64 time)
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
		table->copies_size -= file->copy_size;
		attachments_invalidate(&file->attachments);
		file_free(file);
	}
	table->all.count = kept;
	pthread_mutex_unlock(&table->lock);
}
