//! Children keep their parents, and their places on them, through saves and rollbacks.

use crate::rig::*;
use bevy_app::App;
use bevy_transform::components::Transform;

#[derive(Component)]
struct Pooled;

fn game() -> World {
    let mut app = App::new();
    app.world_mut().register_disabling_component::<Pooled>();
    app.add_plugins(JostlePlugin::manual()).insert_resource(Gravity(Vec3::ZERO));
    std::mem::take(app.world_mut())
}

fn saved(world: &mut World) -> Snapshot {
    Snapshot::from_bytes(&Snapshot::take(world).to_bytes()).unwrap()
}

fn parent(world: &World, child: Entity) -> Option<Entity> {
    world.get::<ChildOf>(child).map(ChildOf::parent)
}

/// A car with two hands, which are plain nodes as those of a model are. Returns it and the hands.
fn car(world: &mut World) -> [Entity; 3] {
    let motion = (Velocity(Vec3::X * 5.0), AngularVelocity(Vec3::Y));
    let car = world.spawn((RigidBody, Collider::sphere(0.5), motion, Transform::from_xyz(50.0, 0.0, 20.0))).id();
    let arm = world.spawn((Transform::from_xyz(0.3, 1.1, 0.0), ChildOf(car))).id();
    let [left, right] = [-1.0, 1.0].map(|z| world.spawn((Transform::from_xyz(0.0, 0.2, z), ChildOf(arm))).id());
    [car, left, right]
}

#[test]
fn what_was_put_on_a_plain_node_is_there_after_a_load_and_replays_to_the_bit() {
    let level = |world: &mut World| (car(world), world.spawn((Collider::sphere(0.1), Transform::IDENTITY)).id());
    let mut played = game();
    let ([_, _, right], torch) = level(&mut played);
    played.entity_mut(torch).insert((ChildOf(right), Transform::from_xyz(2.3, 0.1, 0.2)));
    played.run(20);
    let save = saved(&mut played);
    played.run(20);

    for has_level in [true, false] {
        let mut loaded = game();
        (0..9).for_each(|_| _ = loaded.spawn_empty());
        let built = has_level.then(|| level(&mut loaded));
        let new_torch = save.restore(&mut loaded)[&torch];
        loaded.run(20);
        assert!(built.is_none_or(|([.., right], torch)| (torch, Some(right)) == (new_torch, parent(&loaded, torch))));
        assert_eq!(loaded.get::<Transform>(new_torch), played.get::<Transform>(torch));
        assert_eq!((loaded.position(new_torch), loaded.hash()), (played.position(torch), played.hash()));
    }
}

#[test]
fn a_rollback_brings_a_child_back_with_the_nodes_that_it_was_on() {
    let mut world = game();
    let [car, left, _] = car(&mut world);
    let gun = world.spawn((Collider::sphere(0.1), Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(left))).id();
    let snapshot = Snapshot::take(&mut world);
    world.run(30);
    let place = world.position(gun);
    world.despawn(car);
    let gun = snapshot.restore(&mut world)[&gun];
    world.run(30);
    assert_eq!(world.position(gun), place);
}

#[test]
fn a_load_keeps_children_in_their_places_on_a_plain_root() {
    let level = |world: &mut World| {
        let lift = world.spawn(Transform::IDENTITY).id();
        (lift, world.spawn((Collider::cuboid(2.0, 0.2, 2.0), Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(lift))).id())
    };
    let (mut played, mut loaded) = (game(), game());
    let (lift, _) = level(&mut played);
    let cargo = played.spawn((Collider::sphere(0.5), Transform::from_xyz(1.0, 2.0, 0.0), ChildOf(lift))).id();
    played.entity_mut(lift).insert(Transform::from_xyz(0.0, 4.0, 0.0));
    played.run(2);

    loaded.spawn_empty();
    let (lift, deck) = level(&mut loaded);
    let cargo = *saved(&mut played).restore(&mut loaded).get(&cargo).unwrap_or(&cargo);
    loaded.run(1);
    loaded.entity_mut(lift).insert(Transform::from_xyz(0.0, 4.0, 0.0));
    loaded.run(1);
    assert_eq!([loaded.position(deck), loaded.position(cargo)], [Vec3::Y * 5.0, Vec3::new(1.0, 6.0, 0.0)]);
}

#[test]
fn the_doors_of_rooms_that_are_alike_are_known_by_their_rooms() {
    let doors = |world: &mut World, rooms: &[f32]| -> Vec<Entity> {
        let door = |&x: &f32| {
            let room = world.spawn(Transform::from_xyz(x, 0.0, 0.0)).id();
            world.spawn((Collider::sphere(0.5), Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(room), Friction(x))).id()
        };
        rooms.iter().map(door).collect()
    };
    let (mut played, mut loaded) = (game(), game());
    doors(&mut played, &[10.0, 20.0]);
    let doors = doors(&mut loaded, &[0.0, 20.0, 10.0]);
    saved(&mut played).restore(&mut loaded);
    let frictions: Vec<_> = doors.iter().map(|&door| loaded.get::<Friction>(door).map(|it| it.0)).collect();
    assert_eq!(frictions, [None, Some(20.0), Some(10.0)]);
}

#[test]
fn a_chain_of_parents_that_would_overflow_the_stack_is_cut() {
    let mut played = game();
    let link = |nth: u32| (SaveId::new(nth), Transform::IDENTITY);
    let chain: Vec<_> = (0..1000).map(|nth| played.spawn(link(nth)).id()).collect();
    chain.windows(2).for_each(|pair| _ = played.entity_mut(pair[0]).insert(ChildOf(pair[1])));
    let mut loaded = game();
    saved(&mut played).restore(&mut loaded);
    assert_eq!(loaded.query::<&ChildOf>().iter(&loaded).count(), 255);
}

#[test]
fn a_rollback_keeps_an_animation_that_no_step_has_seen_yet() {
    let mut world = game();
    let bat = world.spawn((Collider::cuboid(1.0, 1.0, 1.0), Transform::IDENTITY)).id();
    let ball = world.ball(Vec3::X * 0.62, Vec3::ZERO, ());
    world.run(2);
    world.entity_mut(bat).insert(Transform::from_xyz(0.1, 0.0, 0.0));
    let (snapshot, save) = (Snapshot::take(&mut world), saved(&mut world));
    world.run(1);
    assert_abs_diff_eq!(world.velocity(ball).x, 6.0, epsilon = 0.1);
    let first = world.states();
    for again in [snapshot, save] {
        again.restore(&mut world);
        world.run(1);
        assert_eq!(world.states(), first);
    }
}

#[test]
fn the_children_of_a_disabled_parent_stay_where_they_are() {
    let switches: [fn(&mut EntityWorldMut); 2] = [|it| _ = it.insert(Disabled), |it| _ = it.insert(Pooled)];
    for disable in switches {
        let mut world = game();
        let [car, left, _] = car(&mut world);
        let parts = (Collider::sphere(0.1), Emitter::every_frames(1).with(Layers::NONE));
        let gun = world.spawn((parts, Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(left))).id();
        world.run(10);
        let place = world.position(gun);
        disable(&mut world.entity_mut(car));
        world.run(10);
        assert_eq!((world.position(gun), world.states().last().unwrap().0), (place, place));
    }
}
