//! Whatever else a game does with its world, the next step honours its components.

use crate::rig::*;
use bevy_app::{App, First, Last, Update};
use bevy_ecs::schedule::ScheduleLabel;

#[derive(Component, Clone)]
struct Pooled;

#[derive(Component)]
struct Stunned;

/// A way to take an entity out of the game, and to bring it back.
type Switch = [fn(&mut EntityWorldMut); 2];

const SWITCHES: [Switch; 2] = [
    [|it| _ = it.insert(Disabled), |it| _ = it.remove::<Disabled>()],
    [|it| _ = it.insert(Pooled), |it| _ = it.remove::<Pooled>()],
];

/// A weightless world with a pool, in which observers run at every removal.
fn observed() -> World {
    let mut world = World::new();
    world.register_disabling_component::<Pooled>();
    jostle::init(&mut world);
    world.insert_resource(Gravity(Vec3::ZERO));
    (0..2).for_each(|_| _ = world.add_observer(|_: On<Remove<()>>| {}));
    world
}

#[test]
fn every_kind_of_thing_stops_while_it_is_disabled_and_works_again_afterwards() {
    for [disable, enable] in SWITCHES {
        let mut world = observed();
        let pair = |world: &mut World, x: f32| {
            let ball = world.ball(Vec3::X * x, Vec3::Y, ());
            let body = world.spawn((RigidBody, Collider::sphere(0.2), Position(Vec3::Z * x), Velocity(Vec3::Y))).id();
            [ball, body, world.spawn(Spring::rope(ball, body, 99.0)).id()]
        };
        let (mut active, mut spare) = (pair(&mut world, 1.0), pair(&mut world, 2.0));
        spare.iter().for_each(|&it| disable(&mut world.entity_mut(it)));
        for _ in 0..4 {
            let heights = |world: &World| [active[0], active[1], spare[0], spare[1]].map(|it| world.position(it).y);
            let before = heights(&world);
            world.run(6);
            for ((now, before), way) in heights(&world).into_iter().zip(before).zip([0.1, 0.1, 0.0, 0.0]) {
                assert_abs_diff_eq!(now - before, way, epsilon = 1e-5);
            }
            assert_eq!((world.stats().particles, world.stats().bodies, world.stats().springs), (1, 1, 1));
            // The counts stay the same, and no component is written.
            active.iter().for_each(|&it| disable(&mut world.entity_mut(it)));
            spare.iter().for_each(|&it| enable(&mut world.entity_mut(it)));
            std::mem::swap(&mut active, &mut spare);
        }
    }
}

#[test]
fn a_spring_waits_for_an_end_that_is_disabled() {
    for [disable, enable] in SWITCHES {
        let mut world = observed();
        let ball = world.ball(Vec3::X, Vec3::ZERO, ());
        world.spawn(Spring::rod(Vec3::ZERO, ball, 1.0));
        for (switch, springs) in [(disable, 0), (enable, 1)] {
            world.run(2);
            switch(&mut world.entity_mut(ball));
            world.run(2);
            assert_eq!(world.stats().springs, springs);
        }
    }
}

#[test]
fn queries_and_contacts_follow_what_is_disabled() {
    for [disable, enable] in SWITCHES {
        let mut world = observed();
        let [near, far] = [1.0, 2.0].map(|x| world.ball(Vec3::X * x, Vec3::ZERO, ReportContacts));
        world.spawn((Collider::sphere(5.0), Sensor));
        disable(&mut world.entity_mut(far));
        let nearest = |spatial: SpatialQuery| spatial.nearest(Vec3::ZERO).unwrap().entity;
        world.run(1);
        assert_eq!(world.run_system_cached(nearest).unwrap(), near);
        disable(&mut world.entity_mut(near));
        enable(&mut world.entity_mut(far));
        assert_eq!(world.run_system_cached(nearest).unwrap(), far);
        world.run(1);
        assert!(world.resource_mut::<Messages<ContactEnded>>().drain().any(|ended| ended.entity == near));
    }
}

#[test]
fn no_observer_hides_a_removal() {
    type Edit = fn(&mut EntityWorldMut);
    let edits: [[Edit; 2]; 4] = [
        [|it| _ = it.insert(Pinned), |it| _ = it.remove::<Pinned>()],
        [|it| _ = it.insert(GravityScale(0.0)), |it| _ = it.remove::<GravityScale>()],
        [|it| _ = it.insert(Damping(1e9)), |it| _ = it.remove::<Damping>()],
        [|it| _ = it.insert(Mass(-1.0)), |it| _ = it.remove::<Mass>()],
    ];
    for [hold, release] in edits {
        let mut world = observed();
        world.insert_resource(Gravity(Vec3::NEG_Y));
        let both =
            [world.spawn(Particle).id(), world.spawn((RigidBody, Collider::sphere(0.1), Position(Vec3::X))).id()];
        for (edit, speed) in [(hold, 0.0), (release, 1.0)] {
            both.iter().for_each(|&it| edit(&mut world.entity_mut(it)));
            world.run(60);
            both.iter().for_each(|&it| assert_abs_diff_eq!(world.velocity(it).y, -speed, epsilon = 1e-4));
        }
    }
}

#[test]
fn what_a_games_observer_writes_during_a_removal_counts() {
    let mut world = observed();
    let kick = |freed: On<Remove<Stunned>>, mut all: Query<&mut Velocity>| all.get_mut(freed.entity).unwrap().y += 1.0;
    (0..2).for_each(|_| _ = world.add_observer(kick));
    // Others keep the tables that these move to.
    world.ball(Vec3::Z, Vec3::ZERO, ());
    let body = |x: f32| (RigidBody, Collider::sphere(0.1), Position(Vec3::X * x));
    world.spawn(body(1.0));
    let both = [world.spawn((Particle, Stunned)).id(), world.spawn((body(2.0), Stunned)).id()];
    world.run(3);
    both.iter().for_each(|&it| _ = world.entity_mut(it).remove::<Stunned>());
    world.run(30);
    both.iter().for_each(|&it| assert_abs_diff_eq!(world.position(it).y, 1.0, epsilon = 1e-4));
}

#[test]
fn a_restore_has_the_same_things_take_part_whatever_has_been_pooled() {
    let mut world = observed();
    let [active, spare] = [1.0, 2.0].map(|x| world.ball(Vec3::X * x, Vec3::ZERO, ()));
    world.entity_mut(spare).insert(Pooled);
    let unregistered = Snapshot::take(&mut world);
    Snapshot::register::<Pooled>(&mut world);
    for (snapshot, is_registered) in [(Snapshot::take(&mut world), true), (unregistered, false)] {
        world.entity_mut(active).insert(Pooled);
        world.entity_mut(spare).remove::<Pooled>();
        world.run(1);
        let log = warnings(|| assert!(snapshot.restore(&mut world).is_empty()));
        assert_eq!(world.states(), [(Vec3::X, Vec3::ZERO)]);
        assert_eq!((world.entity(spare).contains::<Pooled>(), log.is_empty()), (is_registered, is_registered));
    }
}

#[derive(Message)]
struct Shout;

#[derive(Resource, Default, Debug, PartialEq)]
struct Heard {
    shouts: usize,
    removals: usize,
    contacts: usize,
}

#[test]
fn steps_in_an_app_leave_its_messages_and_removals_to_it() {
    for (schedule, has_plugin) in [(First.intern(), false), (Update.intern(), false), (Update.intern(), true)] {
        let mut app = App::new();
        app.add_message::<Shout>().add_message::<ContactStarted>().init_resource::<Heard>();
        if has_plugin {
            app.add_plugins(JostlePlugin::manual());
        }
        let play = |world: &mut World| {
            world.write_message(Shout);
            world.spawn(Stunned).remove::<Stunned>();
            world.run(3);
        };
        let listen =
            |mut shouts: MessageReader<Shout>, mut removals: RemovedComponents<Stunned>, mut it: ResMut<Heard>| {
                (it.shouts, it.removals) = (it.shouts + shouts.read().count(), it.removals + removals.read().count());
            };
        let feel =
            |mut contacts: MessageReader<ContactStarted>, mut it: ResMut<Heard>| it.contacts += contacts.read().count();
        app.add_systems(schedule, play).add_systems(Last, listen).add_systems(bevy_app::PreUpdate, feel);
        app.world_mut().spawn(Bounds::floor(0.0));
        app.world_mut().ball(Vec3::Y * 0.3, Vec3::ZERO, ReportContacts);
        (0..10).for_each(|_| app.update());
        assert_eq!(*app.world().resource::<Heard>(), Heard { shouts: 10, removals: 10, contacts: 1 }, "{schedule:?}");
    }
}

#[test]
fn a_copy_of_a_running_emitter_has_its_own_random_numbers_unless_they_share_a_seed() {
    for (seed, different) in [(None, 31), (Some(7), 11)] {
        let (mut world, mut emitter) = (weightless(), Emitter::every_frames(1).with_speed(1.0).with_radius(0.0));
        emitter.effect.seed = seed;
        let original = world.spawn(emitter).id();
        world.run(1);
        world.entity_mut(original).clone_and_spawn();
        world.spawn(world.get::<Emitter>(original).unwrap().clone());
        world.run(10);
        let velocities = world.states().into_iter().map(|(_, velocity)| velocity.to_array().map(f32::to_bits));
        assert_eq!(velocities.collect::<std::collections::BTreeSet<_>>().len(), different);
    }
}

#[test]
fn a_force_acts_in_every_step_of_its_life_however_short() {
    for (steps, acts) in [(0.1, 1.0), (1.0, 1.0), (2.0, 2.0), (60.0, 60.0)] {
        let mut world = weightless();
        let ball = world.ball(Vec3::X * 99.0, Vec3::ZERO, ());
        let force = world.spawn((Force::attractor(-6.0), Lifetime(steps * DT))).id();
        world.run(acts as usize);
        assert!(world.get_entity(force).is_err());
        world.run(2);
        assert_relative_eq!(world.velocity(ball).x, 6.0 * acts * DT, max_relative = 1e-4);
    }
}

#[test]
fn a_sensor_that_lives_for_an_instant_sees_what_is_in_it() {
    let mut world = weightless();
    let ball = world.spawn(Particle).id();
    let life = (Sensor, Lifetime(0.0));
    let sensors = [world.spawn((Collider::sphere(1.0), life)).id(), world.spawn((Particle, Radius(1.0), life)).id()];
    world.run(1);
    let seen: Vec<_> = world.resource_mut::<Messages<ContactStarted>>().drain().filter(|it| it.other == ball).collect();
    assert_eq!(seen.iter().map(|it| it.entity).collect::<Vec<_>>(), sensors);
    assert!(sensors.iter().all(|&sensor| world.get_entity(sensor).is_err()));
}

#[test]
fn an_impulse_on_a_disabled_body_acts_when_it_is_back() {
    for [disable, enable] in SWITCHES {
        let mut world = observed();
        let body = world.spawn((RigidBody, Collider::sphere(1.0), Mass(2.0))).id();
        disable(&mut world.entity_mut(body));
        world.get_mut::<BodyForces>(body).unwrap().apply_impulse(Vec3::X * 6.0);
        world.run(3);
        enable(&mut world.entity_mut(body));
        world.run(1);
        assert_eq!(world.velocity(body), Vec3::X * 3.0);
    }
}

#[test]
fn a_body_or_a_character_whose_velocity_is_removed_stays_where_it_is() {
    let mut world = world();
    let body = world.spawn((RigidBody, Collider::sphere(1.0), Position(Vec3::X * 9.0))).id();
    let both = [body, world.spawn(Character::default()).id()];
    world.run(5);
    let places = both.map(|entity| world.entity_mut(entity).remove::<Velocity>().get::<Position>().unwrap().0);
    world.run(5);
    assert_eq!(both.map(|entity| world.position(entity)), places);
}
