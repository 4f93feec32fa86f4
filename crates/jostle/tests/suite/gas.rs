//! An elastic gas, against statistical mechanics.

use crate::rig::*;

#[test]
fn an_elastic_gas_keeps_its_energy_and_becomes_maxwellian() {
    let scene = Scene::new(Kind::Gas, 1000, 1);
    let mut engine = played(&scene, 600);
    let mut speeds = Vec::new();
    for _ in 0..50 {
        engine.world.run(60);
        speeds.extend(engine.world.states().iter().map(|(_, velocity)| f64::from(velocity.length())));
    }
    let quality = Quality::measure(&scene, &engine.balls());
    assert_abs_diff_eq!(quality.energy_ratio, 1.0, epsilon = 1e-3);
    assert_eq!(quality.escaped, 0);

    // The scene starts with uniform components, for which these ratios are 0.961 and 1.27.
    let moment = |power| speeds.iter().map(|speed| speed.powi(power)).sum::<f64>() / speeds.len() as f64;
    assert_relative_eq!(
        moment(1) / moment(2).sqrt(),
        (8.0 / (3.0 * std::f64::consts::PI)).sqrt(),
        max_relative = 0.003
    );
    assert_relative_eq!(moment(4) / moment(2).powi(2), 5.0 / 3.0, max_relative = 0.02);
}

#[test]
fn a_gas_a_hundred_times_as_fast_keeps_its_energy_too() {
    let mut scene = Scene::new(Kind::Gas, 200, 2);
    scene.balls.iter_mut().for_each(|ball| ball.velocity = ball.velocity.map(|speed| 100.0 * speed));
    let quality = Quality::measure(&scene, &played(&scene, 60).balls());
    assert_abs_diff_eq!(quality.energy_ratio, 1.0, epsilon = 0.01);
    assert_eq!(quality.escaped, 0);
    assert!(quality.overlap_max < 50.0, "{quality:?}");
}
