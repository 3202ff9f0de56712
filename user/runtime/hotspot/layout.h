/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the walker's layout from a JVM's tables. */
#pragma once

#include "bpf/runtime/hotspot/abi.h"
#include "runtime/hotspot/tables.h"

/* Returns the JDK's feature release, such as 17. */
u32 hotspot_release(const struct hotspot_tables *tables);

/* Fills in all but the names of a zeroed @layout. Returns why that cannot be done, or NULL. */
const char *hotspot_fill_layout(struct hotspot_layout *layout, struct hotspot_tables *tables);
