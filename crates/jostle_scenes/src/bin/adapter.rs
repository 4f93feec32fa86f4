//! Runs one scene on Jostle, and prints its figures.

fn main() {
    jostle_scenes::main::<jostle_scenes::Jostle>("jostle");
}
