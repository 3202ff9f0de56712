/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The page's threads and sites, and the weights of the sites in each of the profile's values. A
 * site has a node in each tree, so all the trees share one set of weights and one timeline.
 */
#pragma once

#include "report/html/trees.h"

void page_add_sites(struct page *page);
