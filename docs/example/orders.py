# SPDX-License-Identifier: BSD-2-Clause
"""Build, check and pack some orders. With --fast, customers are looked up in a set."""
import json
import os
import sys
import zlib


def make_orders(count):
    return [{"customer": i % 4000, "token": os.urandom(8).hex()} for i in range(count)]


def is_known(order, customers):
    return order["customer"] in customers


def pack(orders):
    return zlib.compress(json.dumps(orders).encode())


def main():
    customers = set(range(4000)) if "--fast" in sys.argv else list(range(4000))
    for _ in range(5):
        orders = make_orders(20000)
        pack([order for order in orders if is_known(order, customers)])


main()
