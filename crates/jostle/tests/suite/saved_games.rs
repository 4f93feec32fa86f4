//! A save that is loaded in another session gives each thing back to its own entity.

use crate::rig::*;
use bevy_app::App;
use bevy_ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy_transform::components::Transform;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What the game knows a thing as. It is not registered, so only an entity that survives a load has it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Tag(u32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Health(u32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Owner(#[entities] Entity);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relationship(relationship_target = HuntedBy)]
struct Hunts(Entity);

#[derive(Component)]
#[relationship_target(relationship = Hunts)]
struct HuntedBy(Vec<Entity>);

fn game() -> World {
    let mut world = world();
    Snapshot::register_serde::<Health>(&mut world, "health");
    Snapshot::register_serde::<Owner>(&mut world, "owner");
    Snapshot::register_serde::<Hunts>(&mut world, "hunts");
    world
}

fn saved(world: &mut World) -> Snapshot {
    Snapshot::from_bytes(&Snapshot::take(world).to_bytes()).unwrap()
}

/// Spawns `count` particles before the level, of which every second stays.
fn menu(world: &mut World, count: u32) {
    for nth in 0..count {
        let sparkle = world.ball(Vec3::Y * (50 + nth) as f32, Vec3::ZERO, GravityScale(0.0));
        world.run(1);
        _ = (nth % 2 == 0).then(|| world.despawn(sparkle));
    }
}

/// Builds the parts of a level in some `order`. The coins are all alike, and the gems are even spawned at one place.
fn level(world: &mut World, order: [u32; 4]) {
    for part in order {
        let place = |nth: u32| Position(Vec3::new(nth as f32, 1.0, 2.0 * part as f32));
        match part {
            0 => _ = world.spawn((Tag(0), Collider::half_space(Vec3::Y))),
            1 => (10..16).for_each(|nth| _ = world.spawn((Tag(nth), Particle, place(nth)))),
            2 => {
                world.spawn((Tag(2), RigidBody, Collider::cuboid(0.5, 0.5, 0.5), place(0)));
                (20..26).for_each(|nth| _ = world.spawn((Tag(nth), Particle, Radius(0.2))).insert(place(nth)));
                world.spawn((Tag(3), Force::wind(Vec3::X, 0.1), place(1)));
            }
            _ => _ = world.spawn((Tag(4), Emitter::per_second(20.0).with_speed(1.0), place(2))),
        }
    }
}

fn tagged(world: &mut World) -> BTreeMap<Tag, (Entity, Vec3)> {
    let mut all = world.query::<(&Tag, Entity, &Position)>();
    all.iter(world).map(|(&tag, entity, position)| (tag, (entity, position.0))).collect()
}

fn places(world: &mut World) -> Vec<(Tag, Vec3)> {
    tagged(world).into_iter().map(|(tag, (_, position))| (tag, position)).collect()
}

#[test]
fn each_thing_gets_its_own_state_whatever_was_spawned_before_the_level_in_either_session() {
    for (before_saving, before_loading) in [(0, 0), (0, 1), (0, 4), (3, 0), (2, 5)] {
        for order in [[0, 1, 2, 3], [3, 2, 0, 1]] {
            let mut played = world();
            menu(&mut played, before_saving);
            level(&mut played, [0, 1, 2, 3]);
            played.run(40);
            let entities = tagged(&mut played);
            [10, 13, 20, 24].into_iter().for_each(|collected| _ = played.despawn(entities[&Tag(collected)].0));
            let save = saved(&mut played);

            let mut loaded = world();
            menu(&mut loaded, before_loading);
            level(&mut loaded, order);
            loaded.run(3);
            save.restore(&mut loaded);
            for _ in 0..2 {
                assert_eq!(places(&mut loaded), places(&mut played), "{before_saving}, {before_loading}, {order:?}");
                assert_eq!(loaded.states(), played.states());
                [&mut played, &mut loaded].into_iter().for_each(|world| world.run(30));
            }
        }
    }
}

#[test]
fn things_that_are_spawned_alike_find_their_own_after_a_menu_that_stays_and_ran_for_longer() {
    let session = |menu_steps: usize, has_floor: bool| {
        let mut world = weightless();
        world.spawn((Emitter::every_frames(1).with_speed(1.0), Position(Vec3::Y * 50.0)));
        world.run(menu_steps);
        (0..5).for_each(|nth| _ = world.spawn((Tag(nth), Particle)).insert(Position(Vec3::X * nth as f32)));
        _ = has_floor.then(|| world.spawn(Bounds::floor(-1.0)));
        world
    };
    for (menu_steps, has_floor) in [(3, false), (3, true), (5, false), (9, true)] {
        let (mut played, mut loaded) = (session(4, has_floor), session(menu_steps, has_floor));
        saved(&mut played).restore(&mut loaded);
        assert_eq!(places(&mut loaded), places(&mut played));
    }
}

#[test]
fn the_packed_particles_are_the_loaded_ones_before_any_step() {
    let (mut played, mut loaded) = (world(), world());
    played.ball(Vec3::X, Vec3::ZERO, ());
    loaded.init_resource::<PackedParticles>();
    saved(&mut played).restore(&mut loaded);
    assert_eq!(loaded.resource::<PackedParticles>().spheres(), [[1.0, 0.0, 0.0, 0.1]]);
}

#[test]
fn nothing_of_another_level_is_given_a_saved_role() {
    let mut played = world();
    level(&mut played, [0, 1, 2, 3]);
    let mut other = world();
    other.spawn((Tag(0), Collider::half_space(Vec3::X)));
    (10..30).for_each(|nth| _ = other.ball(Vec3::Z * nth as f32, Vec3::ZERO, Tag(nth)));
    saved(&mut played).restore(&mut other);
    assert_eq!((places(&mut other), other.states()), (Vec::new(), played.states()));
}

#[test]
fn a_rollback_does_not_take_a_later_entity_for_an_earlier_one_with_its_serial() {
    let mut world = weightless();
    let start = Snapshot::take(&mut world);
    world.ball(Vec3::X, Vec3::ZERO, Tag(1));
    let one_future = Snapshot::take(&mut world);
    start.restore(&mut world);
    world.spawn((Collider::sphere(1.0), Tag(2)));
    one_future.restore(&mut world);
    assert_eq!((places(&mut world), world.states()), (Vec::new(), vec![(Vec3::X, Vec3::ZERO)]));
}

#[test]
fn ids_find_entities_wherever_they_are_spawned_and_a_mismatch_changes_nothing() {
    let coin = |nth: u32, at: Vec3| (SaveId::new(nth), Tag(nth), Particle, Position(at));
    let mut played = world();
    (0..3).for_each(|nth| _ = played.spawn(coin(nth, Vec3::X * nth as f32)));
    played.run(10);
    let (save, id) = (saved(&mut played), SaveId::new(2));

    type Mismatch = fn(&mut World);
    let mismatches: [(Mismatch, _); 3] = [
        (|_| {}, RestoreError::Missing(id.clone())),
        (|it| (0..2).for_each(|_| _ = it.spawn((SaveId::new(2), Particle))), RestoreError::DoubledInWorld(id.clone())),
        (
            |it| _ = it.spawn((SaveId::new(2), Collider::sphere(1.0))),
            RestoreError::OtherRole { id, saved: "a particle", found: "a collider" },
        ),
    ];
    for (mismatch, error) in mismatches {
        let mut loaded = weightless();
        [1, 0].into_iter().for_each(|nth| _ = loaded.spawn(coin(nth, Vec3::Z * 9.0)));
        mismatch(&mut loaded);
        let before = Snapshot::take(&mut loaded).to_bytes();
        assert_eq!(save.restore_by_id(&mut loaded), Err(error));
        assert_eq!(Snapshot::take(&mut loaded).to_bytes(), before);
    }

    // The coin that the save lacks is spawned just where a saved one was.
    let mut loaded = weightless();
    [7, 2, 1, 0].into_iter().for_each(|nth| _ = loaded.spawn(coin(nth, Vec3::ZERO)));
    save.restore_by_id(&mut loaded).unwrap();
    assert_eq!(places(&mut loaded), places(&mut played));
}

#[test]
fn the_games_components_are_saved_with_their_entities_mapped() {
    let mut played = game();
    let (camera, player) = (played.spawn_empty().id(), played.spawn((SaveId::new("player"), Health(9))).id());
    let prey = played.ball(Vec3::X, Vec3::ZERO, (Health(3), Owner(camera)));
    let wolf = played.ball(Vec3::Y, Vec3::ZERO, (Owner(player), Hunts(prey)));
    // A snapshot that has been read must write the same again, with no world to tell it the types.
    let save = Snapshot::from_bytes(&saved(&mut played).to_compact_bytes()).unwrap();

    let mut loaded = game();
    (0..50).for_each(|_| _ = loaded.spawn_empty());
    let new_player = loaded.spawn((SaveId::new("player"), Health(100), Owner(camera))).id();
    let new = save.restore_by_id(&mut loaded).unwrap();
    assert_eq!((loaded.get(new_player), loaded.get::<Owner>(new_player)), (Some(&Health(9)), None));
    assert_eq!((loaded.get(new[&prey]), loaded.get(new[&wolf])), (Some(&Health(3)), Some(&Owner(new_player))));
    assert_eq!(loaded.get::<HuntedBy>(new[&prey]).unwrap().0, [new[&wolf]]);
    assert!(loaded.get_entity(loaded.get::<Owner>(new[&prey]).unwrap().0).is_err());
}

#[test]
fn a_component_that_cannot_be_read_is_named_and_one_that_has_gained_a_field_is_read() {
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Old {
        coins: u32,
    }
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct New {
        #[serde(default)]
        gems: u32,
        coins: u32,
    }
    let mut played = world();
    Snapshot::register_serde::<Old>(&mut played, "purse");
    played.spawn((Particle, Old { coins: 4 }));
    let (save, mut loaded) = (saved(&mut played), world());
    assert_eq!(save.restore_by_id(&mut loaded), Err(RestoreError::Unregistered("purse".into())));
    Snapshot::register_serde::<Health>(&mut loaded, "purse");
    assert!(matches!(save.restore_by_id(&mut loaded), Err(RestoreError::Unreadable { name, .. }) if name == "purse"));
    let log = warnings(|| _ = save.restore(&mut loaded));
    assert!(log.len() == 1 && log[0].contains("`purse`") && loaded.states().len() == 1, "{log:?}");

    let mut patched = world();
    Snapshot::register_serde::<New>(&mut patched, "purse");
    save.restore_by_id(&mut patched).unwrap();
    assert_eq!(patched.query::<&New>().single(&patched).unwrap(), &New { gems: 0, coins: 4 });
}

#[test]
fn a_loaded_emitter_gives_what_was_saved_and_what_the_level_gave_it() {
    let build = |world: &mut World, health: u32| {
        let player = world.spawn(SaveId::new("player")).id();
        let sparks = Emitter::burst(1).with((Health(health + 1), Tag(2)));
        let drawn = Transform::from_scale(Vec3::splat(0.5));
        world.spawn(Emitter::every_frames(9).with((Health(health), Owner(player), Tag(1), Mass(3.0), drawn, sparks)));
        player
    };
    let mut played = game();
    build(&mut played, 5);
    let save = saved(&mut played);
    for has_level in [false, true] {
        let mut loaded = game();
        (0..9).for_each(|_| _ = loaded.spawn_empty());
        _ = has_level.then(|| build(&mut loaded, 70));
        save.restore(&mut loaded);
        loaded.run(2);
        let player = loaded.query_filtered::<Entity, With<SaveId>>().single(&loaded).unwrap();
        let mut rockets = loaded.query::<(&Health, &Owner, &Mass, &Transform, Has<Tag>)>();
        let (health, owner, mass, transform, is_tagged) = rockets.single(&loaded).unwrap();
        assert_eq!((health.0, owner.0, mass.0, transform.scale.x, is_tagged), (5, player, 3.0, 0.5, has_level));
        let mut sparks = loaded.query_filtered::<(&Health, Has<Tag>), Without<Owner>>();
        assert_eq!(sparks.single(&loaded).unwrap(), (&Health(6), has_level));
    }
}

#[test]
fn after_a_rollback_components_and_bundles_name_the_entities_that_have_come_back() {
    let mut world = weightless();
    Snapshot::register::<Owner>(&mut world);
    let player = world.ball(Vec3::X * 9.0, Vec3::ZERO, ());
    world.spawn(Emitter::every_frames(1).with(Owner(player)));
    world.run(1);
    let snapshot = Snapshot::take(&mut world);
    world.despawn(player);
    for _ in 0..2 {
        let player = snapshot.restore(&mut world)[&player];
        world.run(1);
        assert_eq!(world.query::<&Owner>().iter(&world).collect::<Vec<_>>(), [&Owner(player); 2]);
    }
}

#[test]
fn saving_runs_no_hook_of_the_games() {
    fn explode(_: DeferredWorld, _: HookContext) {
        panic!("a hook has run");
    }
    #[derive(Component, Clone, Default)]
    #[component(on_add = explode, on_remove = explode)]
    struct Required;
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(on_add = explode, on_insert = explode, on_discard = explode, on_remove = explode, on_despawn = explode)]
    #[require(Required)]
    struct Hooked;

    let (mut world, emitter) = (world(), Emitter::burst(1).with((Hooked, Friction(0.25))));
    Snapshot::register_serde::<Hooked>(&mut world, "hooked");
    assert_eq!(Emitter::from_ron(&emitter.to_ron()).unwrap().effect.friction, Some(0.25));
    world.spawn(Emitter::burst(1).with(emitter));
    saved(&mut world);
}

#[test]
fn an_entity_that_is_gone_is_not_mistaken_for_one_of_the_new_world() {
    let mut played = world();
    played.spawn(Bounds::floor(0.0));
    let jelly = SoftBody::jelly(Vec3::Y * 0.6, Vec3::ONE, [3; 3]).spawn_in(&mut played).unwrap();
    let bead = played.ball(Vec3::X * 5.0, Vec3::ZERO, ());
    played.spawn(Spring::rod(bead, jelly.particles[1], 5.0));
    played.run(5);
    played.despawn(jelly.particles[0]);
    played.run(5);
    played.despawn(bead);
    let save = saved(&mut played);
    played.run(40);
    for others in 0..40 {
        let mut loaded = world();
        (0..others).for_each(|_| _ = loaded.spawn_empty());
        save.restore(&mut loaded);
        loaded.run(40);
        assert_eq!((loaded.hash(), loaded.stats().left_out), (played.hash(), 0), "beside {others}");
    }
}

#[test]
fn transforms_and_parents_come_back_from_bytes() {
    let app = || {
        let mut app = App::new();
        app.add_plugins(JostlePlugin::manual()).insert_resource(Gravity(Vec3::ZERO));
        app
    };
    let (mut played, mut loaded) = (app(), app());
    let (world, drawn) = (played.world_mut(), Transform::from_scale(Vec3::splat(2.0)));
    let ship = world.spawn((RigidBody, Collider::sphere(0.5), Velocity(Vec3::X), drawn)).id();
    let turret = world.spawn((Collider::sphere(0.2), Transform::from_xyz(0.0, 2.0, 0.0), ChildOf(ship))).id();
    // The save does not cover this parent, so its child comes back on its own.
    let prop = world.spawn(drawn.with_translation(Vec3::Z * 9.0)).id();
    let crate_on_it = world.spawn((Collider::sphere(0.2), Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(prop))).id();
    world.run(30);
    let new = saved(world).restore(loaded.world_mut());
    [&mut played, &mut loaded].into_iter().for_each(|app| app.world_mut().run(30));
    for entity in [ship, turret, crate_on_it] {
        let pose = |world: &World, it: Entity| (world.position(it), *world.get::<ColliderScale>(it).unwrap());
        assert_eq!(pose(loaded.world(), *new.get(&entity).unwrap_or(&entity)), pose(played.world(), entity));
    }
}

#[test]
fn a_compact_save_takes_under_100_bytes_a_particle_and_its_pile_stays_as_it_was() {
    let mut played = played(&Scene::new(Kind::Pile, 2000, 1), 240).world;
    let balls: Vec<_> = played.query_filtered::<Entity, With<Particle>>().iter(&played).collect();
    played.insert_batch(balls.into_iter().map(|ball| (ball, Transform::default())));
    let snapshot = Snapshot::take(&mut played);
    let (compact, exact) = (snapshot.to_compact_bytes(), snapshot.to_bytes());
    println!("{} and {} bytes a particle", compact.len() / 2000, exact.len() / 2000);
    assert!(compact.len() <= 100 * 2000);

    let mut loaded = World::new();
    Snapshot::from_bytes(&compact).unwrap().restore(&mut loaded);
    assert_eq!(loaded.states(), played.states());
    loaded.run(120);
    let moved: f32 = loaded.states().iter().zip(played.states()).map(|(now, then)| now.0.distance(then.0)).sum();
    assert!(moved / 2000.0 < 0.025, "{moved}");
}

#[test]
fn after_a_compact_save_no_contact_starts_twice_a_jump_goes_on_and_new_emitters_differ() {
    let mut played = world();
    played.spawn(Bounds::floor(0.0));
    played.spawn((Collider::sphere(1.0), Sensor));
    played.ball(Vec3::Y * 0.1, Vec3::ZERO, ReportContacts);
    let sparks = (Emitter::burst(1).with_speed(1.0).with(Layers::NONE), Position(Vec3::Y * 99.0));
    played.spawn(sparks.clone());
    played.run(60);
    played.spawn((Character { jump: 6.0, walk: Vec3::Z, ..Character::default() }, Position(Vec3::new(5.0, 0.9, 0.0))));
    played.run(10);
    let mut loaded = world();
    Snapshot::from_bytes(&Snapshot::take(&mut played).to_compact_bytes()).unwrap().restore(&mut loaded);

    let [then, now] = [&mut played, &mut loaded].map(|world| {
        world.spawn(sparks.clone());
        world.run(1);
        assert!(world.resource::<Messages<ContactStarted>>().is_empty());
        world.run(20);
        (world.query_filtered::<&Position, With<Character>>().single(world).unwrap().0, world.states()[2].1)
    });
    assert!(then.0.y > 2.0 && now.0.distance(then.0) < 0.05 && now.1 == then.1, "{then:?}, {now:?}");
}

/// The level of the stored game, with a little of everything that version 2 of the format adds.
fn stored_level(health: u32) -> (World, Entity) {
    let mut world = game();
    level(&mut world, [0, 1, 2, 3]);
    let player = world.spawn((SaveId::new("player"), Health(health))).id();
    let drawn = Transform::from_scale(Vec3::splat(0.5));
    let nest = Emitter::every_frames(50).with((Health(health + 1), Owner(player), drawn));
    world.spawn((SaveId::new(7), nest, Position(Vec3::Y * health as f32), Transform::IDENTITY, ChildOf(player)));
    (world, player)
}

/// It was saved after 40 steps of the level with a health of 5, when the things tagged 12 and 21 had been despawned.
#[test]
fn the_stored_game_of_version_2_finds_its_level_and_its_components() {
    let save = Snapshot::from_bytes(include_bytes!("../samples/saved_game_v2.bin")).unwrap();
    let (mut world, player) = stored_level(70);
    save.restore_by_id(&mut world).unwrap();
    let places = places(&mut world);
    let tags: Vec<_> = places.iter().map(|(tag, _)| tag.0).collect();
    assert_eq!(tags, [0, 2, 3, 4, 10, 11, 13, 14, 15, 20, 22, 23, 24, 25]);
    for (Tag(nth), place) in &places[4..] {
        assert!((place.x - *nth as f32).abs() < 0.1 && place.y < 0.5, "{nth} is at {place}");
    }
    let nest = world.query_filtered::<(&ChildOf, &Position), With<Emitter>>().single(&world).unwrap();
    assert_eq!((nest, world.get(player)), ((&ChildOf(player), &Position(Vec3::Y * 5.0)), Some(&Health(5))));

    world.run(20);
    let mut young = world.query_filtered::<(&Health, &Owner, &Transform), With<Particle>>();
    let young: Vec<_> = young.iter(&world).map(|(health, owner, drawn)| (health.0, owner.0, drawn.scale.x)).collect();
    assert_eq!(young, [(6, player, 0.5); 2]);
}
