# SPDX-License-Identifier: BSD-2-Clause
"""web_worker.py: a web server with spare threads, whose page waits for a slow database.

A child process is the database, and another is the visitor. It says "ready", and runs until killed.
"""
import http.server
import multiprocessing
import socket
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

SPARE_THREADS = 8


def answer_queries(listener):
    connection, _ = listener.accept()
    while connection.recv(100):
        time.sleep(0.03)
        connection.sendall(b'3 orders\n')


def visit(port):
    while True:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f'http://127.0.0.1:{port}/').read()


def load_orders():
    database.sendall(b'select * from orders')
    return database.makefile('rb').readline()


class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = load_orders()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


listener = socket.create_server(('127.0.0.1', 0))
server = http.server.ThreadingHTTPServer(('127.0.0.1', 0), Page)
for job, argument in (answer_queries, listener), (visit, server.server_port):
    multiprocessing.get_context('fork').Process(target=job, args=[argument]).start()
database = socket.create_connection(listener.getsockname())

pool = ThreadPoolExecutor(SPARE_THREADS)
all_started = threading.Barrier(SPARE_THREADS)
list(pool.map(lambda _: all_started.wait(), range(SPARE_THREADS)))
print('ready', flush=True)
server.serve_forever()
