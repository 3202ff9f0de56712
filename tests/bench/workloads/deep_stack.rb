# SPDX-License-Identifier: BSD-2-Clause
# deep_stack.rb MILLISECONDS: what deep_stack.py does, in Ruby.

WARM_UP = 0.2

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

def frame_30(seconds)
  lengths = [WARM_UP, seconds]
  while (length = lengths.shift)
    start, turns = now, 0
    while now < start + length
      goal = turns + 2000
      turns += 1 while turns < goal
    end
  end
  turns / (now - start)
end

(1..29).each do |number|
  variables = (0..number * 7 % 12).map { "v#{_1}" }.join(" = ")
  eval(format("def frame_%02d(seconds)\n%s = seconds\nframe_%02d(v0)\nend",
              number, variables, number + 1), TOPLEVEL_BINDING, "module_#{number / 3}.rb")
end

puts "turns #{frame_01(Float(ARGV[0]) / 1000).round}"
