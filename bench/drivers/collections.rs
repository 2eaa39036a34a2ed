//! Maps, heaps, sorting, formatting and unwinding from Rust's standard library. The argument is how often.

use std::cell::Cell;
use std::collections::hash_map::DefaultHasher;
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
use std::fmt::Write;
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % limit
    }
}

struct Counted<'a>(&'a Cell<u32>);

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() + 1);
    }
}

fn descend(drops: &Cell<u32>, path: &[u64], at: usize) -> u64 {
    let _guard = Counted(drops);
    let name = format!("{at:#x}");
    if path[at] % 23 == 0 { 0 } else { descend(drops, path, at + 1) + name.len() as u64 }
}

fn round(random: &mut Random) -> (u64, u32, usize) {
    let mut counts: HashMap<String, u32, BuildHasherDefault<DefaultHasher>> = HashMap::default();
    let mut ordered = BTreeMap::new();
    let mut heap = BinaryHeap::new();
    let mut recent = VecDeque::new();
    for step in 0..30_000u64 {
        let key = random.below(5000);
        *counts.entry(format!("word{key}")).or_default() += 1;
        if ordered.insert(key, step).is_some() && step % 3 == 0 {
            ordered.remove(&key);
        }
        heap.push(u128::from(random.below(1 << 30)) << 70 | u128::from(step));
        if step % 4 == 0 {
            recent.extend(heap.pop());
        }
        if recent.len() > 100 {
            recent.pop_front();
        }
    }
    let mut ranking: Vec<_> = counts.iter().collect();
    ranking.sort_by(|left, right| right.1.cmp(left.1).then(left.0.cmp(right.0)));
    let mut report = format!("{recent:?}");
    for ((word, count), (key, step)) in ranking.iter().zip(&ordered) {
        writeln!(report, "{word:>10} {:8.3} {key:06} {:e}", f64::from(**count) / 7.0, *step as f32).unwrap();
    }
    let drops = Cell::new(0);
    let panics = (0..60)
        .filter(|_| {
            let path: Vec<u64> = (0..12).map(|_| random.below(1000)).collect();
            panic::catch_unwind(AssertUnwindSafe(|| descend(&drops, &path, 0))).is_err()
        })
        .count();
    let mut hasher = DefaultHasher::new();
    report.to_uppercase().split_whitespace().for_each(|word| word.hash(&mut hasher));
    (hasher.finish(), drops.get(), panics)
}

fn main() {
    panic::set_hook(Box::new(|_| {}));
    let rounds = std::env::args().nth(1).map_or(1, |text| text.parse().unwrap());
    let mut random = Random(1);
    for _ in 0..rounds {
        println!("{:?}", round(&mut random));
    }
}
