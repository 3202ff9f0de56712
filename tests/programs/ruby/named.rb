# SPDX-License-Identifier: BSD-2-Clause
# Threads that have names. Usage: named.rb JOB MS
MS = Integer(ARGV[1])

def cpu_time = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)

def spin
  stop = cpu_time + MS / 1000.0
  200.times { _1 } while cpu_time < stop
end

# Spins in a method that is called in_LABEL.
def work(label)
  eval("def in_#{label} = spin")
  send("in_#{label}")
end

def run(name, kind = Thread)
  kind.new do
    Thread.current.name = name if name
    yield
  end.join
end

def kinds
  run("cache-refresh-of-the-catalogue") { work(:long) }
  # Up to 3.2, this thread runs on the kernel's thread of the one before.
  run(nil) { work(:bare) }
  run("计算-𠮷") { work(:wide) }
  run("x" * 700) { work(:huge) }
  run("subclass", Class.new(Thread)) { work(:subclass) }
  run("fibers") { Fiber.new { work(:fiber) }.resume }
  run("first") do
    work(:before)
    Thread.current.name = "second"
    work(:after)
  end
  run("forker-with-a-long-name") { Process.wait(fork { work(:child) }) }
  work(:main)
end

# The name comes long after the first samples have been written.
def late
  run(nil) do
    work(:early)
    sleep(1.5)
    Thread.current.name = "named-late-in-its-life"
    work(:late)
  end
end

def brief
  40.times { |i| run("brief-#{i}") { work(i) } }
  exit!(0)
end

def asleep
  threads = Array.new(3) { Thread.new { sleep(MS / 1000.0) } }
  threads.each_with_index { |thread, i| thread.name = "sleeper-number-#{i}-of-3" }
  Thread.pass until threads.all?(&:stop?)
  puts "ready"
  $stdout.flush
  threads.each(&:join)
end

send(ARGV[0])
