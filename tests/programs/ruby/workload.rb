# SPDX-License-Identifier: BSD-2-Clause
# What the Ruby test programs share. Each is run as: PROGRAM JOB MILLISECONDS.

def cpu_ms = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID, :float_millisecond)

# Use that much CPU time. Under M:N scheduling the native thread can change, and its clock with it.
def spin(ms)
  last = cpu_ms
  while ms > 0
    turn = 0
    turn += 1 while turn < 2000
    step = cpu_ms - last
    last += step
    ms -= step if step > 0 && step < 100
  end
end

def inner(ms) = spin(ms)
def outer(ms) = inner(ms)

def announce(*words)
  puts words.join(" ")
  $stdout.flush
  nil
end

# The programs start without RubyGems, and some of the standard library has moved into gems.
def require_bundled(name)
  require "rubygems"
  require name
end
