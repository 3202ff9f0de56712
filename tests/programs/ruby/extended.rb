# SPDX-License-Identifier: BSD-2-Clause
# Works in extension.so, from the current folder. A job that is not defined here is a kind of damage.
require_relative "workload"

def loads(ms)
  $init_ms = ms
  require "./extension"
end

def yields(ms) = Native.each { Native.each { Native.work(ms) } }
def relays(ms) = Native.relay(ms)
def damaged(kind, ms) = Native.damage(self, kind, ms)

job, ms = ARGV[0], Float(ARGV[1])
loads(job == "loads" ? ms : 0)
respond_to?(job, true) ? send(job, ms) : damaged(job, ms)
