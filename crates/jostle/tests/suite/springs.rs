//! Springs, rods and ropes.

use crate::bodies::{cube, spin};
use crate::rig::*;
use std::f32::consts::TAU;

/// The time and the height of each peak among values that are `dt` apart, from a parabola through three.
pub fn peaks(values: &[f32], dt: f32) -> Vec<(f32, f32)> {
    let peak = |(nth, it): (usize, &[f32])| {
        let (slope, bend) = (0.5 * (it[2] - it[0]), it[0] + it[2] - 2.0 * it[1]);
        (it[1] > it[0] && it[1] >= it[2])
            .then(|| ((nth as f32 + 1.0 - slope / bend) * dt, it[1] - 0.5 * slope * slope / bend))
    };
    values.windows(3).enumerate().filter_map(peak).collect()
}

fn track(world: &mut World, steps: usize, read: impl Fn(&World) -> f32) -> Vec<f32> {
    (0..steps).map(|_| (world.run(1), read(world)).1).collect()
}

/// A chain of rods of 0.1 m from the origin, whose last particle is a load.
fn chain(world: &mut World, way: Vec3, (links, mass): (usize, f32), load: f32) -> Vec<Entity> {
    let mut last = SpringEnd::Point(Vec3::ZERO);
    let link = |nth: usize| {
        let ball = world.ball(
            way * 0.1 * nth as f32,
            Vec3::ZERO,
            (Radius(0.02), Mass(if nth == links { load } else { mass })),
        );
        world.spawn(Spring::rod(std::mem::replace(&mut last, ball.into()), ball, 0.1));
        ball
    };
    (1..=links).map(link).collect()
}

pub fn length(world: &World, start: Vec3, particles: &[Entity]) -> f32 {
    let points = || particles.iter().map(|&particle| world.position(particle));
    points().zip([start].into_iter().chain(points())).map(|(a, b)| a.distance(b)).sum()
}

#[test]
fn an_undamped_spring_keeps_its_amplitude_for_a_hundred_periods() {
    for (hertz, far) in [(0.5, 0.0), (2.0, 0.0), (2.0, 1000.0), (5.0, 0.0)] {
        let (mut world, origin) = (world(), Vec3::X * far);
        let (stiffness, sag) = (2.0 * (TAU * hertz).powi(2), 9.81 / (TAU * hertz).powi(2));
        let bob = world.ball(origin - Vec3::Y * (1.2 + sag), Vec3::ZERO, Mass(2.0));
        world.spawn(Spring::new(origin, bob, 1.0, stiffness));
        let peaks = peaks(&track(&mut world, (6040.0 / hertz) as usize, |world| world.position(bob).y + 1.0 + sag), DT);
        assert!(peaks.iter().all(|peak| (peak.1 - 0.2).abs() < 0.002), "{hertz} Hz: {:?}", peaks.last());
        assert_relative_eq!(peaks[99].0 - peaks[0].0, 99.0 / hertz, max_relative = 1e-3);
    }
}

#[test]
fn a_damped_spring_has_the_textbook_period_and_decay() {
    let mut world = weightless();
    let [a, b] = [(0.0, 3.0), (1.3, 6.0)].map(|(x, mass)| world.ball(Vec3::X * x, Vec3::ZERO, Mass(mass)));
    world.spawn(Spring::new(a, b, 1.0, 200.0).with_damping(0.1 * 2.0 * 20.0));
    let peaks = peaks(&track(&mut world, 200, |world| world.position(b).x - world.position(a).x - 1.0), DT);
    for pair in peaks.windows(2) {
        assert_relative_eq!(pair[1].0 - pair[0].0, TAU / 10.0 / 0.99f32.sqrt(), max_relative = 0.01);
        assert_relative_eq!(pair[1].1 / pair[0].1, 0.532, max_relative = 0.03);
    }
    assert!(peaks.len() > 3 && (world.velocity(a) * 3.0 + world.velocity(b) * 6.0).length() < 1e-4);
}

#[test]
fn a_spring_of_any_stiffness_and_damping_settles_where_hooke_says() {
    for (stiffness, ratio) in (2..28).flat_map(|power| [0.3, 3.0].map(|ratio| (4f32.powi(power), ratio))) {
        let mut world = world();
        let bob = world.ball(Vec3::NEG_Y * 1.05, Vec3::ZERO, Mass(1.0));
        let spring = Spring::new(Vec3::ZERO, bob, 1.0, stiffness).with_damping(2.0 * ratio * stiffness.sqrt());
        let spring = world.spawn((spring, Tension::default())).id();
        world.insert_resource(AllowSleep(false));
        world.run(900);
        let (sag, tension) = (-world.position(bob).y - 1.0, world.get::<Tension>(spring).unwrap().0);
        let is_right = (sag - 9.81 / stiffness).abs() < 2e-4 + 0.002 * sag && (tension - 9.81).abs() < 0.05;
        assert!(is_right, "{stiffness} N/m, {ratio}: {sag} m, {tension} N");
    }
}

#[test]
fn a_tangle_of_any_stiffnesses_and_masses_gains_no_energy() {
    for seed in 0..40 {
        let (mut world, mut random) = (weightless(), Random::new(seed));
        let mut ball = |at: Vec3| {
            let mass = Mass(10f32.powf(1.5 * random.signed()));
            world.ball(at + in_cube(&mut random) * 0.2, in_cube(&mut random), (mass, Layers::NONE))
        };
        let balls: Vec<Entity> = lattice(3, 1.0).map(&mut ball).collect();
        for _ in 0..70 {
            let [a, b] = [(); 2].map(|()| balls[(13.49 * (random.signed() + 1.0)) as usize]);
            let spring = Spring::new(
                a,
                b,
                world.position(a).distance(world.position(b)),
                10f32.powf(6.0 + 5.0 * random.signed()),
            );
            world.spawn_batch((a != b).then_some(Spring { slack: random.signed() > 0.6, ..spring }));
        }
        let totals = |world: &mut World| {
            let mut all = world.query::<(&Velocity, &Mass)>();
            all.iter(world).fold((0.0, Vec3::ZERO), |sum, (v, m)| (sum.0 + m.0 * v.length_squared(), sum.1 + m.0 * v.0))
        };
        let before = totals(&mut world);
        world.run(300);
        let after = totals(&mut world);

        assert!(
            after.0 < 1.02 * before.0 && after.1.distance(before.1) < 0.01 * before.0.sqrt(),
            "seed {seed}: {before:?} {after:?}"
        );
    }
}

#[test]
fn a_pendulum_keeps_its_height() {
    let mut world = world();
    let bob = chain(&mut world, Vec3::X, (1, 1.0), 1.0)[0];
    let heights = track(&mut world, 600, |world| world.position(bob).y + world.velocity(bob).length_squared() / 19.62);
    assert!(heights[540..].iter().all(|height| height.abs() < 0.005), "{:?}", &heights[540..]);
}

#[test]
fn twenty_rods_hold_a_hundred_times_their_mass_and_swing_as_one() {
    for (mass, load) in [(1.0, 100.0), (0.03, 1000.0)] {
        let mut world = world();
        let balls = chain(&mut world, Quat::from_rotation_z(5f32.to_radians()) * Vec3::NEG_Y, (20, mass), load);
        let swing = track(&mut world, 600, |world| {
            assert!(length(world, Vec3::ZERO, &balls) < 2.005, "{load} kg: {}", length(world, Vec3::ZERO, &balls));
            world.position(balls[19]).x
        });
        let peaks = peaks(&swing, DT);
        assert_relative_eq!(peaks[2].0 - peaks[0].0, 5.6, max_relative = 0.03);
        assert_relative_eq!(peaks[2].1, 0.174, max_relative = 0.1);
    }
}

#[test]
fn a_heavy_load_that_falls_until_its_chain_snaps_taut_is_held() {
    for (way, load) in
        [Vec3::X, Vec3::new(0.1, 0.995, 0.0)].into_iter().flat_map(|way| [(way, 1.0), (way, 30.0), (way, 1000.0)])
    {
        let mut world = world();
        let balls = chain(&mut world, way, (20, 0.03), load);
        let energy = |world: &World| {
            let height = |&ball: &Entity| world.position(ball).y + world.velocity(ball).length_squared() / 19.62;
            balls[..19].iter().map(height).sum::<f32>() * 0.03 / load + height(&balls[19])
        };
        let start = energy(&world);
        for step in 0..600 {
            world.run(1);
            let (length, gain) = (length(&world, Vec3::ZERO, &balls), energy(&world) - start);
            assert!(length < 2.2 && gain < 0.05, "{load} kg from {way}, step {step}: {length} m, {gain} m up");
        }
        assert!(length(&world, Vec3::ZERO, &balls) < 2.021);
    }
}

#[test]
fn a_rope_does_nothing_until_it_is_taut() {
    for stiffness in [f32::INFINITY, 1e4] {
        let mut world = world();
        let bob = world.ball(Vec3::ZERO, Vec3::Y * 2.0, Mass(1.0));
        world.spawn(Spring::new(Vec3::ZERO, bob, 1.0, stiffness).slack().with_damping(100.0));
        world.run(30);
        assert_relative_eq!(world.velocity(bob).y, 2.0 - 4.905, max_relative = 1e-4);
        assert!(track(&mut world, 300, |world| world.position(bob).y).iter().all(|&y| y > -1.001 - 400.0 / stiffness));
        assert_abs_diff_eq!(world.position(bob).y, -1.0 - 9.81 / stiffness, epsilon = 2e-4);
    }
}

#[test]
fn a_spring_breaks_at_its_strength_and_no_sooner() {
    for (stiffness, strength) in [f32::INFINITY, 5e3].into_iter().flat_map(|it| [(it, 97.0), (it, 99.5)]) {
        let mut world = world();
        let bob = world.ball(Vec3::NEG_Y * (1.0 + 98.1 / stiffness), Vec3::ZERO, Mass(10.0));
        let spring = world.spawn(Spring::new(Vec3::ZERO, bob, 1.0, stiffness).breaking_at(strength)).id();
        world.run(1);
        let broke: Vec<_> =
            world.resource_mut::<Messages<SpringBroke>>().drain().map(|it| (it.entity, it.ends[1])).collect();
        world.run(59);
        let holds = strength > 98.1;
        assert_eq!(
            (broke.len(), world.get_entity(spring).is_ok()),
            (usize::from(!holds), holds),
            "{stiffness} {strength}"
        );
        assert!(broke.iter().all(|&it| it == (spring, bob.into())));
        assert_abs_diff_eq!(world.velocity(bob).y, if holds { 0.0 } else { -9.81 }, epsilon = 0.03);
    }
}

#[test]
fn an_overloaded_chain_breaks_at_its_weak_link_and_hardly_slows_its_load() {
    let mut world = weightless();
    let load = chain(&mut world, Vec3::X, (20, 0.03), 100.0)[19];
    world.query::<&mut Spring>().iter_mut(&mut world).nth(7).unwrap().strength = 500.0;
    world.get_mut::<Velocity>(load).unwrap().x = 1.0;
    world.run(30);
    assert!(world.top_speed() < 1.0);
    assert!(
        world.stats().springs == 19 && world.velocity(load).x > 0.97,
        "{:?} {}",
        world.stats(),
        world.velocity(load)
    );
}

#[test]
fn a_body_hangs_from_a_corner_swings_keeps_momentum_and_sleeps() {
    let mut world = world();
    let body = cube(&mut world, Vec3::ZERO, (Mass(50.0), Damping(1.0), AngularDamping(1.0)));
    let rod =
        world.spawn((Spring::rod(Vec3::new(0.5, 1.5, 0.5), (body, Vec3::splat(0.5)), 1.0), Tension::default())).id();
    world.run(1500);
    assert!(
        world.position(body).distance(Vec3::new(0.5, 0.5 - 0.75f32.sqrt(), 0.5)) < 0.01,
        "{}",
        world.position(body)
    );
    assert_relative_eq!(world.get::<Tension>(rod).unwrap().0, 490.5, max_relative = 0.01);
    assert_eq!(world.stats().sleeping_bodies, 1);
    world.despawn(rod);
    world.run(10);
    assert!(world.velocity(body).y < -1.0);

    let mut world = weightless();
    let (body, ball) =
        (cube(&mut world, Vec3::ZERO, Mass(6.0)), world.ball(Vec3::new(2.0, 0.5, 0.0), Vec3::X * 3.0, Mass(2.0)));
    world.spawn(Spring::new(ball, (body, Vec3::new(0.5, 0.5, 0.0)), 1.5, 30.0));
    world.run(100);
    let orbit = |entity, mass: f32| world.position(entity).cross(world.velocity(entity)) * mass;
    assert!((world.velocity(body) * 6.0 + world.velocity(ball) * 2.0).distance(Vec3::X * 6.0) < 0.006);
    assert!((orbit(body, 6.0) + orbit(ball, 2.0) + spin(&world, body)).distance(Vec3::NEG_Z * 3.0) < 0.03);
}

#[test]
fn bodies_hang_from_each_other_and_from_a_light_rope() {
    let mut world = world();
    let top = *chain(&mut world, Vec3::NEG_Y, (10, 0.03), 0.03).last().unwrap();
    let mut last = SpringEnd::from(top);
    let link = |nth: u32| {
        let body = cube(&mut world, Vec3::NEG_Y * (1.7 + 1.2 * nth as f32), Velocity(Vec3::X * 0.3 * nth as f32));
        world.spawn(Spring::rod(
            std::mem::replace(&mut last, (body, Vec3::Y * -0.5).into()),
            (body, Vec3::Y * 0.5),
            0.2,
        ));
        body
    };
    let lowest = (0..5).map(link).last().unwrap();
    let depths = track(&mut world, 900, |world| world.position(lowest).length());
    assert!(
        depths.iter().all(|depth| (6.3..6.56).contains(depth)),
        "{:?}",
        depths.iter().step_by(20).collect::<Vec<_>>()
    );
}

#[test]
fn whatever_holds_a_rod_drags_it_along() {
    for kind in 0..4 {
        let mut world = weightless();
        let (ball, moving) = (world.ball(Vec3::NEG_X, Vec3::ZERO, ()), Velocity(Vec3::X * 2.0));
        let end = match kind {
            0 => Vec3::ZERO.into(),
            1 => world.spawn((Particle, Pinned)).id().into(),
            2 => world.spawn((Particle, Pinned, moving)).id().into(),
            _ => SpringEnd::from(world.spawn((Collider::sphere(0.2), moving)).id()),
        };
        let rod = world.spawn(Spring::rod(end, ball, 1.0)).id();
        for step in 0..=60 {
            match (kind, end) {
                (0, _) => world.get_mut::<Spring>(rod).unwrap().ends[0] = (Vec3::X * step as f32 / 30.0).into(),
                (1, SpringEnd::On(pin, _)) => world.get_mut::<Position>(pin).unwrap().x = step as f32 / 30.0,
                _ => {}
            }
            world.run(1);
        }
        assert!(
            (world.velocity(ball).x - 2.0).abs() < 1e-3 && (world.position(ball).x - 1.02).abs() < 0.021,
            "{kind}: {}",
            world.position(ball)
        );
    }
}

#[test]
fn the_two_ends_do_not_collide_unless_they_are_told_to() {
    for (kind, collide) in (0..4).flat_map(|kind| [(kind, false), (kind, true)]) {
        let mut world = weightless();
        let mut spawn = |at: f32, is_particle: bool, moves: bool| {
            let mut entity = world.spawn((Position(Vec3::X * at), Velocity(Vec3::NEG_X * at * f32::from(moves))));
            match (is_particle, moves) {
                (true, _) => entity.insert(Particle).id(),
                (_, true) => entity.insert((RigidBody, Collider::sphere(0.1))).id(),
                _ => entity.insert(Collider::sphere(0.1)).id(),
            }
        };
        let (a, b) = (spawn(-0.5, kind < 3, true), spawn(0.5, kind == 0, kind != 1));
        world.spawn(Spring { collide, ..Spring::rope(a, b, 9.0) });
        world.run(180);
        assert_eq!(world.position(a).x < world.position(b).x, collide, "{kind}");
    }
}

#[test]
fn a_spring_goes_with_an_end_and_waits_for_one_that_is_disabled() {
    let mut world = world();
    let balls = chain(&mut world, Vec3::NEG_Y, (3, 1.0), 1.0);
    let lines = warnings(|| {
        world.run_until_asleep(120);
        world.entity_mut(balls[2]).insert(Disabled);
        world.run(5);
        assert_eq!(world.stats().springs, 2);
        world.entity_mut(balls[2]).remove::<Disabled>();
        world.run_until_asleep(120);
        assert_abs_diff_eq!(world.position(balls[2]).y, -0.3, epsilon = 1e-3);
        world.despawn(balls[0]);
        world.spawn((Particle, Position(Vec3::X)));
        world.run(30);
    });
    assert_eq!((lines, world.query::<&Spring>().iter(&world).count()), (vec![], 1));
    assert!(world.velocity(balls[2]).y < -4.5 && world.velocity(balls[1]).y < -4.5);
}

#[test]
fn changes_to_length_stiffness_mass_and_step_are_honoured() {
    let mut world = world();
    let bob = world.ball(Vec3::NEG_Y, Vec3::ZERO, (Mass(1.0), Damping(8.0)));
    let spring = world.spawn(Spring::new(Vec3::ZERO, bob, 1.0, 1e3)).id();
    let mut settles = |change: &dyn Fn(&mut World), dt: f32, depth: f32| {
        change(&mut world);
        (0..300).for_each(|_| jostle::step(&mut world, dt));
        assert_abs_diff_eq!(world.position(bob).y, -depth, epsilon = 3e-4);
    };
    settles(&|_| {}, DT, 1.00981);
    settles(&|world| world.get_mut::<Spring>(spring).unwrap().length = 1.2, DT, 1.20981);
    settles(&|world| world.get_mut::<Spring>(spring).unwrap().stiffness = 1e4, DT, 1.20098);
    settles(&|_| {}, 0.5, 1.20098);
    settles(&|_| {}, DT, 1.20098);
    settles(&|world| world.get_mut::<Mass>(bob).unwrap().0 = 1e-4, DT, 1.2);
}

#[test]
fn a_bad_spring_is_named_and_the_rest_carry_on() {
    type Make = fn(Entity, Entity, &mut World) -> Spring;
    let bad: [(Make, &str); 8] = [
        (|a, _, _| Spring::rod(a, a, 1.0), "two different things"),
        (|_, _, _| Spring::rod(Vec3::X, Vec3::Y, 1.0), "at most one a point"),
        (|a, b, _| Spring::new(a, b, 1.0, -5.0), "stiffness of -5"),
        (|a, b, _| Spring::rod(a, b, f32::NAN), "length of NaN"),
        (|a, b, _| Spring::rod((a, Vec3::X), b, 1.0), "offset on the particle"),
        (|a, _, _| Spring::rod(a, Entity::PLACEHOLDER, 1.0), "placeholder"),
        (|a, _, world| Spring::rod(a, world.spawn_empty().id(), 1.0), "a Particle or a Collider"),
        (
            |a, _, world| {
                let gone = world.spawn(Particle).id();
                world.despawn(gone);
                Spring::rod(a, gone, 1.0)
            },
            "does not exist",
        ),
    ];
    for (make, cause) in bad {
        let mut world = world();
        let balls = chain(&mut world, Vec3::NEG_Y, (2, 1.0), 1.0);
        let spring = make(balls[0], balls[1], &mut world);
        let spring = world.spawn(spring).id();
        let lines = warnings(|| world.run(10));
        assert!(lines.len() == 1 && lines[0].contains(cause) && lines[0].contains(&spring.to_string()), "{lines:?}");
        assert_abs_diff_eq!(world.position(balls[1]).y, -0.2, epsilon = 1e-4);
    }
}

#[test]
fn a_rod_of_no_length_is_a_joint_and_a_hub_takes_a_thousand_springs() {
    let mut world = world();
    let body = cube(&mut world, Vec3::ZERO, Mass(5.0));
    world.spawn(Spring::rod(Vec3::splat(0.5), (body, Vec3::splat(0.5)), 0.0));
    let hub = world.ball(Vec3::X * 9.0, Vec3::ZERO, Mass(1.0));
    for at in lattice(10, 0.5) {
        world.spawn(Spring::new(at + Vec3::X * 9.0, hub, 0.0, 1.0).with_damping(0.01));
    }
    let reach = track(&mut world, 300, |world| world.position(body).distance(Vec3::splat(0.5)));
    assert!(reach.iter().all(|reach| (reach - 0.866).abs() < 0.02), "{reach:?}");
    assert_abs_diff_eq!(world.position(hub).y, -0.00981, epsilon = 3e-4);
}
