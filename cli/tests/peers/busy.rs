//! A program to profile, with the sorts of name that Rust has.
use std::collections::BTreeMap;
use std::time::Instant;

mod shop {
    pub trait Weigh {
        fn weigh(&self) -> u64;
    }

    pub struct Cart<T>(pub Vec<T>);

    impl Weigh for (u32, &str) {
        fn weigh(&self) -> u64 {
            u64::from(self.0) * self.1.len() as u64
        }
    }

    impl<T: Weigh + Ord> Cart<T> {
        pub fn total(&mut self) -> u64 {
            self.0.sort_by(|a, b| b.cmp(a));
            self.0.iter().map(|item| item.weigh()).sum()
        }
    }
}

fn main() {
    let start = Instant::now();
    let mut totals = BTreeMap::new();
    while start.elapsed().as_secs() < 2 {
        let items = (0..5000).map(|i| (i * 7919 % (1009 + totals.len() as u32), "pear"));
        let total = shop::Cart(items.collect()).total();
        *totals.entry(format!("{total:x}")).or_insert(0) += 1;
    }
    println!("{}", totals.len());
}
