//! The components in a snapshot, a column for each kind.

use crate::emitter::Extras;
use crate::prelude::*;
use crate::state::Member;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use std::any::TypeId;

/// Finds the entity that has a serial now.
type EntityOf<'a> = &'a dyn Fn(Serial) -> Option<Entity>;

/// One kind of component, on all the entities that had it.
#[derive(Clone)]
pub(super) struct Column<C>(pub Vec<(Serial, C)>);

impl<C> Default for Column<C> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<C: Component<Mutability = Mutable> + Clone> Column<C> {
    fn take(world: &mut World) -> Self {
        let mut query = world.query_filtered::<(&Serial, &C), Allow<Disabled>>();
        Self(query.iter(world).map(|(&serial, component)| (serial, component.clone())).collect())
    }
}

/// Colliders that share a shape share it in the bytes too: the shapes come first, and then each row's number.
#[cfg(feature = "serde")]
impl Column<Collider> {
    fn encode(&self) -> postcard::Result<Vec<u8>> {
        let (mut shapes, mut numbers) = (Vec::new(), HashMap::new());
        let row = |(serial, collider): &(Serial, Collider)| {
            let number = numbers.entry(std::ptr::from_ref(collider.shape())).or_insert_with(|| {
                shapes.push(collider.clone());
                shapes.len() - 1
            });
            (*serial, *number)
        };
        let rows: Vec<_> = self.0.iter().map(row).collect();
        postcard::to_stdvec(&(shapes, rows))
    }

    fn decode(bytes: &[u8]) -> postcard::Result<Self> {
        let (shapes, rows): (Vec<Collider>, Vec<(Serial, usize)>) = postcard::from_bytes(bytes)?;
        let rows = rows.into_iter().map(|(serial, number)| Some((serial, shapes.get(number)?.clone())));
        rows.collect::<Option<_>>().map(Self).ok_or(postcard::Error::DeserializeBadEncoding)
    }
}

/// A column whose type only the game knows.
pub(super) trait Foreign: Send + Sync {
    /// Overwrites the component where it is, adds it where it is missing and removes it where it is new.
    fn restore(&self, world: &mut World, entity_of: EntityOf);
}

impl<C: Component<Mutability = Mutable> + Clone> Foreign for Column<C> {
    fn restore(&self, world: &mut World, entity_of: EntityOf) {
        // Most rows are where they were, and need no lookup.
        let (mut saved, mut missing, mut strangers) = (self.0.iter(), Vec::new(), HashMap::new());
        for (entity, serial, mut component) in
            world.query_filtered::<(Entity, &Serial, &mut C), Allow<Disabled>>().iter_mut(world)
        {
            match saved.next() {
                Some((same, value)) if same == serial => component.clone_from(value),
                other => {
                    missing.extend(other);
                    strangers.insert(*serial, entity);
                }
            }
        }
        for (serial, value) in missing.into_iter().chain(saved) {
            if let Some(mut component) = strangers.remove(serial).and_then(|entity| world.get_mut::<C>(entity)) {
                component.clone_from(value);
            } else if let Some(Ok(mut entity)) = entity_of(*serial).map(|entity| world.get_entity_mut(entity)) {
                entity.insert(value.clone());
            }
        }
        for entity in strangers.into_values() {
            _ = world.get_entity_mut(entity).map(|mut entity| _ = entity.remove::<C>());
        }
    }
}

type Take = fn(&mut World) -> Box<dyn Foreign>;

/// The components that the game has registered.
#[derive(Resource, Default)]
pub(super) struct Kinds(Vec<(TypeId, Take)>);

impl Kinds {
    pub fn add<C: Component<Mutability = Mutable> + Clone>(&mut self) {
        if self.0.iter().all(|&(known, _)| known != TypeId::of::<C>()) {
            self.0.push((TypeId::of::<C>(), |world| Box::new(Column::<C>::take(world))));
        }
    }

    pub fn take(world: &mut World) -> Vec<Box<dyn Foreign>> {
        let kinds = world.get_resource::<Self>().map(|kinds| kinds.0.clone()).unwrap_or_default();
        kinds.into_iter().map(|(_, take)| take(world)).collect()
    }
}

/// Declares [`Columns`]. The fields' names are their names in a snapshot's bytes, so they never change.
macro_rules! columns {
    (data { $($(#[$when:meta])? $name:ident: $kind:ty,)* } markers { $($marker:ident: $marked:ty,)* }) => {
        /// Jostle's own components.
        #[derive(Clone, Default)]
        pub(super) struct Columns {
            pub collider: Column<Collider>,
            $($(#[$when])? pub $name: Column<$kind>,)*
            $(pub $marker: Column<$marked>,)*
        }

        impl Columns {
            pub fn take(world: &mut World) -> Self {
                Self { collider: Column::take(world), $($(#[$when])? $name: Column::take(world),)* $($marker: Column::take(world),)* }
            }

            fn restore_each(&self, world: &mut World, entity_of: EntityOf) {
                self.collider.restore(world, entity_of);
                $($(#[$when])? self.$name.restore(world, entity_of);)*
                $(self.$marker.restore(world, entity_of);)*
            }

            /// Each column's name and bytes.
            #[cfg(feature = "serde")]
            pub fn encode(&self) -> postcard::Result<Vec<(String, Vec<u8>)>> {
                let serials = |serials: &mut dyn Iterator<Item = Serial>| postcard::to_stdvec(&serials.collect::<Vec<_>>());
                Ok(vec![
                    ("collider".into(), self.collider.encode()?),
                    $($(#[$when])? (stringify!($name).into(), postcard::to_stdvec(&self.$name.0)?),)*
                    $((stringify!($marker).into(), serials(&mut self.$marker.0.iter().map(|row| row.0))?),)*
                ])
            }

            /// Reads one column, and returns false if there is none of that name.
            #[cfg(feature = "serde")]
            pub fn decode(&mut self, name: &str, bytes: &[u8]) -> postcard::Result<bool> {
                match name {
                    "collider" => self.collider = Column::decode(bytes)?,
                    $($(#[$when])? stringify!($name) => self.$name.0 = postcard::from_bytes(bytes)?,)*
                    $(stringify!($marker) => {
                        let serials: Vec<Serial> = postcard::from_bytes(bytes)?;
                        self.$marker.0 = serials.into_iter().map(|serial| (serial, Default::default())).collect();
                    })*
                    _ => return Ok(false),
                }
                Ok(true)
            }
        }
    };
}

columns! {
    data {
        character: Character,
        position: Position,
        rotation: Rotation,
        velocity: Velocity,
        acceleration: Acceleration,
        radius: Radius,
        mass: Mass,
        damping: Damping,
        gravity_scale: GravityScale,
        restitution: Restitution,
        friction: Friction,
        layers: Layers,
        lifetime: Lifetime,
        bounds: Bounds,
        force: Force,
        emitter: Emitter,
        emitted_by: EmittedBy,
        angular_velocity: AngularVelocity,
        rolling_resistance: RollingResistance,
        collider_scale: ColliderScale,
        surface_velocity: SurfaceVelocity,
        center_of_mass: CenterOfMass,
        inertia: Inertia,
        angular_damping: AngularDamping,
        locked_axes: LockedAxes,
        body_forces: BodyForces,
        spring: Spring,
        tension: Tension,
        membrane: Membrane,
        sway: Sway,
        sway_chain: SwayChain,
        #[cfg(feature = "plugin")]
        jiggle: Jiggle,
        #[cfg(feature = "plugin")]
        reach: Reach,
    }
    markers {
        particle: Particle,
        pinned: Pinned,
        report_contacts: ReportContacts,
        touching: Touching,
        rigid_body: RigidBody,
        sensor: Sensor,
        despawn_on_enter: DespawnOnEnter,
        disabled: Disabled,
    }
}

/// The bundles of the world's emitters. Bytes cannot hold them, so a loaded snapshot borrows these.
fn living_extras(world: &mut World) -> HashMap<Serial, Extras> {
    let mut emitters = world.query_filtered::<(&Serial, &Emitter), Allow<Disabled>>();
    emitters.iter(world).map(|(&serial, emitter)| (serial, emitter.extras.clone())).collect()
}

impl Columns {
    /// Spawns an entity for each member that has a placeholder, with its emitter's bundles.
    pub fn revive(&self, world: &mut World, members: &mut [Member]) {
        let mut revived = HashMap::new();
        for member in members.iter_mut().filter(|member| member.entity == Entity::PLACEHOLDER) {
            member.entity = world.spawn(member.serial).id();
            revived.insert(member.serial, member.entity);
        }
        let living = living_extras(world);
        for (serial, origin) in &self.emitted_by.0 {
            if let Some(&entity) = revived.get(serial) {
                origin.extras.or(living.get(&origin.emitter)).attach(world, &[entity]);
            }
        }
    }

    pub fn restore(&self, world: &mut World, entity_of: EntityOf) {
        let living = living_extras(world);
        self.restore_each(world, entity_of);
        for (serial, mut emitter) in world.query_filtered::<(&Serial, &mut Emitter), Allow<Disabled>>().iter_mut(world)
        {
            emitter.extras = emitter.extras.or(living.get(serial)).clone();
        }
    }
}
