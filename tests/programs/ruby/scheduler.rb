# SPDX-License-Identifier: BSD-2-Clause
# Usage: scheduler.rb stalls|no_pauses MS
#
# Under a fiber scheduler, one fiber sleeps in a loop while another computes for MS at a time. For
# each such run it prints "ran" and the microseconds that it took.

TURNS = 8

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

# It knows only how to sleep.
class Scheduler
  def initialize
    @alarms = {}
  end

  def fiber(&block) = Fiber.new(blocking: false, &block).tap(&:resume)

  def kernel_sleep(seconds)
    @alarms[Fiber.current] = now + seconds
    Fiber.yield
  end

  def close
    until @alarms.empty?
      fiber, time = @alarms.min_by(&:last)
      IO.select(nil, nil, nil, [time - now, 0].max)
      @alarms.delete(fiber)
      fiber.resume
    end
  end

  def block(*) = raise(NotImplementedError)
  def unblock(*) = raise(NotImplementedError)
  def io_wait(*) = raise(NotImplementedError)
end

def crunch(seconds)
  start = now
  while now < start + seconds
    i = 0
    i += 1 while i < 5000
  end
  now - start
end

def tick(seconds)
  sleep(seconds)
end

seconds = Float(ARGV[1]) / 1000
runs = []
Fiber.set_scheduler(Scheduler.new)
Fiber.schedule { tick(seconds / 10) while runs.size < TURNS }
Fiber.schedule do
  TURNS.times do
    sleep(ARGV[0] == "no_pauses" ? 0 : seconds / 2)
    runs << crunch(seconds)
  end
end
Fiber.set_scheduler(nil)
runs.each { |run| puts "ran #{(run * 1e6).round}" }
