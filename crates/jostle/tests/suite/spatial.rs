//! Spatial queries, against looking at every particle.

use crate::rig::*;
use bevy_ecs::system::SystemState;
use proptest::prelude::*;

fn ask<R>(world: &mut World, question: impl FnOnce(SpatialQuery) -> R) -> R {
    question(SystemState::<SpatialQuery>::new(world).get(world).unwrap())
}

fn sorted(entities: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
    let mut entities: Vec<Entity> = entities.into_iter().collect();
    entities.sort();
    entities
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_query_agrees_with_brute_force(seed: u64, count in 0..400usize, layers in 1..4u32, flat: bool, reach in 0.0f32..8.0) {
        let (mut world, mut random) = (world(), Random::new(seed));
        let mut all = Vec::new();
        for nth in 0..count {
            let (at, radius) = (in_cube(&mut random) * Vec3::new(5.0, if flat { 0.0 } else { 5.0 }, 5.0), random.signed().powi(4));
            let entity = world.ball(at, Vec3::ZERO, (Radius(radius), Layers::new(1 << (nth % 2), 0)));
            all.extend((layers >> (nth % 2) & 1 != 0).then_some((entity, at, radius)));
        }
        let (point, direction) = (in_cube(&mut random) * 7.0, in_cube(&mut random));
        let direction = (direction * 2.0 - point).normalize();
        all.sort_by(|a, b| a.1.distance(point).total_cmp(&b.1.distance(point)));
        let those = |test: &dyn Fn(Vec3, f32) -> bool| sorted(all.iter().filter(|&&(_, at, radius)| test(at, radius)).map(|it| it.0));

        let index = ask(&mut world, |spatial| spatial.in_layers(layers));
        // The first few answers come from a scan, and the rest from the tree.
prop_assert!((0..20).all(|_| index.nearest(point).map(|it| it.entity) == all.first().map(|it| it.0)));
        prop_assert!(index.k_nearest(point, 7).iter().map(|it| it.entity).eq(all.iter().take(7).map(|it| it.0)));
        prop_assert_eq!(sorted(index.within_radius(point, reach).iter().map(|it| it.entity)), those(&|at, _| at.distance(point) <= reach));
        let (min, max) = (point - reach, Vec3::new(point.x, f32::INFINITY, point.z + 1.0));
        prop_assert_eq!(sorted(index.within_box(min, max)), those(&|at, _| at.cmpge(min).all() && at.cmple(max).all()));

        let hits = index.along_ray(point, direction * 3.0, 2.0 * reach);
        let grazes = |at: Vec3, radius: f32| at.distance(point + direction * (at - point).dot(direction).clamp(0.0, 2.0 * reach)) <= radius;
        prop_assert_eq!(sorted(hits.iter().map(|hit| hit.entity)), those(&grazes));
        prop_assert!(hits.is_sorted_by_key(|hit| hit.distance));
        prop_assert_eq!(index.cast_ray(point, direction * 3.0, 2.0 * reach), hits.first().copied());
    }
}

#[test]
fn a_ray_hits_the_surface() {
    let mut world = world();
    let ball = world.ball(Vec3::new(10.0, 0.6, 0.0), Vec3::ZERO, Radius(1.0));
    let hit = ask(&mut world, |spatial| spatial.cast_ray(Vec3::ZERO, Vec3::X, f32::INFINITY)).unwrap();
    assert!(
        hit.entity == ball
            && (hit.distance - 9.2).abs() < 1e-5
            && hit.normal.abs_diff_eq(Vec3::new(-0.8, -0.6, 0.0), 1e-5)
    );
}

#[test]
fn answers_are_never_stale() {
    let mut world = weightless();
    let nearest = |world: &mut World| ask(world, |spatial| spatial.nearest(Vec3::ZERO)).map(|it| it.entity);
    assert_eq!(nearest(&mut world), None);
    let (a, b) = (world.ball(Vec3::X, Vec3::X * 120.0, ()), world.ball(Vec3::Y * 2.0, Vec3::ZERO, ()));
    assert_eq!(nearest(&mut world), Some(a));
    world.run(1);
    assert_eq!(nearest(&mut world), Some(b));
    world.get_mut::<Position>(a).unwrap().0 = Vec3::ZERO;
    world.entity_mut(b).insert(Disabled);
    assert_eq!(nearest(&mut world), Some(a));
    world.entity_mut(a).insert(Disabled);
    world.entity_mut(b).remove::<Disabled>();
    assert_eq!(nearest(&mut world), Some(b));
    world.despawn(b);
    assert_eq!(nearest(&mut world), None);
}

#[test]
fn crowds_bad_particles_and_bad_questions_are_harmless() {
    let mut world = world();
    world.spawn_batch(std::iter::repeat_n(Particle, 500));
    world.ball(Vec3::NAN, Vec3::ZERO, ());
    ask(&mut world, |spatial| {
        assert_eq!(
            (spatial.within_radius(Vec3::ZERO, f32::INFINITY).len(), spatial.k_nearest(Vec3::X, usize::MAX).len()),
            (500, 500)
        );
        assert!(spatial.nearest(Vec3::NAN).is_none() && spatial.within_radius(Vec3::ZERO, -1.0).is_empty());
        assert!(
            spatial.cast_ray(Vec3::X, Vec3::ZERO, 9.0).is_none()
                && spatial.cast_ray(Vec3::X, Vec3::NEG_X, f32::NAN).is_none()
        );
    });
}

#[test]
fn casts_see_the_nearest_of_particles_and_colliders_by_layer_and_never_sensors() {
    let mut world = world();
    let ball = world.ball(Vec3::X * 3.0, Vec3::ZERO, Layers::new(2, 0));
    let wall = world.spawn((Collider::cuboid(1.0, 9.0, 9.0), Position(Vec3::X * 5.0))).id();
    let far = world.spawn((Collider::half_space(Vec3::NEG_X), Position(Vec3::X * 1e6))).id();
    world.spawn((Collider::sphere(1.0), Position(Vec3::X), Sensor));
    let ask = |spatial: SpatialQuery| {
        let firsts = [
            spatial.cast_ray(Vec3::ZERO, Vec3::X, f32::INFINITY),
            spatial.in_layers(1).cast_ray(Vec3::ZERO, Vec3::X, 9.0),
            spatial.cast_sphere(Vec3::Y * 0.5, 0.25, Vec3::X, 9.0),
            spatial.cast_sphere(Vec3::ZERO, 0.4, Vec3::X, 9.0),
        ];
        let all = spatial.along_ray(Vec3::ZERO, Vec3::X, f32::INFINITY);
        firsts
            .into_iter()
            .flatten()
            .chain(all)
            .map(|hit| (hit.entity, (hit.distance * 100.0).round() / 100.0))
            .collect::<Vec<_>>()
    };
    let expected = [(ball, 2.9), (wall, 4.5), (wall, 4.25), (ball, 2.5), (ball, 2.9), (wall, 4.5), (far, 1e6)];
    assert_eq!(world.run_system_cached(ask).unwrap(), expected);
    world.get_mut::<ColliderScale>(wall).unwrap().x = 6.0;
    assert_eq!(world.run_system_cached(ask).unwrap()[0], (wall, 2.0));
}

#[test]
fn answers_follow_every_write_of_the_system_that_asks() {
    let mut world = weightless();
    let balls = [1.0, 2.0, 3.0].map(|x| world.ball(Vec3::X * x, Vec3::ZERO, Layers::default()));
    let wall = world.spawn((Collider::sphere(1.0), Position(Vec3::Y * 5.0))).id();
    type Writable<'a> = (&'a mut Position, Option<&'a mut Layers>, Option<&'a mut Collider>);
    let system = move |mut set: ParamSet<(SpatialQuery, Query<Writable>)>| {
        for (round, ball) in balls.into_iter().cycle().take(7).enumerate() {
            set.p1().get_mut(ball).unwrap().0.0 = Vec3::X * (0.9 - 0.1 * round as f32);
            let spatial = set.p0();
            assert_eq!(spatial.nearest(Vec3::ZERO).unwrap().entity, ball);

            set.p1().get_mut(ball).unwrap().1.unwrap().memberships = 2 << round;
            assert_eq!(set.p0().in_layers(2 << round).within_radius(Vec3::ZERO, 9.0).len(), 1);

            let (height, radius) = (6.0 + round as f32, 0.1 + 0.2 * round as f32);
            set.p1().get_mut(wall).unwrap().0.y = height;
            assert!(set.p0().cast_ray(Vec3::Y * height, Vec3::X, 0.0).is_some());
            *set.p1().get_mut(wall).unwrap().2.unwrap() = Collider::sphere(radius);
            let hit = set.p0().cast_ray(Vec3::Y, Vec3::Y, 99.0).unwrap();
            assert_abs_diff_eq!(hit.distance, height - radius - 1.0, epsilon = 1e-3);
        }
        set.p1().get_mut(balls[1]).unwrap().0.0 = Vec3::ZERO;
    };
    bevy_ecs::system::RunSystemOnce::run_system_once(&mut world, system).unwrap();
    assert_eq!(ask(&mut world, |spatial| spatial.nearest(Vec3::ZERO)).unwrap().entity, balls[1]);
}
