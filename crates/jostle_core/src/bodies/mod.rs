//! Rigid bodies: colliders that forces and contacts move, in the particles' own substeps.
//!
//! A body's velocities are rows of [`Motions`](crate::colliders::Motions). Particles meet it through their sites, as
//! they do any collider, and what they do to it is summed through proxies. Its other contacts are manifolds, which
//! are listed once a step, and again if a body strays from its course.

mod batches;
mod body;
mod contacts;
mod coupling;
mod islands;
mod kernel;
mod motion;
mod pace;
mod report;
mod roster;
mod sensing;

pub(crate) use body::Body;
pub use body::{Dynamics, Wrench};
pub(crate) use contacts::Manifold;

use crate::Workers;
use crate::buffer::Scratch;
use crate::clock::Clock;
use crate::colliders::Colliders;
use crate::field::Field;
use crate::report::Log;
use crate::simd::kernel;
use crate::walls::Wall;
pub(crate) use sensing::sense;

use batches::Batches;
use contacts::{Lister, Scene, Touches};
use glam::Vec3;
use pace::{Pace, Straying};

/// Bodies whose contacts one thread lists at a time.
const BODIES_IN_A_JOB: usize = 32;

/// What is known about the bodies together. Each one's own state is with its collider.
#[derive(Clone, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Bodies {
    /// Seconds since they last had a chance to fall asleep.
    since_review: f32,
    /// Whether one has woken, fallen asleep or strayed, so that particles must look for them again.
    pub outdates_particles: bool,
    #[cfg_attr(feature = "save", serde(skip))]
    scratch: Scratch<Working>,
}

/// What lasts for at most a step.
#[derive(Default)]
struct Working {
    batches: Batches,
    /// One for each awake body.
    paces: Vec<Pace>,
    listers: Vec<Lister>,
    touches: Vec<Touches>,
    /// The substeps that remained when contacts were listed.
    listed_at: u32,
    strayed: bool,
}

/// What the bodies' stages need besides the colliders.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub workers: Workers<'a>,
    pub walls: &'a [Wall],
    pub fields: &'a [Field],
    pub log: &'a Log,
    pub clock: Clock,
}

impl Bodies {
    /// Starts a step.
    pub fn begin_step(&mut self, colliders: &mut Colliders, stage: Stage) {
        colliders.woken.clone_from(&colliders.awake);
        self.list(colliders, stage);
    }

    /// Starts the bodies that have woken, and lists all contacts for the rest of the step if there are any such, or if
    /// a body has strayed.
    pub fn list(&mut self, colliders: &mut Colliders, stage: Stage) {
        let Stage { workers, walls, fields, clock, .. } = stage;
        if colliders.woken.is_empty() && !std::mem::take(&mut self.scratch.strayed) {
            return;
        }
        self.unpack(colliders, stage, false);
        let (span, Working { batches, paces, listers, touches, listed_at, .. }) = (clock.span(), &mut *self.scratch);
        loop {
            self.outdates_particles |= !colliders.woken.is_empty();
            colliders.each_woken(|id, placed, motions| {
                placed.start_moving(id, motions, fields, clock);
                if clock.integrated {
                    placed.pace(id).integrate(motions);
                }
            });
            paces.clear();
            touches.clear();
            colliders.each_awake(|id, placed, motions| {
                placed.set_course(id, motions, span);
                paces.push(placed.pace(id));
                touches.extend(placed.body.as_mut().map(|body| std::mem::take(&mut body.touches)));
            });
            colliders.refit(span);

            let (scene, jobs) = (Scene { colliders, walls, clock }, touches.len().div_ceil(BODIES_IN_A_JOB).min(64));
            listers.resize_with(listers.len().max(jobs), Lister::default);
            let (count, data) = (touches.len(), (&mut touches[..], &colliders.awake[..]));
            workers.each(
                &mut listers[..jobs],
                |job| job * count / jobs,
                data,
                |_, lister, (touches, ids)| {
                    touches.iter_mut().zip(ids).for_each(|(touches, &id)| lister.list(scene, id, touches));
                },
            );

            let asleep = |id: &_| colliders[*id].is_sleeping_body();
            let sides = touches.iter().filter(|_| colliders.any_asleep()).flat_map(|touches| &touches.manifolds);
            let touched: Vec<_> = sides.filter_map(|manifold| manifold.side.collider()).filter(asleep).collect();
            let mut touches = touches.drain(..);
            colliders.each_awake(|_, placed, _| {
                placed.body.iter_mut().zip(touches.by_ref()).for_each(|(body, it)| body.touches = it)
            });
            touched.into_iter().for_each(|id| colliders.wake(id));
            if colliders.woken.is_empty() {
                break;
            }
        }

        let scene = Scene { colliders, walls, clock };
        batches.pack(scene);
        batches.fill(workers, scene);
        paces.iter().for_each(|pace| colliders.motions.forget_warm_start(pace.id, clock.integrated));
        kernel!(workers.simd, simd => for batch in batches.in_use() {
            batch.warm(simd, &mut colliders.motions, clock.integrated);
        });
        *listed_at = clock.remaining;
    }

    /// Has all contacts listed again before they are next solved, because some other collider has strayed.
    pub fn outdate_contacts(&mut self) {
        self.scratch.strayed = true;
    }

    /// Brings the poses up to date, and hands the impulses back to the manifolds.
    fn unpack(&mut self, colliders: &mut Colliders, Stage { walls, log, clock, .. }: Stage, end: bool) {
        if std::mem::take(&mut self.scratch.listed_at) > 0 {
            colliders.each_awake(|id, placed, motions| {
                if placed.body.as_ref().is_some_and(|body| body.absorbed != motions.travel_of(id)) {
                    placed.catch_up(id, motions, clock.h);
                    placed.pose = placed.next;
                }
            });
            self.scratch.batches.unpack(colliders, clock.rate);
            if log.is_open() {
                report::report(Scene { colliders, walls, clock }, end, log);
            }
        }
    }

    /// The `Integrate` stage. If the bodies must be `foreseen`, their next poses are those that this leads to.
    pub fn integrate(&mut self, colliders: &mut Colliders, h: f32, foreseen: bool) {
        self.scratch.paces.iter().for_each(|pace| pace.integrate(&mut colliders.motions));
        if foreseen {
            colliders.each_awake(|id, placed, motions| {
                [placed.velocity, placed.angular_velocity] = motions.velocities_of(id);
                placed.next = placed.pose_after([placed.velocity * h, placed.angular_velocity * h]);
            });
        }
    }

    /// Solves the manifolds.
    pub fn solve(&mut self, colliders: &mut Colliders, Stage { workers, clock, .. }: Stage) {
        kernel!(workers.simd, simd => for batch in self.scratch.batches.in_use() {
            batch.solve(simd, &mut colliders.motions, clock);
        });
    }

    /// The `Advance` stage. Poses follow in each substep only if something is `watching` them, or they tumble.
    /// Returns whether any has.
    pub fn advance(&mut self, workers: Workers, colliders: &mut Colliders, clock: Clock, watching: bool) -> bool {
        self.scratch.paces.iter().for_each(|pace| pace.travel(&mut colliders.motions, clock.h));
        let batches = self.scratch.batches.in_use().iter_mut().rev();
        kernel!(workers.simd, simd => for batch in batches.skip_while(|batch| batch.calm && clock.remaining > 1) {
            batch.correct(simd, &mut colliders.motions, clock);
        });
        let (listed_at, mut worst) = (self.scratch.listed_at, Straying::None);
        let times =
            [(listed_at + 1).saturating_sub(clock.remaining), listed_at].map(|substeps| substeps as f32 * clock.h);
        let mut posed = false;
        for pace in &self.scratch.paces {
            worst = worst.max(pace.keep_course(&mut colliders.motions, times));
            if watching || pace.tumbles {
                let (placed, motions) = colliders.with_motions(pace.id);
                placed.catch_up(pace.id, motions, clock.h);
                posed = true;
            }
        }
        self.scratch.strayed = worst > Straying::None && clock.remaining > 1;
        self.outdates_particles |= worst == Straying::Away;
        posed
    }

    /// Ends a step.
    pub fn end_step(&mut self, colliders: &mut Colliders, stage: Stage) {
        self.unpack(colliders, stage, true);
        self.scratch.paces.clear();
        colliders.each_awake(|id, placed, motions| {
            placed.own = motions.velocities_of(id);
            [placed.velocity, placed.angular_velocity] = placed.own;
            placed.shown = (placed.pose.position.as_vec3(), placed.pose.rotation.as_quat());
            placed.body.iter_mut().for_each(|body| body.force = [Vec3::ZERO; 2]);
        });
        if stage.clock.step.sleep {
            self.review(colliders, stage.clock.step.dt);
        }
    }
}
