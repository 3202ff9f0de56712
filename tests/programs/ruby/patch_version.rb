# SPDX-License-Identifier: BSD-2-Clause
# Makes a copy of the file that holds this interpreter, named by the argument, claim to be Ruby 9.
require "fiddle"

def file_offset(symbol)
  address = Fiddle::Handle::DEFAULT[symbol]
  File.foreach("/proc/self/maps") do |line|
    start, finish, offset = line.match(/(\h+)-(\h+) \S+ (\h+)/).captures.map(&:hex)
    return offset + address - start if (start...finish).cover?(address)
  end
end

File.open(ARGV[0], "r+b") do |file|
  file.pwrite("9", file_offset("ruby_version"))
  file.pwrite("9", file_offset("ruby_description") + "ruby ".size)
end
