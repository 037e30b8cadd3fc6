//! `crate-peer FILE RUNS`: prints the least seconds that ptx-90-parser takes from text to its tree.
//! Exits with 1 if the crate does not accept the file.

use std::{env, fs, process, time::Instant};

fn main() {
    let arguments: Vec<String> = env::args().collect();
    let text = fs::read_to_string(&arguments[1]).expect("a UTF-8 file");
    let runs: u32 = arguments[2].parse().expect("a number of runs");
    let mut least = f64::INFINITY;
    for _ in 0..runs {
        let started = Instant::now();
        let tree = ptx_parser::parse_ptx(&text);
        least = least.min(started.elapsed().as_secs_f64());
        if tree.is_err() {
            process::exit(1);
        }
    }
    println!("{least}");
}
