//! Ropes, cloths and jellies.

use crate::rig::*;
use crate::springs::length;

/// The mean and the worst stretch of the rods, as shares of their lengths.
fn stretch(world: &mut World) -> (f32, f32) {
    let share = |spring: &Spring| match spring.ends {
        [SpringEnd::On(a, _), SpringEnd::On(b, _)] => {
            world.position(a).distance(world.position(b)) / spring.length - 1.0
        }
        _ => 0.0,
    };
    let mut springs = world.try_query::<&Spring>().unwrap();
    let shares: Vec<f32> = springs.iter(world).filter(|it| it.stiffness.is_infinite()).map(share).collect();
    (shares.iter().map(|it| it.abs()).sum::<f32>() / shares.len() as f32, shares.iter().copied().fold(0.0, f32::max))
}

fn volume(world: &World, parts: &SoftParts, planar: bool) -> f32 {
    let membrane = world.get::<Membrane>(parts.membrane.unwrap()).unwrap();
    let bulk = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| world.position(membrane.particles[corner as usize]));
        if planar { (b - a).cross(c - a).z / 2.0 } else { a.cross(b).dot(c) / 6.0 }
    };
    membrane.triangles.iter().map(bulk).sum()
}

fn sheet(side: u32, size: f32, height: f32) -> SoftBody {
    SoftBody::cloth(Vec3::new(-0.5 * size, height, -0.5 * size), [Vec3::X * size, Vec3::Z * size], [side; 2])
}

#[test]
fn a_rope_hangs_in_a_catenary_and_sleeps() {
    for links in [30, 100] {
        let mut world = world();
        let rope = SoftBody::rope(Vec3::ZERO, Vec3::X, 1.2, links).pinned_where(|at| at.y == 0.0).with(Damping(2.0));
        let rope = rope.spawn_in(&mut world).unwrap().particles;
        assert_relative_eq!(length(&world, Vec3::ZERO, &rope), 1.2, max_relative = 1e-4);
        world.run_until_asleep(900);
        assert_relative_eq!(world.position(rope[links as usize / 2]).y, -0.2923, max_relative = 0.01);
        world.ball(Vec3::new(0.5, 0.0, 0.0), Vec3::ZERO, Radius(0.03));
        world.run(20);
        assert_eq!(world.stats().sleeping, 0);
    }
}

#[test]
fn a_rope_that_is_too_short_for_its_pins_stays_calm() {
    let mut world = world();
    let rope = SoftBody::rope(Vec3::ZERO, Vec3::X, 1.0, 30).pinned_where(|at| at.x == 0.0 || at.x == 1.0);
    let rope = rope.spawn_in(&mut world).unwrap().particles;
    for end in [1.0, 1.2] {
        world.get_mut::<Position>(rope[30]).unwrap().x = end;
        world.run(300);
        assert!(
            world.top_speed() < 0.2 && world.position(rope[15]).y.abs() < 0.02,
            "{} {}",
            world.top_speed(),
            world.position(rope[15])
        );
    }
}

#[test]
fn a_rope_coils_on_the_floor_without_passing_through_itself() {
    let mut world = world();
    world.spawn(Bounds::new(Vec3::new(-0.15, 0.0, -0.15), Vec3::new(0.15, 9.0, 0.15)));
    let rope = SoftBody::rope(Vec3::new(0.0, 0.1, 0.0), Vec3::new(0.1, 8.0, 0.05), 7.901, 160)
        .spawn_in(&mut world)
        .unwrap()
        .particles;
    world.run(600);
    let pairs = (0..160).flat_map(|a| (0..a).map(move |b| (a, b)));
    let nearest = pairs.map(|(a, b)| world.position(rope[a]).distance(world.position(rope[b]))).fold(1.0, f32::min);
    assert!(nearest > 0.042 && stretch(&mut world).1 < 0.02, "{nearest} {:?}", stretch(&mut world));
    // Joints have no friction, so a bead that touches nothing can go on swinging between its neighbours.
    let swinging = rope.iter().filter(|&&bead| world.velocity(bead).length() > 0.01).count();
    assert!(swinging <= 4 && world.top_speed() < 0.3, "{swinging} beads, at up to {}", world.top_speed());
}

#[test]
fn a_cloth_drapes_over_a_sphere_and_keeps_its_threads() {
    for side in [30, 100] {
        let mut world = world();
        world.spawn((Collider::sphere(0.5), Friction(0.8)));
        let cloth = sheet(side, 2.0, 0.55).spawn_in(&mut world).unwrap().particles;
        world.run(300);
        let middle = world.position(cloth[(side * side / 2 + side / 2) as usize]);
        assert!(
            middle.y > 0.49 && world.position(cloth[0]).y < -0.4 && stretch(&mut world).1 < 0.02,
            "{middle} {:?}",
            stretch(&mut world)
        );
    }
}

#[test]
fn a_cloth_that_is_pinned_taut_catches_balls_and_calms_down() {
    let mut world = world();
    sheet(40, 2.0, 0.0).pinned_where(|at| at.x.abs() == 1.0 && at.z.abs() == 1.0).spawn_in(&mut world).unwrap();
    let balls: Vec<_> = lattice(2, 0.3).map(|at| world.ball(at + Vec3::Y, Vec3::ZERO, Mass(1.0))).collect();
    world.run(1200);
    assert!(balls.iter().all(|&ball| world.position(ball).y > -0.7), "{:?}", world.position(balls[0]));
    assert!(stretch(&mut world).1 < 0.02 && world.top_speed() < 0.2, "{:?} {}", stretch(&mut world), world.top_speed());
}

#[test]
fn a_sheet_falls_at_the_speed_that_its_drag_allows_and_goes_with_the_wind() {
    let mut world = world();
    world.spawn(Force::wind(Vec3::Y * 0.5, 0.0));
    let cloth = sheet(20, 1.0, 0.0).with_mass(0.2).spawn_in(&mut world).unwrap().particles;
    world.run(15);
    let limit = (0.2 * 9.81 / Membrane::AIR).sqrt();
    let fall = cloth.iter().map(|&it| world.velocity(it).y).sum::<f32>() / 400.0;
    assert_relative_eq!(fall, 0.5 - limit * (9.81 * 0.25 / limit + (0.5 / limit).atanh()).tanh(), max_relative = 0.05);
}

#[test]
fn a_flag_flies_in_a_gale_and_a_weak_cloth_tears() {
    for strength in [f32::INFINITY, 1.0] {
        let mut world = world();
        world.spawn(Force::wind(Vec3::new(15.0, 0.0, 3.0), 2.0));
        let flag = SoftBody::cloth(Vec3::ZERO, [Vec3::X * 1.5, Vec3::Y], [30, 20]).with_mass(0.3).breaking_at(strength);
        let flag = flag.pinned_where(|at| at.x == 0.0).spawn_in(&mut world).unwrap();
        world.run(240);
        let torn = world.stats().springs < flag.springs.len();
        assert_eq!(torn, strength < 2.0);
        assert!(
            stretch(&mut world).0 < 0.01 && stretch(&mut world).1 < 0.04 && world.position(flag.particles[599]).x > 1.2,
            "{:?} {}",
            stretch(&mut world),
            world.position(flag.particles[599])
        );
    }
}

#[test]
fn a_jelly_keeps_its_volume_as_it_lands_and_sags_and_sleeps() {
    for (planar, depth) in [(false, 7), (true, 1)] {
        let mut world = world();
        world.insert_resource(Planar);
        if !planar {
            world.remove_resource::<Planar>();
        }
        world.spawn(Bounds::floor(0.0));
        let jelly = SoftBody::jelly(Vec3::Y, Vec3::splat(0.6).with_z(0.1 * (depth - 1) as f32), [7, 7, depth])
            .spawn_in(&mut world)
            .unwrap();
        let (start, mut lowest) = (volume(&world, &jelly, planar), 1f32);
        assert_relative_eq!(start, if planar { 0.36 } else { 0.216 }, max_relative = 1e-4);
        for _ in 0..120 {
            world.run(1);
            assert_relative_eq!(volume(&world, &jelly, planar), start, max_relative = 0.02);
            lowest = lowest.min(world.position(*jelly.particles.last().unwrap()).y);
        }
        assert!(lowest < 0.6, "{lowest}");
        world.run_until_asleep(900);
        let top = |world: &World| world.position(*jelly.particles.last().unwrap()).y;
        let before = top(&world);
        world.insert_resource(Gravity(Vec3::NEG_Y * 40.0));
        world.run(120);
        assert_relative_eq!(volume(&world, &jelly, planar), start, max_relative = 0.01);
        assert!(top(&world) < before - 0.03);
    }
}

#[test]
fn despawning_the_particles_takes_everything_else_along() {
    let mut world = world();
    let jelly = SoftBody::jelly(Vec3::ZERO, Vec3::ONE, [3; 3]).spawn_in(&mut world).unwrap();
    let lines = warnings(|| {
        for particle in jelly.particles {
            world.run(1);
            world.despawn(particle);
        }
        world.run(1);
    });
    assert_eq!((lines, world.query::<&Serial>().iter(&world).count()), (vec![], 0));
}

#[test]
fn a_bad_plan_says_what_is_wrong_and_spawns_nothing() {
    let bad = [
        (SoftBody::rope(Vec3::ZERO, Vec3::X, 0.5, 9), "rope of 0.5 m"),
        (SoftBody::rope(Vec3::ZERO, Vec3::X, 2.0, 0), "has 1"),
        (sheet(u32::MAX, 1.0, 0.0), "from 2 to"),
        (sheet(4, 0.0, 0.0), "apart from its neighbours"),
        (sheet(4, 1.0, f32::NAN), "must be finite"),
        (sheet(4, 1.0, 0.0).with_bend(-1.0), "bend cannot be -1"),
        (sheet(4, 1.0, 0.0).with_mass(0.0), "mass cannot be 0"),
    ];
    for (plan, cause) in bad {
        let mut world = world();
        let error = plan.spawn_in(&mut world).unwrap_err().to_string();
        assert!(error.contains(cause) && world.query::<&Serial>().iter(&world).count() == 0, "{error}");
    }
}

/// Several nets that tear, sleep and sway.
fn furnish(world: &mut World) {
    let hang = |body: SoftBody, world: &mut World| body.spawn_in(world).unwrap();
    hang(sheet(30, 2.0, 14.0).pinned_where(|at| at.x == -1.0).breaking_at(40.0), world);
    hang(SoftBody::jelly(Vec3::new(3.0, 13.0, 0.0), Vec3::ONE, [5; 3]), world);
    for x in 0..30 {
        let top = Vec3::new(0.2 * x as f32 - 3.0, 16.0, 2.0);
        let way = if x % 2 == 0 { Vec3::NEG_Y } else { Vec3::Z };
        let rope = hang(SoftBody::rope(top, top + way * 2.0, 2.0, 30).pinned_where(|at| at == top), world);
        world.entity_mut(rope.particles[30]).insert(Sway::NEG_Y);
    }
}

#[test]
fn threads_and_snapshots_change_no_bit_of_soft_bodies_and_sway() {
    let start = |threads: usize| {
        let mut world = world();
        world.insert_resource(Threads(threads));
        world.spawn(Bounds::floor(11.0));
        furnish(&mut world);
        let bob = world.spawn((RigidBody, Collider::cone(0.2, 0.5), Position(Vec3::new(9.0, 15.0, 0.0)))).id();
        world.spawn(Spring::rod(Vec3::new(8.0, 15.0, 0.0), (bob, Vec3::Y * 0.2), 1.0));
        world.run(45);
        world
    };
    let future = |world: &mut World| {
        world.run(50);
        let mut chains = world.query::<(&Serial, &SwayChain)>();
        let tips: Vec<_> = chains.iter(world).sort::<&Serial>().map(|it| it.1.points().last().unwrap()).collect();
        (Snapshot::take(world).checksum(), world.stats().springs, tips)
    };
    let (mut world, mut other) = (start(1), World::new());
    let (snapshot, springs) = (Snapshot::take(&mut world), world.stats().springs);
    let first = future(&mut world);
    assert!(first.1 < springs && world.stats().sleeping > 0, "{springs} {:?}", world.stats());
    assert!(future(&mut start(3)) == first);
    let some: Vec<_> = world.query_filtered::<Entity, With<Serial>>().iter(&world).step_by(7).collect();
    some.into_iter().for_each(|entity| _ = world.despawn(entity));
    world.run(2);
    snapshot.restore(&mut world);
    assert!(future(&mut world) == first);
    other.spawn_batch([(); 99]);
    Snapshot::from_bytes(&snapshot.to_bytes()).unwrap().restore(&mut other);
    assert!(future(&mut other) == first);
}
