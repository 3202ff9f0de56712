# SPDX-License-Identifier: BSD-2-Clause
# Usage: ruby nest.rb JOB MS [cold]. Once all is compiled, a child called "hot" does the job.
DEPTH = 20
ONCE = (1..1)

def spin(count)
  i = 0
  while i < count
    i += 1
    [i, i.to_s] if i % 16 == 0
  end
end

def through_c(count, depth = DEPTH)
  return spin(count) if depth == 0

  ONCE.each { through_c(count, depth - 1) }
end

def leaf(n) = n + 1

# Enters and leaves generated code all the time.
def calls(count) = (1..count).each { |n| leaf(n) }

# Keeps the compiler busy: it is called from the stubs of branches that have not been taken yet.
def compiles(count)
  branches = (0...40).map { |n| "return #{n} if n == #{n}" }.join("\n")
  fresh = Class.new { class_eval "def pick(n)\n#{branches}\nend" }.new
  40.times { |n| fresh.pick(n) } if count > 100
end

# ZJIT gives it a frame with room for values that it has yet to compute.
def wide(text, n)
  size = (text * 3000).size
  return if size > 0

  a, b, c, d, e, f = size + 1, size + 2, size + 3, size + 4, size + 5, size + 6
  g, h, i, j, k, l = size + 7, size + 8, size + 9, size + 10, size + 11, size + 12
  n.odd? ? a += 1 : b += 1
  [a, b, c, d, e, f, g, h, i, j, k, l]
end

# The first call leaves return addresses in that room.
def spills(count)
  'abc'.send(:center, 9)
  wide(count > 100 ? 'abc' : '', count)
end

def cpu_time = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

def work(job, seconds)
  File.write('/proc/self/comm', 'hot')
  deadline = cpu_time + seconds
  send(job, 200_000) while cpu_time < deadline
  exit!(true)
end

job, milliseconds, cold = ARGV
50.times { send(job, 32) }
Process.kill(:STOP, Process.ppid) if cold # The profiler cannot load the child's tables.
begin
  Process.wait(fork { work(job, milliseconds.to_i / 1000.0) })
ensure
  Process.kill(:CONT, Process.ppid)
end
exit $?.success?
