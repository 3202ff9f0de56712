/* SPDX-License-Identifier: BSD-2-Clause */
/* What libwork.so exports. */
#pragma once

void library_nothing(void);
/* library_work > hidden_work > spin; the last two are static. */
void library_work(long us);
