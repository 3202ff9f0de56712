/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A uretprobe, as set by bpftrace or funclatency, replaces a function's return address with the
 * address of the kernel's trampoline. The task keeps a list of the real addresses, innermost first.
 */
#pragma once

#include "bpf/kernel.h"

static __always_inline void find_probed_returns(struct probed_returns *returns,
						struct task_struct *task)
{
	struct return_instance *instance;

	returns->count = 0;
	if (!bpf_core_field_exists(task->utask) || !task->utask)
		return;
	instance = task->utask->return_instances;
#pragma nounroll
	for (__u32 i = 0; i < MAX_PROBED_RETURNS && instance; i++) {
		returns->items[i].sp = instance->stack + ARCH_RULE_NO_FRAME.cfa_offset;
		returns->items[i].address = instance->orig_ret_vaddr;
		returns->count = i + 1;
		instance = instance->next;
	}
}
