// SPDX-License-Identifier: BSD-2-Clause
/* The least that a BPF profiler can do: have the kernel walk both stacks, and send them nowhere. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

/* The default of kernel.perf_event_max_stack. The helper clears what it does not fill. */
#define MAX_FRAMES 127

struct stacks {
	__u64 kernel[MAX_FRAMES];
	__u64 user[MAX_FRAMES];
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct stacks);
} scratch SEC(".maps");

const volatile long wanted_frames;

/* Counts the rare case, so that the check adds no store to the time of a good sample. */
__u64 shallow_samples;

SEC("perf_event")
int on_sample(void *context)
{
	__u32 zero = 0;
	struct stacks *stacks = bpf_map_lookup_elem(&scratch, &zero);
	long bytes;

	if (!stacks)
		return 0;
	bpf_get_stack(context, stacks->kernel, sizeof(stacks->kernel), 0);
	bytes = bpf_get_stack(context, stacks->user, sizeof(stacks->user), BPF_F_USER_STACK);
	if (bytes < wanted_frames * (long)sizeof(__u64))
		__sync_fetch_and_add(&shallow_samples, 1);
	return 0;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
