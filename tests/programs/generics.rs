// SPDX-License-Identifier: BSD-2-Clause
//! generics: main > a generic function > a trait's method for an array, which counts.

trait Work {
    fn work(&self);
}

impl Work for [u8; 4] {
    #[inline(never)]
    fn work(&self) {
        for i in 0..500_000_000u64 {
            unsafe { std::ptr::read_volatile(&i) };
        }
    }
}

#[inline(never)]
fn drive<T: Work>(item: &T) {
    item.work();
    // Something to do afterwards keeps the call from becoming a jump.
    unsafe { std::ptr::read_volatile(&item) };
}

fn main() {
    let item = [0u8; 4];

    drive(&item);
    unsafe { std::ptr::read_volatile(&item) };
}
