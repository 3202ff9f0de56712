# SPDX-License-Identifier: BSD-2-Clause
"""For one minute, four workers serve requests over one connection to a slow database."""
import os
import queue
import socket
import threading
import time

requests = queue.Queue()
connection, database_end = socket.socketpair()
connection_lock = threading.Lock()


def run_database():
    connection.close()
    while database_end.recv(1):
        time.sleep(0.02)
        database_end.send(b"r")


def query():
    with connection_lock:
        connection.send(b"q")
        return connection.recv(1)


def render():
    return ",".join(str(i) for i in range(10000))


def handle_request():
    query()
    render()


def worker():
    while requests.get():
        handle_request()


if os.fork() == 0:
    run_database()
else:
    for _ in range(4):
        threading.Thread(target=worker, daemon=True).start()
    for _ in range(500):
        for _ in range(3):
            requests.put("/cart")
        time.sleep(0.12)
