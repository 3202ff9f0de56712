# SPDX-License-Identifier: BSD-2-Clause
# Spins under many shapes of call, and prints what caller_locations says of each.
require_relative "workload"
require "forwardable"

MS = Float(ARGV.last)

def report(locations)
  announce "stack", locations.reverse.map { "#{_1.label} (#{_1.path}:#{_1.lineno})" }.join(";")
end

def spot = report(caller_locations(0)) || spin(MS)

module Helpers
  def self.direct = spot
  def included_method = spot
  def extended_method = spot

  module_function

  def both_ways = spot
end

module Audited
  def wrapped = super
end

class Base
  def self.inherited_singleton = spot
  def inherited_method = spot
  def overridden = spot
end

class Store < Base
  extend Forwardable
  extend Helpers
  include Comparable
  include Enumerable
  include Helpers
  prepend Audited

  class << self
    def opened = spot
    spot
  end

  def initialize(slow = false) = slow && spot
  def wrapped = spot
  def overridden = super
  def original = spot
  alias nickname original
  define_method(:defined) { spot }
  def method_missing(_name) = spot
  def <=>(_other) = spot || 0
  def []=(_key, _value)
    spot
  end
  def each = yield(1)
  def to_s = spot || ""
  def optional(value = spot, key: spot) = [value, key]
  def_delegator :itself, :inherited_method, :delegated

  def blocks
    1.times do
      spot
      [1].each do
        spot
        { a: 1 }.each_pair { spot }
      end
    end
  end

  def escaping = proc { spot }
  def self.escaping = -> { -> { spot } }

  def rescues
    raise "once"
  rescue RuntimeError
    spot
    [1].each { spot }
  ensure
    spot
  end

  def ensures
    throw :out
  ensure
    spot
  end

  def several_lines
    [
      spot,
      [1].map { _1 }
         .select { spot },
      Array(
        spot
      )
    ]
  end

  def evaluates
    eval("\nspot", binding, "evaluated.rb", 40)
    eval("[1].each { spot }")
    instance_eval { spot }
    Store.class_eval("spot", "class_evaluated.rb")
  end
end

module Outer
  spot

  class Inner
    spot
    [1].each { spot }
    def nested = spot
    def self.nested = spot
  end
end

Point = Struct.new(:x) { def norm = spot }

module Refined
  refine(Integer) { def refined = spot }
end
using Refined

def top = spot

# Ruby's line index has one part for a method's first instructions, and blocks for the others.
def long_method
  lines = Array.new(4000) { |line| "a = #{"a + " * (line % 4)}1" }
  [0, 3, 7, 12, 30, 70, 71, 200, 1023, 2500, 3999].each { |line| lines[line] = "spot" }
  eval("def long(a)\n#{lines.join("\n")}\nend", TOPLEVEL_BINDING, "long.rb")
  long(0)
end

store = Store.new(true)
top
Helpers.direct
Helpers.both_ways
Store.opened
Store.inherited_singleton
Store.extended_method
store.included_method
store.inherited_method
store.overridden
store.wrapped
store.nickname
store.defined
store.absent
store.delegated
store.optional
store[0] = 0
store.clamp(1, 1)
"#{store}".clear
store.each_slice(1).map { spot }
store.blocks
store.rescues
catch(:out) { store.ensures }
store.several_lines
store.evaluates
store.send(:original)
store.public_send(:original)
store.method(:original).call
[store].each(&:original)
store.then { spot }
loop { break spot }
Outer::Inner.new.nested
Outer::Inner.nested
Point.new(1).norm
1.refined
Class.new { def anonymous = spot }.new.anonymous
Class.new(Base) { def self.anonymous_singleton = spot }.anonymous_singleton
Object.new.tap { |object| def object.singular = spot }.singular
[store.escaping, Store.escaping.call].tap { GC.start }.each(&:call)
[2, 1].sort { spot || 0 }
Hash.new { spot }[:key]
"a".gsub(/a/) { spot }
long_method
File.write("required.rb", "\nspot\n")
require "./required"
load "./required.rb"
Thread.new { top }.join
Fiber.new { top }.resume
Enumerator.new { top; _1 << 1 }.next
at_exit { top }
