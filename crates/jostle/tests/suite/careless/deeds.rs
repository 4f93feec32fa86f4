//! What the careless game does.

use super::dice::Dice;
use super::{ARENA, Spared};
use crate::rig::*;
use bevy_transform::components::Transform;

/// Beyond so many entities of its own, the game despawns the oldest.
const CROWD: usize = 60;

/// The game's own entities, oldest first.
fn own(world: &mut World) -> Vec<Entity> {
    let mut all = world.query_filtered::<(Entity, &Serial), (Without<Spared>, Allow<Disabled>)>();
    all.iter(world).sort::<&Serial>().map(|(entity, _)| entity).collect()
}

pub fn tidy(world: &mut World) {
    // A witness could not be within two bounds that are apart.
    let walls: Vec<_> = world.query_filtered::<Entity, (With<Bounds>, Without<Spared>)>().iter(world).collect();
    walls.into_iter().for_each(|walls| _ = world.entity_mut(walls).insert(Layers::new(2, 2)));
    own(world).into_iter().rev().skip(CROWD).for_each(|entity| _ = world.try_despawn(entity));
}

pub fn do_one(world: &mut World, dice: &mut Dice, saved: &mut Option<Snapshot>) {
    let all = own(world);
    let mut any = || all.get(dice.below(all.len())).copied().unwrap_or(Entity::PLACEHOLDER);
    let (one, other) = (any(), any());
    match dice.below(40) {
        0..12 => {
            let entity = spawn(world, dice, [one, other]);
            (0..dice.below(3)).for_each(|_| edit(world, dice, [entity, other]));
        }
        12..35 => edit(world, dice, [one, other]),
        35..37 => configure(world, dice),
        37 => _ = world.run_system_cached_with(ask, (dice.vector(ARENA), dice.vector(1.0), dice.size(1.0))),
        38 if dice.one_in(2) => *saved = Some(Snapshot::take(world)),
        38 => *saved = Some(Snapshot::from_bytes(&Snapshot::take(world).to_bytes()).expect("it was just written")),
        _ => _ = saved.as_ref().filter(|_| dice.one_in(4)).map(|snapshot| snapshot.restore(world)),
    }
}

fn ask(In((point, way, size)): In<(Vec3, Vec3, f32)>, spatial: SpatialQuery) {
    let hits = (spatial.cast_ray(point, way, 9.0 * size), spatial.cast_sphere(point, size, way, 9.0));
    std::hint::black_box((
        hits,
        spatial.k_nearest(point, 3),
        spatial.within_radius(point, size),
        spatial.within_box(point, way),
    ));
}

fn configure(world: &mut World, dice: &mut Dice) {
    match dice.below(8) {
        0 => world.insert_resource(Gravity(dice.vector(10.0))),
        1 => world.insert_resource(Substeps(dice.pick(&[0, 1, 2, 4, 20, u32::MAX]))),
        2 => world.insert_resource(AllowSleep(dice.one_in(2))),
        3 if dice.one_in(2) => world.insert_resource(Planar),
        _ => {
            world.remove_resource::<Planar>();
            world.remove_resource::<Gravity>();
            world.insert_resource(Substeps::default());
        }
    }
}

fn shape(dice: &mut Dice) -> Collider {
    let points: Vec<Vec3> = (0..6).map(|_| dice.vector(1.0)).collect();
    let [x, y, z] = [(); 3].map(|()| dice.size(1.0));
    let made = match dice.below(11) {
        0 => Ok(Collider::sphere(x)),
        1 | 2 => Ok(Collider::cuboid(x, y, z)),
        3 => Ok(Collider::capsule(0.5 * x, y)),
        4 => Ok(Collider::cylinder(x, y)),
        5 => Ok(Collider::cone(x, y)),
        6 => Ok(Collider::half_space(points[0])),
        7 => Collider::convex_hull(&points),
        8 => Collider::trimesh(points, vec![[0, 1, 2], [2, 1, 3], [3, 4, 5]]),
        9 => Collider::heightfield(&[[x, y, z], [z, x, y]], dice.size(5.0), dice.size(5.0)),
        _ => Collider::compound([0, 1].map(|nth| (points[nth], dice.turn(), shape(dice)))),
    };
    made.unwrap_or_else(|_| Collider::sphere(0.3))
}

fn spring(dice: &mut Dice, [one, other]: [Entity; 2]) -> Spring {
    let ends = [one.into(), other.into(), (other, dice.vector(0.5)).into(), SpringEnd::Point(dice.vector(ARENA))];
    let stiffness = [dice.size(500.0), dice.size(1e6), f32::INFINITY];
    let spring = Spring::new(one, dice.pick(&ends), dice.size(2.0), dice.pick(&stiffness)).with_damping(dice.size(9.0));
    Spring { slack: dice.one_in(3), strength: if dice.one_in(3) { dice.size(999.0) } else { f32::INFINITY }, ..spring }
}

fn force(dice: &mut Dice) -> Force {
    let (vector, a, b) = (dice.vector(5.0), dice.size(9.0), dice.size(2.0));
    let kinds = [Force::wind(vector, b), Force::planet(a, b), Force::vortex(vector, a, b), Force::turbulence(a, b)];
    let force = dice.pick(&[&kinds[..], &[Force::buoyancy(200.0 * a, b), Force::blast(a, b)]].concat());
    if dice.one_in(3) { force } else { force.in_sphere(dice.size(2.0)) }
}

fn spawn(world: &mut World, dice: &mut Dice, others: [Entity; 2]) -> Entity {
    let at = dice.vector(ARENA);
    let mut entity = world.spawn(Position(at));
    match dice.below(16) {
        0..4 => entity.insert((Particle, Radius(dice.size(0.4)), Velocity(dice.vector(5.0)))),
        4 | 5 => entity.insert((shape(dice), Rotation(dice.turn()))),
        6 | 7 => entity.insert((RigidBody, shape(dice))),
        8 | 9 => entity.insert(spring(dice, others)),
        10 => entity.insert((force(dice), Lifetime(dice.size(1.0)))),
        11 => {
            // A rate between these would be allowed, and only slow.
            let rate = Some(dice.size(30.0)).filter(|rate| !(100.0..1e7).contains(rate)).unwrap_or(1e12);
            let emitter = Emitter::per_second(rate).with_radius(dice.size(0.2)).with_spread(dice.vector(3.0).abs());
            entity.insert(emitter.with_speed(dice.size(3.0)).with_lifetime(dice.size(2.0)))
        }
        12 => entity.insert(Character { walk: dice.vector(4.0), jump: dice.size(4.0), ..Character::default() }),
        13 => entity.insert(Bounds::new(dice.vector(ARENA), dice.vector(ARENA))),
        14 => {
            let sway =
                Sway::along(dice.vector(1.0)).with_spring(dice.size(5.0), dice.size(1.0)).with_delay(dice.size(0.2));
            entity.insert(Sway { keeps_length: dice.one_in(2), ..sway.avoiding_colliders(dice.size(0.1)) })
        }
        _ => {
            let plans = [
                SoftBody::rope(at, dice.vector(ARENA), dice.size(9.0), 9),
                SoftBody::cloth(at, [dice.vector(1.0), dice.vector(1.0)], [3, 4]),
                SoftBody::jelly(at, dice.vector(1.0), [3, 2, 2]),
            ];
            let plan = dice.pick(&plans).with_mass(dice.size(9.0)).breaking_at(dice.size(9e3));
            entity.world_scope(|world| _ = plan.spawn_in(world));
            entity.insert(Particle)
        }
    }
    .id()
}

fn edit(world: &mut World, dice: &mut Dice, [one, other]: [Entity; 2]) {
    let lineage = std::iter::successors(Some(other), |&it| world.get::<ChildOf>(it).map(ChildOf::parent));
    let may_adopt = world.entities().contains_spawned(other) && !lineage.take(999).any(|it| it == one);
    let Ok(mut entity) = world.get_entity_mut(one) else { return };
    macro_rules! toggle {
        ($($value:expr),* $(,)?) => {{
            fn set<C: Component>(entity: &mut EntityWorldMut, removes: bool, value: C) {
                if removes { entity.remove::<C>() } else { entity.insert(value) };
            }
            let (chosen, removes) = (dice.pick(&[$(stringify!($value)),*]), dice.one_in(4));
            $(if chosen == stringify!($value) {
                let value = $value;
                set(&mut entity, removes, value);
            })*
        }};
    }
    match dice.below(12) {
        0 => entity.despawn(),
        1 if may_adopt && dice.one_in(2) => {
            _ = entity.insert((ChildOf(other), Transform::from_translation(dice.vector(1.0))))
        }
        1 => _ = entity.remove::<ChildOf>(),
        2 if entity.contains::<Spring>() => _ = entity.insert(spring(dice, [other, one])),
        2 | 3 => _ = entity.remove::<Disabled>(),
        4 => _ = entity.insert(Position(dice.vector(ARENA))),
        5 => {
            _ = entity.get_mut::<BodyForces>().map(|mut it| it.apply_impulse_at(dice.vector(999.0), dice.vector(ARENA)))
        }
        _ => toggle![
            Disabled,
            Particle,
            Pinned,
            RigidBody,
            Sensor,
            Drain,
            ReportContacts,
            Touching::default(),
            Tension::default(),
            LockedAxes::HINGE_Z,
            shape(dice),
            Position(dice.vector(ARENA)),
            Velocity(dice.vector(20.0)),
            Rotation(dice.turn()),
            AngularVelocity(dice.vector(9.0)),
            Acceleration(dice.vector(20.0)),
            Radius(dice.size(0.6)),
            Mass(dice.size(99.0)),
            Inertia(dice.vector(9.0).abs()),
            CenterOfMass(dice.vector(0.3)),
            Damping(dice.size(2.0)),
            AngularDamping(dice.size(2.0)),
            GravityScale(dice.size(2.0)),
            Friction(dice.size(1.0)),
            Restitution(dice.size(1.0)),
            RollingResistance(dice.size(0.2)),
            SurfaceVelocity(dice.vector(2.0)),
            ColliderScale(dice.vector(2.0)),
            Lifetime(dice.size(2.0)),
            Layers::new(dice.below(4) as u32, dice.below(4) as u32),
            Transform { translation: dice.vector(ARENA), rotation: dice.turn(), scale: dice.vector(0.5) + 1.0 },
            Jiggle { bones: dice.below(3) as u32 },
            Reach::new(dice.below(3) as u32, dice.vector(ARENA)),
        ],
    }
}
