/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Wakes the ring reader for the mappings that it must see at once. perf can wake it only for every
 * side-band record or for none, and under -a those wakeups would be half of the profiler's cost.
 */
#pragma once

#include "bpf/abi/mmap_filter.h"
#include "bpf/target.h"

#define VM_EXEC 0x4

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct mmap_filter_state));
} mmap_filter SEC(".maps");

/* It carries no records, only wakeups. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} doorbell SEC(".maps");

static __always_inline void ring_doorbell(void)
{
	void *nothing = bpf_ringbuf_reserve(&doorbell, sizeof(__u64), 0);

	if (nothing)
		bpf_ringbuf_discard(nothing, 0);
}

/*
 * Sends the process's next sample down the cold path. User space writes an entry and then checks
 * the time, so with a full barrier here, one side or the other deletes an entry that is out of
 * date.
 */
static __always_inline void forget_code(struct mmap_filter_state *state, __u32 pid, __u64 time)
{
	__sync_lock_test_and_set(&state->mapping_times[pid % NR_MAPPER_SLOTS], time);
	if (bpf_map_lookup_elem(&processes, &pid) && !bpf_map_delete_elem(&processes, &pid))
		__sync_fetch_and_add(&globals.generation, 1);
}

static __always_inline bool is_quiet(struct mmap_filter_state *state, struct inode *inode,
				     __u64 time)
{
	__u64 key = quiet_file_key(inode->i_sb->s_dev, inode->i_ino);
	const struct quiet_file *file = quiet_file_slot(state, key);

	return file->key == key && time < file->until;
}

/* This runs once the kernel has written the mapping's side-band record. */
SEC("fexit/perf_event_mmap")
int on_mmap(__u64 *args)
{
	struct vm_area_struct *vma = (void *)args[0];
	struct file *file = vma->vm_file;
	struct mmap_filter_state *state;
	__u32 pid, zero = 0;
	__u64 time;

	/* What has operations but no file is the kernel's own, such as the vDSO. */
	if (!(vma->vm_flags & VM_EXEC) || (!file && vma->vm_ops))
		return 0;
	pid = process_id(bpf_get_current_task_btf());
	state = bpf_map_lookup_elem(&mmap_filter, &zero);
	if (!pid || !state)
		return 0;
	time = bpf_ktime_get_ns();
	if (file)
		forget_code(state, pid, time);
	if (!file || !is_quiet(state, file->f_inode, time))
		ring_doorbell();
	return 0;
}
