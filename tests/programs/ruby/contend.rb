# SPDX-License-Identifier: BSD-2-Clause
# Threads that wait, for the interpreter's lock or otherwise, until they are killed.

def spins
  nil while true
end

def sleeps
  sleep 3600
end

def reads
  reader, _writer = IO.pipe
  reader.read(1)
end

def pops
  Queue.new.pop
end

%i[sleeps reads pops spins spins].each { |name| Thread.new { send(name) } }
sleep 0.3
puts "ready"
$stdout.flush
sleep
