# SPDX-License-Identifier: BSD-2-Clause
# A library, which is found by way of the load path.

class Shop
  def self.open(ms) = new.total(ms)
  def total(ms) = spin(ms)
end
