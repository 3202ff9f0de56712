# SPDX-License-Identifier: BSD-2-Clause
# Small workloads, each with a stack or a split of its time that is known.
require_relative "workload"

def announced(ms)
  announce "ready"
  outer(ms)
end

def libraries(ms)
  require "find"
  require "shop/cart"
  Find.find(__FILE__) { Shop.open(ms) }
end

class Größe
  def считать(ms) = 𠮷田(ms)
  def 𠮷田(ms) = 计算(ms)
  def 计算(ms) = spin(ms)
end

def beyond_ascii(ms) = Größe.new.считать(ms)

def makes_lambdas(ms)
  finish = cpu_ms + ms
  (turn = 0; -> { turn } while (turn += 1) < 2000) while cpu_ms < finish
end

def sorts(ms) = [2, 1].sort { |a, b| spin(ms) || a <=> b }

# libc's frame has a name even where the interpreter is stripped.
def searches(ms)
  require_bundled "fiddle"
  pointer, size = Fiddle::TYPE_VOIDP, Fiddle::TYPE_SIZE_T
  compare = Fiddle::Closure::BlockCaller.new(Fiddle::TYPE_INT, [pointer] * 2) { inner(ms) || 0 }
  bsearch = Fiddle::Function.new(Fiddle::Handle::DEFAULT["bsearch"],
                                 [pointer, pointer, size, size, pointer], pointer)
  bsearch.call("a", "a", 1, 1, compare)
end

def descend(depth, ms) = depth == 1 ? spin(ms) : descend(depth - 1, ms)
def deep(ms) = descend(500, ms)

def two_lines(ms)
  first, second = cpu_ms + ms * 0.75, cpu_ms + ms
  (turn = 0; turn += 1 while turn < 9000) while cpu_ms < first
  (turn = 0; turn += 1 while turn < 9000) while cpu_ms < second
end

# The second line makes no call, so compiled code never notes that it has got there.
def counts(turns)
  cpu_ms
  turns -= 1 while turns > 0
end

def counts_on(ms)
  finish = cpu_ms + ms
  counts(1_000_000) while cpu_ms < finish
end

# Threads and fibers

TURNS = 10

def heavy(ms) = spin(ms * 0.75)
def light(ms) = spin(ms * 0.25)

def two_threads(ms)
  ping, pong = Queue.new, Queue.new
  ping << :go
  [Thread.new { TURNS.times { ping.pop; heavy(ms / TURNS); pong << :go } },
   Thread.new { TURNS.times { pong.pop; light(ms / TURNS); ping << :go } }].each(&:join)
end

def two_fibers(ms)
  fibers = [Fiber.new { TURNS.times { Fiber.yield heavy(ms / TURNS) } },
            Fiber.new { TURNS.times { Fiber.yield light(ms / TURNS) } }]
  TURNS.times { fibers.each(&:resume) }
end

def two_ractors(ms)
  Warning[:experimental] = false
  [Ractor.new(ms) { |total| TURNS.times { heavy(total / TURNS) } },
   Ractor.new(ms) { |total| TURNS.times { light(total / TURNS) } }]
    .each { |ractor| ractor.respond_to?(:join) ? ractor.join : ractor.take }
end

def produce(ms) = TURNS.times { yield heavy(ms / TURNS) }

def consume(ms)
  items = to_enum(:produce, ms)
  TURNS.times { items.next; light(ms / TURNS) }
end

def generates(ms) = Enumerator.new { |items| items << spin(ms) }.next

# A thread is handed work while the other keeps the lock. It measures how long it then waits.

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC, :microsecond)
def takes(queue) = queue.pop

def hands_over(ms)
  queue, waited = Queue.new, 0
  taker = Thread.new { while (sent = takes(queue)) do waited += now - sent end }
  sleep 0.001 until queue.num_waiting == 1
  announce "ready"
  $stdin.gets
  4.times do
    sleep 0.001 until queue.num_waiting == 1
    sleep ms / 8e3
    queue << (start = now)
    nil while now < start + ms * 250
  end
  queue.close
  taker.join
  announce "waited", waited
end

# zlib works with the lock released. One call is long, as the next has to wait for the lock.
def compresses(data) = (Zlib.deflate(data) until $done)

def beside_compression
  require "zlib"
  data = Random.new(1).bytes(2 << 20)
  thread = Thread.new { compresses(data) }
  Thread.pass until thread.backtrace.first&.include?("deflate")
  yield
  $done = true
  thread.join
end

def spins_beside_compression(ms) = beside_compression { outer(ms) }

# Garbage collection

def allocates(ms)
  finish = cpu_ms + ms
  kept = []
  while cpu_ms < finish
    turn = 0
    kept[turn] = [turn, [turn], "text"] while (turn += 1) < 20_000
  end
end

def collects(ms)
  start, collecting = cpu_ms, GC.total_time
  allocates(ms)
  announce "percent", ((GC.total_time - collecting) / 1e4 / (cpu_ms - start)).round
end

def never_collects(ms)
  GC.disable
  allocates(ms)
end

def collects_beside_compression(ms) = beside_compression { allocates(ms) }

# Code that comes and goes. turn_N lasts, and so says whose turn a sample fell in.

def run_job(number, ms)
  eval("class Made#{number}; def job_#{number}(ms) = spin(ms); end",
       TOPLEVEL_BINDING, "made_#{number}.rb", number)
  made = Object.send(:remove_const, "Made#{number}")
  made.new.send("job_#{number}", ms)
  Kernel.instance_method(:to_s).bind_call(made)
end

def compact
  GC.compact
rescue NotImplementedError
  GC.start
end

def churns(ms)
  (1..30).each { |number| eval("def turn_#{number}(ms) = run_job(#{number}, ms)", nil, "turns.rb") }
  addresses = (1..30).map do |number|
    number % 5 == 4 ? compact : GC.start
    send("turn_#{number}", ms / 30)
  end
  announce "reused", addresses.size - addresses.uniq.size
end

# Each turn's method is likely to get the address of the last one, which another class had.

class Even; end
class Odd; end
DEFINE_JOB = proc { def job(ms) = outer(ms) }

def run_successor(owner, ms)
  owner.class_eval(&DEFINE_JOB)
  owner.new.job(ms)
  owner.remove_method(:job)
  GC.start
end

def even_turn(ms) = run_successor(Even, ms)
def odd_turn(ms) = run_successor(Odd, ms)
def succeeds(ms) = 20.times { _1.even? ? even_turn(ms / 20) : odd_turn(ms / 20) }

# The same, and each turn's class is likely to get the address of an earlier one too.

def run_in_new_class(name, ms)
  Object.const_set(name, Class.new(&DEFINE_JOB))
  Object.send(:remove_const, name).new.job(ms)
end

def red_turn(ms) = run_in_new_class(:Red, ms)
def blue_turn(ms) = run_in_new_class(:Blue, ms)

def replaces_classes(ms)
  30.times do |turn|
    turn % 3 == 0 ? red_turn(ms / 30) : blue_turn(ms / 30)
    GC.start
  end
end

def once_named(object, ms) = object.job(ms)

def names_late(ms)
  object = Class.new { def job(ms) = outer(ms) }.new
  object.job(ms * 0.7)
  Object.const_set(:Late, object.class)
  once_named(object, ms * 0.3)
end

# Processes

def in_parent(ms) = spin(ms)
def in_child(ms) = spin(ms)
def after_exec(ms) = spin(ms)

def forks(ms)
  child = fork do
    in_child(ms)
    exec File.readlink("/proc/self/exe"), "--disable-gems", __FILE__, "after_exec", ms.to_s
  end
  in_parent(ms)
  Process.wait(child)
end

def main(job, ms) = send(job, Float(ms))

main(*ARGV)
