//! Moves the chains, in each frame or in each step.

use super::{Mounts, mount};
use crate::prelude::*;
use crate::schedule;
use crate::threads::Crew;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use jostle_core::{Rest, Swing};

/// The fewest chains for which threads pay.
const PARALLEL_FROM: usize = 2000;

/// Chains that one thread advances at a time.
const CHAINS_IN_A_JOB: usize = 64;

/// Holds the systems that move [`Sway`] chains and bones, for ordering a game's systems after them.
///
/// In an app it is in `PostUpdate`, after Bevy's animation and before transforms are propagated. In a bare world it
/// is in [`StepSystems::Report`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SwaySystems;

/// Marks a world in which sway follows the frames, where it can.
#[derive(Resource)]
pub(crate) struct Framed;

/// When sway is moved, and by how many seconds.
#[derive(Clone, Copy)]
pub(crate) struct Beat {
    pub dt: f32,
    pub is_frame: bool,
}

pub(crate) fn register(world: &mut World) {
    let in_step = |world: &mut World, chains: &mut Chains| {
        let beat = Beat { dt: world.resource::<StepTime>().dt(), is_frame: false };
        advance(world, chains, beat);
    };
    schedule::add_to_step(world, in_step.in_set(StepSystems::Report).in_set(SwaySystems).before(crate::stats::count));
}

/// Every chain and every limb.
pub(crate) type Chains = QueryState<(), Or<(With<Sway>, Reaching)>>;

#[cfg(feature = "plugin")]
type Reaching = With<Reach>;
#[cfg(not(feature = "plugin"))]
type Reaching = With<Sway>;

/// Moves the bones and the chains that belong to a beat.
pub(crate) fn advance(world: &mut World, chains: &mut Chains, beat: Beat) {
    let count = chains.query(world).count();
    let is_idle = count == 0 && world.resource::<SimulationState>().faults.is_empty();
    #[cfg(feature = "plugin")]
    let is_idle = is_idle && world.resource::<crate::bones::Overlay>().is_empty();
    if is_idle {
        return;
    }
    world.init_resource::<Gravity>();
    #[cfg(feature = "plugin")]
    if beat.is_frame == world.contains_resource::<Framed>() {
        world.run_system_cached_with(crate::bones::pose, beat).expect("the world has been set up");
    }
    let crew = Crew::of(world, count >= PARALLEL_FROM);
    world.run_system_cached_with(swing, (beat, crew)).expect("the world has been set up");
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Parts {
    entity: Entity,
    sway: &'static Sway,
    chain: &'static mut SwayChain,
    layers: Option<&'static Layers>,
    mount: mount::Parts,
}

#[cfg(feature = "plugin")]
type Straight = Without<Jiggle>;
#[cfg(not(feature = "plugin"))]
type Straight = ();

fn swing(
    In((beat, crew)): In<(Beat, Crew)>,
    (mut all, mounts): (Query<Parts, Straight>, Mounts),
    (gravity, framed): (Res<Gravity>, Option<Res<Framed>>),
    mut state: ResMut<SimulationState>,
) {
    let SimulationState { solver, faults, .. } = &mut *state;
    faults.retain("sway", |entity| all.contains(entity));
    let is_due = |parts: &PartsItem| beat.is_frame == (framed.is_some() && !parts.mount.follows_steps());
    let mut due = Vec::with_capacity(all.count());
    all.iter_mut().filter(is_due).for_each(|parts| due.push((parts, Ok(()))));
    let workers = crew.workers();
    workers.parts(due.len(), CHAINS_IN_A_JOB, &mut due[..], |_, due| {
        let mut swings = Vec::with_capacity(due.len());
        for (PartsItem { sway, chain, layers, mount, .. }, verdict) in due {
            match (sway.temper(gravity.0, *layers), mount.resolve(&mounts, beat.is_frame).check()) {
                (Ok(temper), Ok(mount)) => {
                    let chain = chain.ready(sway, sway.points as usize, mount);
                    swings.push(Swing {
                        chain,
                        temper,
                        root: mount.origin,
                        rest: Rest::Straight(mount.axes * sway.tip),
                    });
                }
                (Err(fault), _) | (_, Err(fault)) => *verdict = Err(fault),
            }
        }
        solver.sway(workers, &mut swings, beat.dt);
    });
    due.into_iter().for_each(|(parts, verdict)| _ = faults.screen(parts.entity, "sway", verdict));
}
