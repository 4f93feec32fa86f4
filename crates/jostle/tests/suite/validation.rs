//! The quick experiments of the `validate` example.

use jostle_scenes::validation::EXPERIMENTS;

#[test]
fn the_quick_experiments_find_what_is_expected() {
    for finding in EXPERIMENTS.iter().filter(|it| it.is_quick).flat_map(|it| (it.run)().findings) {
        assert!(finding.passes(), "{}: {} is not in {:?}", finding.what, finding.measured, finding.expected);
    }
}
