# SPDX-License-Identifier: BSD-2-Clause
"""A method in a package."""
from workload import spin


class Shop:
    def total(self, ms):
        spin(ms)
