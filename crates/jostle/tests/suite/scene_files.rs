//! A world goes through Bevy's own scene files.

use crate::rig::*;
use bevy_app::App;
use bevy_ecs::entity::EntityHashMap;
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;
use bevy_world_serialization::{DynamicWorld, serde::WorldDeserializer};
use serde::de::DeserializeSeed;

#[derive(Component, Clone, Reflect)]
#[reflect(Component)]
struct Owner(#[entities] Entity);

/// Reflection cannot write this, as it cannot the handle of a mesh.
#[derive(Component, Clone, Reflect)]
#[reflect(opaque, Component)]
struct Handle;

fn app() -> App {
    let mut app = App::new();
    app.init_resource::<AppTypeRegistry>().add_plugins(JostlePlugin::manual());
    app.register_type::<Owner>().register_type::<Handle>().register_type::<Transform>();
    app
}

struct NoAssets;

impl bevy_asset::LoadFromPath for NoAssets {
    fn load_from_path_erased(
        &mut self,
        _: std::any::TypeId,
        path: bevy_asset::AssetPath<'static>,
    ) -> bevy_asset::UntypedHandle {
        panic!("the scene has no asset {path}")
    }
}

fn write(world: &World) -> String {
    DynamicWorld::from_world(world).serialize(&world.resource::<AppTypeRegistry>().read()).unwrap()
}

fn spawn(text: &str, world: &mut World) -> EntityHashMap<Entity> {
    let (registry, mut entities) = (world.resource::<AppTypeRegistry>().clone(), EntityHashMap::default());
    let reader = WorldDeserializer { type_registry: &registry.read(), load_from_path: &mut NoAssets };
    let scene = reader.deserialize(&mut ron::Deserializer::from_str(text).unwrap()).unwrap();
    scene.write_to_world(world, &mut entities).unwrap();
    entities
}

#[test]
fn a_little_of_everything_comes_back_and_goes_on_as_it_would_have() {
    let (mut played, mut loaded) = (app(), app());
    let world = played.world_mut();
    world.insert_resource(Gravity(Vec3::NEG_Y * 5.0));
    let floor = world.spawn(Collider::heightfield(&[[0.0; 3]; 3], 40.0, 40.0).unwrap()).id();
    let ball = world.ball(Vec3::new(1.0, 0.1, 0.0), Vec3::ZERO, Touching::default());
    let parts = [Vec3::X, Vec3::NEG_X].map(|at| (at, Quat::IDENTITY, Collider::sphere(0.3)));
    let body = world.spawn((RigidBody, Collider::compound(parts).unwrap(), Mass(2.0), Position(Vec3::splat(9.0)))).id();
    let walker =
        world.spawn((Character { walk: Vec3::X, ..Character::default() }, Position(Vec3::new(0.0, 0.9, 5.0)))).id();
    let cloth = SoftBody::cloth(Vec3::new(-5.0, 3.0, 0.0), [Vec3::X, Vec3::Z], [4; 2]).pinned_where(|at| at.z == 0.0);
    let hem = cloth.spawn_in(world).unwrap().particles[15];
    let stalk = world.spawn((Sway { velocity: Vec3::X, ..Sway::Y }, Position(Vec3::Z * -5.0))).id();
    world.run(10);
    world.get_mut::<BodyForces>(body).unwrap().apply_impulse(Vec3::X * 4.0);

    (0..9).for_each(|_| _ = loaded.world_mut().spawn(Force::wind(Vec3::ZERO, 0.0)));
    let new = spawn(&write(world), loaded.world_mut());
    let loaded = loaded.world_mut();
    assert_eq!(**loaded.get::<Touching>(new[&ball]).unwrap(), [new[&floor]]);
    assert_eq!(loaded.get::<Footing>(new[&walker]).unwrap().ground, Some(new[&floor]));
    world.run(10);
    loaded.run(10);
    assert_eq!((loaded.stats().left_out, loaded.stats().springs), (0, world.stats().springs));
    for entity in [ball, body, walker, hem] {
        assert!(loaded.position(new[&entity]).distance(world.position(entity)) < 5e-3, "{entity}");
    }
    let tip = |world: &World, it: Entity| world.get::<SwayChain>(it).unwrap().points().last();
    assert_eq!(tip(loaded, new[&stalk]), tip(world, stalk));
}

#[test]
fn each_copy_of_an_emitter_counts_its_own_particles_and_gives_them_its_bundles() {
    let (mut played, mut loaded) = (app(), app());
    let world = played.world_mut();
    let (player, gone) = (world.spawn(Particle).id(), world.spawn(Emitter::burst(1).despawn_when_done()).id());
    let bundle = (Owner(player), Restitution(0.7), Transform::from_scale(Vec3::splat(2.0)));
    let emitter = world.spawn(Emitter::every_frames(1).with_max_alive(5).with(bundle)).id();
    world.run(3);
    assert!(world.get_entity(gone).is_err());
    world.get_mut::<Emitter>(emitter).map(|mut it| *it = it.clone().with(Handle)).unwrap();
    let mut text = String::new();
    assert_eq!(warnings(|| text = write(world)).len(), 1);

    let loaded = loaded.world_mut();
    let copies = [(); 2].map(|()| spawn(&text, loaded));
    loaded.run(9);
    assert_eq!(loaded.stats().particles, 2 * 7);
    for new in copies {
        let serial = *loaded.get::<Serial>(new[&emitter]).unwrap();
        let mut all = loaded.query::<(&EmittedBy, &Owner, &Restitution, &Transform)>();
        let own = all.iter(loaded).filter(|it| it.0.emitter == serial).map(|it| (it.1.0, it.2.0, it.3.scale.x));
        assert_eq!(own.collect::<Vec<_>>(), [(new[&player], 0.7, 2.0); 5]);
    }
}
