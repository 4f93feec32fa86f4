//! Contact events, and `Touching`.

use crate::flight::KINDS;
use crate::rig::*;

fn drain<M: Message>(world: &mut World) -> Vec<M> {
    world.resource_mut::<Messages<M>>().drain().collect()
}

/// The events of some steps.
fn events(world: &mut World, steps: usize) -> (Vec<ContactStarted>, Vec<ContactEnded>) {
    let (mut started, mut ended) = (Vec::new(), Vec::new());
    for _ in 0..steps {
        world.run(1);
        started.extend(drain::<ContactStarted>(world));
        ended.extend(drain::<ContactEnded>(world));
    }
    (started, ended)
}

#[test]
fn an_impact_is_reported_once_to_each_side_with_its_point_normal_and_impulse() {
    for (speed, restitution) in [(1.0, 0.5), (5.0, 0.0), (20.0, 1.0), (800.0, 0.5)] {
        let mut world = weightless();
        let a = world.ball(Vec3::X * -0.5, Vec3::X * speed, (ReportContacts, Mass(2.0), Restitution(restitution)));
        let b = world.ball(Vec3::X * 0.3, Vec3::ZERO, (ReportContacts, Mass(2.0), Radius(0.3)));
        let (started, ended) = events(&mut world, 60);
        assert_eq!(started.iter().map(|event| (event.entity, event.other)).collect::<Vec<_>>(), [(a, b), (b, a)]);
        assert_eq!(ended.len(), if restitution > 0.0 { 2 } else { 0 });
        assert!(started[0].normal.abs_diff_eq(Vec3::NEG_X, 1e-5) && started[1].normal.abs_diff_eq(Vec3::X, 1e-5));
        assert!(started[0].point.length() < 0.01, "{speed}: {:?}", started[0]);
        assert_relative_eq!(started[0].impulse, (1.0 + restitution) * speed, max_relative = 0.01);
    }
}

#[test]
fn a_near_miss_is_no_contact() {
    let mut world = weightless();
    world.ball(Vec3::new(-1.0, 0.201, 0.0), Vec3::X, ReportContacts);
    world.ball(Vec3::ZERO, Vec3::ZERO, ());
    assert_eq!(events(&mut world, 120), (vec![], vec![]));
}

#[test]
fn a_landing_is_one_contact_that_sleep_does_not_end() {
    for (radius, speed) in KINDS.into_iter().flat_map(|radius| [0.0, 500.0].map(|speed| (radius, speed))) {
        let mut world = world();
        let floor = world.spawn((Bounds::floor(0.0), Touching::default())).id();
        let ball =
            world.ball(Vec3::new(3.0, 1.0, 0.0), Vec3::NEG_Y * speed, (radius, ReportContacts, Touching::default()));
        let (started, ended) = events(&mut world, 180);
        assert!(
            matches!(started[..], [ContactStarted { other, point, normal: Vec3::Y, .. }] if other == floor && point == Vec3::X * 3.0),
            "{started:?}"
        );
        assert_eq!((ended.len(), world.stats().sleeping), (0, usize::from(radius.0 > 0.0)));
        assert_eq!(
            (&world.get::<Touching>(ball).unwrap()[..], &world.get::<Touching>(floor).unwrap()[..]),
            (&[floor][..], &[ball][..])
        );

        world.get_mut::<Velocity>(ball).unwrap().y = 5.0;
        assert_eq!(events(&mut world, 3), (vec![], vec![ContactEnded { entity: ball, other: floor }]));
        assert!(world.get::<Touching>(ball).unwrap().is_empty());
    }
}

#[test]
fn the_survivor_hears_when_what_it_touches_is_despawned_awake_or_asleep() {
    for steps in [5, 120] {
        let mut world = world();
        let (low, high) = (
            world.ball(Vec3::ZERO, Vec3::ZERO, (Pinned, ReportContacts)),
            world.ball(Vec3::Y * 0.2, Vec3::ZERO, ReportContacts),
        );
        assert_eq!(events(&mut world, steps).0.len(), 2);
        world.despawn(high);
        world.ball(Vec3::X * 9.0, Vec3::ZERO, ());
        assert_eq!(events(&mut world, 2), (vec![], vec![ContactEnded { entity: low, other: high }]));
    }
}

#[test]
fn observers_may_despawn_both_sides_and_spawn_more() {
    let mut world = world();
    world.spawn(Bounds::floor(0.0));
    world.add_observer(|hit: On<ContactStarted>, particles: Query<(), With<Particle>>, mut commands: Commands| {
        commands.entity(hit.entity).despawn();
        if particles.contains(hit.other) {
            commands.entity(hit.other).despawn();
        }
        commands.spawn((Emitter::burst(3).with_radius(0.0).despawn_when_done(), Position(hit.point)));
    });
    world.ball(Vec3::Y * 0.5, Vec3::ZERO, ReportContacts);
    world.ball(Vec3::new(5.0, 9.0, 0.0), Vec3::X, ReportContacts);
    world.ball(Vec3::new(5.5, 9.0, 0.0), Vec3::ZERO, ReportContacts);
    world.run(60);
    assert_eq!(world.stats().particles, 6);
}

#[test]
fn events_are_the_same_for_any_threads_and_touching_matches_the_geometry() {
    let run = |threads| {
        let Jostle { mut world, balls, .. } = Jostle::new(&Scene::new(Kind::Pile, 2500, 1), threads, "");
        balls
            .iter()
            .step_by(3)
            .for_each(|&ball| _ = world.entity_mut(ball).insert((ReportContacts, Touching::default())));
        let events = events(&mut world, 200);
        for &ball in balls.iter().step_by(30) {
            let touching = world.get::<Touching>(ball).unwrap();
            for &other in balls.iter().filter(|&&other| other != ball) {
                let gap = world.position(ball).distance(world.position(other)) - 0.5;
                assert!(if touching.contains(&other) { gap < 0.005 } else { gap > -1e-6 }, "{gap}");
            }
        }
        events
    };
    assert!(run(1) == run(3));
}

#[test]
fn a_lifetime_ends_with_an_event_while_the_entity_is_still_there() {
    let mut world = weightless();
    let ball = world.ball(Vec3::X, Vec3::ZERO, (Lifetime(0.01), Radius(0.7)));
    world.add_observer(|end: On<LifetimeEnded>, radii: Query<&Radius>, mut commands: Commands| {
        commands.spawn((Particle, *radii.get(end.entity).unwrap()));
    });
    world.run(1);
    assert_eq!(drain::<LifetimeEnded>(&mut world), [LifetimeEnded { entity: ball, position: Vec3::X }]);
    assert_eq!(world.query::<&Radius>().single(&world).unwrap().0, 0.7);
}

#[test]
fn starts_and_ends_alternate_through_late_listening_new_bounds_and_disabling() {
    let mut world = world();
    let (floor, ball) = (world.spawn(Bounds::floor(0.0)).id(), world.ball(Vec3::ZERO, Vec3::ZERO, Touching::default()));
    let counts = |world: &mut World| {
        let (started, ended) = events(world, 60);
        (started.len(), ended.len())
    };
    assert_eq!(counts(&mut world), (0, 0));
    world.entity_mut(ball).insert(ReportContacts);
    assert_eq!(counts(&mut world), (1, 0));
    world.despawn(floor);
    world.spawn(Bounds::floor(0.0));
    assert_eq!(counts(&mut world), (1, 1));
    world.entity_mut(ball).insert(Disabled);
    assert_eq!(counts(&mut world), (0, 1));
}
