//! Jostle's own components in a snapshot, a column for each kind.

#[cfg(feature = "serde")]
use super::bundles::Bundles;
use super::column::{Column, EntityOf};
use crate::prelude::*;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
#[cfg(feature = "serde")]
use serde::de::DeserializeOwned;

/// How a version of the format lays out the rows of a column.
#[cfg(feature = "serde")]
pub(super) trait Layout {
    /// Reads a column from the start of some bytes.
    fn rows<C: DeserializeOwned>(bytes: &[u8]) -> postcard::Result<Column<C>>;
}

/// Colliders that share a shape share it in the bytes too: the shapes come first, and then each row's number.
#[cfg(feature = "serde")]
impl Column<Collider> {
    fn encode(&self) -> postcard::Result<Vec<u8>> {
        let (mut shapes, mut numbers) = (Vec::new(), bevy_platform::collections::HashMap::new());
        let rows = self.map(|collider| {
            *numbers.entry(std::ptr::from_ref(collider.shape())).or_insert_with(|| {
                shapes.push(collider.clone());
                shapes.len() - 1
            })
        });
        postcard::to_stdvec(&(shapes, rows))
    }

    fn decode<L: Layout>(bytes: &[u8]) -> postcard::Result<Self> {
        let (shapes, rest): (Vec<Collider>, _) = postcard::take_from_bytes(bytes)?;
        let rows = L::rows::<usize>(rest)?.0.into_iter().map(|(serial, nth)| Some((serial, shapes.get(nth)?.clone())));
        rows.collect::<Option<_>>().map(Self).ok_or(postcard::Error::DeserializeBadEncoding)
    }
}

/// Declares [`Columns`]. The fields' names are their names in a snapshot's bytes, and the types' fields are their layout
/// there, so a change to either needs a new version of the format.
macro_rules! columns {
    (markers { $($marker:ident: $marked:ty,)* } data { $($(#[$when:meta])? $name:ident: $kind:ty,)* }) => {
        #[derive(Clone, Default)]
        pub(super) struct Columns {
            $(pub $marker: Column<$marked>,)*
            pub character: Column<Character>,
            pub collider: Column<Collider>,
            pub emitted_by: Column<EmittedBy>,
            $($(#[$when])? pub $name: Column<$kind>,)*
        }

        impl Columns {
            pub fn take(world: &mut World) -> Self {
                Self {
                    $($marker: Column::take(world),)*
                    character: Column::take(world),
                    collider: Column::take(world),
                    emitted_by: Column::take(world),
                    $($(#[$when])? $name: Column::take(world),)*
                }
            }

            /// Each component comes before those that it requires, or it would bring back any that the game had removed.
            pub fn restore(&self, world: &mut World, entity_of: EntityOf, mapper: &mut dyn EntityMapper) {
                $(self.$marker.restore(world, entity_of, mapper);)*
                self.character.restore(world, entity_of, mapper);
                self.collider.restore(world, entity_of, mapper);
                // Emitters get their serials back, so only the entity is to be mapped.
                let origin = |(serial, origin): &(Serial, EmittedBy)| {
                    (*serial, EmittedBy { source: mapper.get_mapped(origin.source), ..origin.clone() })
                };
                Column::write(self.emitted_by.0.iter().map(origin), world, entity_of);
                $($(#[$when])? self.$name.restore(world, entity_of, mapper);)*
            }

            /// Adds each row to the bundles of the emitter that has its serial.
            #[cfg(feature = "serde")]
            pub fn add_to(&self, bundles: &mut Bundles, mapper: &mut dyn EntityMapper) {
                $(self.$marker.add_to(bundles, mapper);)*
                self.character.add_to(bundles, mapper);
                self.collider.add_to(bundles, mapper);
                $($(#[$when])? self.$name.add_to(bundles, mapper);)*
            }

            /// The name and the bytes of each column that has rows. A build that lacks the feature for another need
            /// not hear of it.
            #[cfg(feature = "serde")]
            pub fn encode(&self) -> postcard::Result<Vec<(&'static str, Vec<u8>)>> {
                let all = [
                    ("character", self.character.0.len(), postcard::to_stdvec(&self.character)?),
                    ("collider", self.collider.0.len(), self.collider.encode()?),
                    ("emitted_by", self.emitted_by.0.len(), postcard::to_stdvec(&self.emitted_by)?),
                    $($(#[$when])? (stringify!($name), self.$name.0.len(), postcard::to_stdvec(&self.$name)?),)*
                    $((stringify!($marker), self.$marker.0.len(), postcard::to_stdvec(&self.$marker.map(|_| ()))?),)*
                ];
                Ok(all.into_iter().filter(|it| it.1 > 0).map(|(name, _, bytes)| (name, bytes)).collect())
            }

            /// Reads one column, and returns false if there is none of that name.
            #[cfg(feature = "serde")]
            pub fn decode<L: Layout>(&mut self, name: &str, bytes: &[u8]) -> postcard::Result<bool> {
                match name {
                    "character" => self.character = L::rows(bytes)?,
                    "collider" => self.collider = Column::decode::<L>(bytes)?,
                    "emitted_by" => self.emitted_by = L::rows(bytes)?,
                    $($(#[$when])? stringify!($name) => self.$name = L::rows(bytes)?,)*
                    $(stringify!($marker) => self.$marker = L::rows::<()>(bytes)?.map(|()| Default::default()),)*
                    _ => return Ok(false),
                }
                Ok(true)
            }
        }
    };
}

columns! {
    markers {
        particle: Particle,
        rigid_body: RigidBody,
        drain: Drain,
        sensor: Sensor,
        pinned: Pinned,
        report_contacts: ReportContacts,
        touching: Touching,
        disabled: Disabled,
    }
    data {
        save_id: SaveId,
        bounds: Bounds,
        force: Force,
        emitter: Emitter,
        spring: Spring,
        membrane: Membrane,
        #[cfg(feature = "plugin")]
        jiggle: Jiggle,
        #[cfg(feature = "plugin")]
        reach: Reach,
        sway: Sway,
        sway_chain: SwayChain,
        angular_velocity: AngularVelocity,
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
        rolling_resistance: RollingResistance,
        layers: Layers,
        lifetime: Lifetime,
        collider_scale: ColliderScale,
        surface_velocity: SurfaceVelocity,
        center_of_mass: CenterOfMass,
        inertia: Inertia,
        angular_damping: AngularDamping,
        locked_axes: LockedAxes,
        body_forces: BodyForces,
        tension: Tension,
    }
}
