//! Turns chains of `Transform` entities after the game's animation: to reach for a target, and to jiggle.

mod limb;
mod reach;

pub use reach::{JointLimit, Reach};

use crate::fault::Fault;
use crate::prelude::*;
use crate::sway::{Beat, Mount, Mounts};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use bevy_transform::components::Transform;
use jostle_core::{Rest, Swing, Workers};
use limb::Limb;

/// On the last joint of a chain of `Transform` entities: the bones above it swing behind their animation.
///
/// It only turns joints, after the game's animation and any [`Reach`], so it works on a skinned mesh as that is. The
/// entity's [`Sway`] says how it swings; its `tip`, `points` and `keeps_length` are ignored.
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// # let mut world = World::new();
/// # let tip_of_tail = world.spawn_empty().id();
/// world.entity_mut(tip_of_tail).insert((Jiggle { bones: 5 }, Sway::default().with_spring(2.0, 0.25)));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Default, Clone))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Sway, Transform)]
pub struct Jiggle {
    /// How many of the entity's ancestors are turned. Default 1.
    pub bones: u32,
}

impl Default for Jiggle {
    fn default() -> Self {
        Self { bones: 1 }
    }
}

pub(crate) fn register(world: &mut World) {
    world.init_resource::<Overlay>();
}

/// For each joint that has been turned: the rotation that the game gave it, and the one that it has now.
#[derive(Resource, Default)]
pub(crate) struct Overlay(EntityHashMap<[Quat; 2]>);

impl Overlay {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn lift(&mut self, transforms: &mut Query<&mut Transform>) {
        for (joint, [animated, turned]) in self.0.drain() {
            if let Some(mut transform) = transforms.get_mut(joint).ok().filter(|it| it.rotation == turned) {
                transform.rotation = animated;
            }
        }
    }

    fn lay(&mut self, limb: &Limb, transforms: &mut Query<&mut Transform>) {
        for (joint, rotation) in limb.rotations().filter(|(_, rotation)| rotation.is_finite()) {
            let mut transform = transforms.get_mut(joint).expect("a limb is made of transforms");
            self.0.entry(joint).or_insert([transform.rotation; 2])[1] = rotation;
            transform.rotation = rotation;
        }
    }
}

/// Gives the joints back the rotations that the game gave them, unless it has since written others.
pub(crate) fn lift(mut overlay: ResMut<Overlay>, mut transforms: Query<&mut Transform>) {
    overlay.lift(&mut transforms);
}

type Joints<'w, 's> = Query<'w, 's, (&'static Transform, Option<&'static ChildOf>, Option<&'static JointLimit>)>;
type Skeletons<'w, 's> = ParamSet<
    'w,
    's,
    ((Joints<'static, 'static>, Mounts<'static, 'static>), Query<'static, 'static, &'static mut Transform>),
>;
type Jiggling =
    (Entity, &'static Serial, &'static Jiggle, &'static Sway, &'static mut SwayChain, Option<&'static Layers>);

/// Limbs that share joints are turned in the order of their serials, each from where the last has left them.
pub(crate) fn pose(
    In(beat): In<Beat>,
    (reaching, mut jiggling): (Query<(Entity, &Serial, &Reach)>, Query<Jiggling>),
    mut skeletons: Skeletons,
    (gravity, mut overlay): (Res<Gravity>, ResMut<Overlay>),
    mut state: ResMut<SimulationState>,
) {
    let SimulationState { solver, faults, .. } = &mut *state;
    overlay.lift(&mut skeletons.p1());
    faults.retain("reach", |entity| reaching.contains(entity));
    faults.retain("jiggle", |entity| jiggling.contains(entity));
    let find = |skeletons: &mut Skeletons, end: Entity, bones: u32| -> Result<Limb, Fault> {
        let (joints, mounts) = skeletons.p0();
        let mount = |entity| mounts.get(entity).map_or(Mount::default(), |it| it.resolve(&mounts, beat.is_frame));
        Limb::find(end, bones, &joints, mount)
    };

    let mut ordered: Vec<_> = reaching.iter().collect();
    ordered.sort_unstable_by_key(|it| it.1);
    for (entity, _, reach) in ordered {
        let limb = reach.check().and_then(|()| find(&mut skeletons, entity, reach.bones));
        if let Some(mut limb) = faults.screen(entity, "reach", limb) {
            reach.solve(&mut limb);
            overlay.lay(&limb, &mut skeletons.p1());
        }
    }

    let mut ordered: Vec<_> = jiggling.iter_mut().collect();
    ordered.sort_unstable_by_key(|it| it.1);
    for (entity, _, jiggle, sway, mut chain, layers) in ordered {
        let temper = Sway { keeps_length: true, tip: Vec3::Y, points: 1, ..*sway }.temper(gravity.0, layers);
        let checked = temper.and_then(|temper| Ok((temper, find(&mut skeletons, entity, jiggle.bones)?)));
        let Some((temper, mut limb)) = faults.screen(entity, "jiggle", checked) else { continue };
        let arms: Vec<Vec3> = limb.points()[1..].iter().map(|point| point.as_vec3()).collect();
        let state = chain.ready(sway, arms.len(), limb.base);
        solver.sway(
            Workers::default(),
            &mut [Swing { chain: state, temper, root: limb.base.origin, rest: Rest::Bent(&arms) }],
            beat.dt,
        );
        if chain.offsets().any(|offset| offset != Vec3::ZERO) {
            limb.aim(chain.offsets().zip(&arms).map(|(offset, arm)| (arm + offset).as_dvec3()));
            overlay.lay(&limb, &mut skeletons.p1());
        }
    }
}
