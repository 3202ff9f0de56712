/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the layout of the Java objects that hold a thread's name. That depends on the JVM's flags,
 * and is known only once it has loaded their classes.
 */
#pragma once

#include "bpf/runtime/hotspot/abi.h"
#include "runtime/hotspot/tables.h"

/*
 * Fills in @layout->names, if it can. Returns 0, or the address in the file of a word that is 0
 * until there is any point in trying.
 */
u64 hotspot_describe_objects(struct hotspot_layout *layout, struct hotspot_tables *tables);
