//! Lists what each body touches. A manifold is kept for as long as its two sides stay as they were to each other.

mod feature;
mod manifold;
mod patch;
mod pieces;
mod seams;

pub(crate) use feature::Piece;
pub(crate) use manifold::Manifold;
pub(crate) use patch::{Found, POINTS, Patch};
pub(crate) use pieces::{Name, Side};

use crate::clock::Clock;
use crate::colliders::{ColliderId, Colliders, Placed};
use crate::walls::Wall;
use arrayvec::ArrayVec;
use glam::{Mat3, Vec3};
use manifold::ContactPoint;
use seams::{ALIKE, Ground};

/// How far two sides may move over each other before their manifolds are found again, as a share of the body's
/// thickness. Lower costs more in a creeping stack; higher leaves stale corners.
const STALE: f32 = 0.005;

/// The same within a step, through which they were meant to last: as shares of their margin, and at most of the body's
/// extent.
const MIDWAY: [f32; 2] = [0.25, 0.05];

/// A manifold that can roll is found again after a turn of this many radians. Its points lag behind by as much, which
/// drives the rolling on as a slope of that angle would.
const ROLLED: f32 = 1e-4;

/// Edges that stand out of the ground by less than this share of a body's thickness are flush with it.
const FLUSH: f32 = 2e-3;

/// A body that goes this share of its thickness in the rest of the step is cast along its way.
const FAST: f32 = 0.5;

/// Patches whose gaps differ by more than this share of the thickness are not joined, since the corners of the further
/// one would crowd out those that touch first.
const TIER: f32 = 0.05;

/// The most manifolds with one other side. Only rough ground under a large body gives more.
const MOST_MANIFOLDS: usize = 16;

/// What a body touches or nearly does, of what is not a body, and of the bodies with higher ids.
#[derive(Clone, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Touches {
    /// Both in the order of their sides.
    pub links: Vec<Link>,
    pub manifolds: Vec<Manifold>,
}

/// A side that is near a body, as it was when their manifolds were found.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Link {
    pub side: Side,
    versions: [u32; 2],
    /// The body in the side's frame.
    place: (Vec3, Mat3),
    margin: f32,
    /// Whether the side is a body too.
    dynamic: bool,
}

/// What listing reads.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub colliders: &'a Colliders,
    pub walls: &'a [Wall],
    pub clock: Clock,
}

/// One thread's working memory.
#[derive(Default)]
pub(crate) struct Lister {
    new: Touches,
    stale: Vec<bool>,
    /// Each with its link, the body's part and the other piece.
    patches: Vec<(usize, usize, Name, Option<Patch>)>,
    names: Vec<Name>,
    grounds: Vec<Ground>,
    found: Found,
}

impl Lister {
    /// Brings what a body touches up to date.
    pub fn list(&mut self, scene: Scene, id: ColliderId, touches: &mut Touches) {
        let own = &scene.colliders[id];
        self.link(scene, id, own);
        let Self { new, stale, .. } = self;
        stale.clear();
        for link in &mut new.links {
            let old = touches.links.binary_search_by_key(&link.side, |old| old.side).map(|nth| touches.links[nth]);
            let rolls = || touches.manifolds.iter().any(|manifold| manifold.side == link.side && manifold.can_roll());
            let kept =
                old.ok().filter(|old| old.covers(link, own, scene.clock) && (old.turned(link) < ROLLED || !rolls()));
            stale.push(kept.is_none());
            *link = kept.unwrap_or(*link);
        }
        // Seams make the manifolds with all that is not a body depend on each other.
        let fixed = |links: &[Link]| links.iter().filter(|link| !link.dynamic).count();
        if fixed(&new.links) != fixed(&touches.links)
            || new.links.iter().zip(&*stale).any(|(link, &stale)| stale && !link.dynamic)
        {
            for (link, stale) in new.links.iter_mut().zip(stale).filter(|(link, _)| !link.dynamic) {
                (*link, *stale) = (scene.link(own, link.side), true);
            }
        }
        if self.stale.contains(&true) || self.new.links.len() != touches.links.len() {
            self.find_patches(scene, own);
            self.new.manifolds.clear();
            for nth in 0..self.new.links.len() {
                let old = touches.manifolds.iter().filter(|manifold| manifold.side == self.new.links[nth].side);
                if self.stale[nth] {
                    let old: ArrayVec<_, MOST_MANIFOLDS> = old.collect();
                    self.add_manifolds(scene, own, nth, &old);
                } else {
                    self.new.manifolds.extend(old.cloned());
                }
            }
            touches.links.clone_from(&self.new.links);
            touches.manifolds.clone_from(&self.new.manifolds);
        }
    }

    /// Fills `links` with the sides that the body can reach.
    fn link(&mut self, scene: Scene, id: ColliderId, own: &Placed) {
        let links = &mut self.new.links;
        links.clear();
        scene.colliders.find(
            |bounds| bounds.overlaps(own.bounds).into(),
            |other_id, other, _| {
                if other.blocks(id, own) && !own.finish.sensor && (other_id > id || !other.is_awake_body()) {
                    links.push(scene.link(own, Side::Collider(other_id)));
                }
            },
        );
        for wall in scene.walls.iter().filter(|wall| wall.filter.meets(own.finish.filter)) {
            let nearest = Vec3::select(wall.normal.cmpgt(Vec3::ZERO), own.bounds.min, own.bounds.max);
            links.extend(((nearest - wall.point).dot(wall.normal) < 0.0).then(|| scene.link(own, Side::Wall(wall.id))));
        }
        links.sort_unstable_by_key(|link| link.side);
    }

    /// Fills `patches` for the stale links.
    fn find_patches(&mut self, scene: Scene, own: &Placed) {
        let Self { new, stale, patches, names, grounds, found } = self;
        let thickness = own.geometry.thickness;
        patches.clear();
        for (nth, link) in new.links.iter().enumerate().filter(|&(nth, _)| stale[nth]) {
            let (frame, (travel, near)) = (scene.frame(link.side), scene.approach(own, link.side));
            for part in 0..own.geometry.convexes.len() {
                frame.names_near(own, part, (travel, near), names);
                patches.extend(names.iter().filter_map(|&name| {
                    let patch =
                        frame.with_pieces(own, part, name, |own, other| match travel.length() > FAST * thickness {
                            true => Patch::ahead(own, other, (travel, near), (link.margin, thickness), found),
                            false => Patch::between(own, other, (link.margin, thickness), found),
                        });
                    patch.is_some().then_some((nth, part, name, patch))
                }));
            }
        }

        for part in 0..own.geometry.convexes.len() {
            let is_fixed = |&(nth, of, ..): &(usize, usize, Name, Option<Patch>)| of == part && !new.links[nth].dynamic;
            grounds.clear();
            for ground in patches.iter().filter(|it| is_fixed(it)).filter_map(|(.., patch)| patch.as_ref()?.ground()) {
                let same = |other: &Ground| {
                    other.0.dot(ground.0) > 1.0 - 1e-6 && (other.1 - ground.1).abs() < FLUSH * thickness
                };
                grounds.extend((!grounds.iter().any(same)).then_some(ground));
            }
            for (nth, _, name, patch) in patches.iter_mut().filter(|it| is_fixed(it)) {
                let (link, whole) = (new.links[*nth], patch.take());
                *patch = scene.frame(link.side).with_pieces(own, part, *name, |own, other| {
                    whole?.smoothed(own, other, grounds, (link.margin, FLUSH * thickness))
                });
            }
        }
        patches.retain(|(.., patch)| patch.is_some());
        let gap = |patch: &Option<Patch>| patch.as_ref().map_or(0.0, Patch::gap);
        patches.sort_by(|a, b| a.0.cmp(&b.0).then(gap(&a.3).total_cmp(&gap(&b.3))));
    }

    /// Joins a link's patches that face the same way into manifolds, which take over the loads of the `old` ones.
    fn add_manifolds(&mut self, scene: Scene, own: &Placed, nth: usize, old: &[&Manifold]) {
        let (side, first) = (self.new.links[nth].side, self.new.manifolds.len());
        let frame = scene.frame(side);
        let range = self.patches.partition_point(|it| it.0 < nth)..self.patches.partition_point(|it| it.0 <= nth);
        let patches = &mut self.patches[range];
        let is_placed = own.changed || frame.placed.is_some_and(|other| other.changed);
        let slack = if is_placed { f32::MAX } else { old.iter().map(|old| old.slack).fold(0.0, f32::max) };
        for _ in 0..MOST_MANIFOLDS {
            let nearest = patches.iter().find_map(|(.., patch)| patch.as_ref());
            let Some((normal, gap)) = nearest.map(|patch| (patch.normal, patch.gap())) else { break };
            let is_alike =
                |patch: &Patch| patch.normal.dot(normal) > ALIKE && patch.gap() < gap + TIER * own.geometry.thickness;
            let points = patches
                .iter()
                .filter_map(|(.., patch)| patch.as_ref().filter(|it| is_alike(it)))
                .flat_map(|it| it.points.iter().copied());
            let joined = Patch::of(normal, points, f32::MAX, false);
            patches.iter_mut().for_each(|(.., patch)| _ = patch.take_if(|patch| is_alike(patch)));
            let point = |(point, gap): (Vec3, f32)| ContactPoint {
                own: own.pose.turn.transpose() * point,
                level: (frame.pose.arm(own.pivot()) + point).dot(normal) - gap,
                load: 0.0,
                usual_load: 0.0,
            };
            let points = joined.into_iter().flat_map(|patch| patch.points).map(point).collect();
            let normal = frame.pose.turn.transpose() * normal;
            self.new.manifolds.push(Manifold {
                side,
                normal,
                points,
                friction: Default::default(),
                usual_friction: Vec3::ZERO,
                crept: None,
                strikes: 0.0,
                slack,
                pushed: 0.0,
            });
        }

        for old in old {
            let likeness = |new: &&mut Manifold| {
                new.normal.dot(old.normal) - 0.01 * new.middle().distance(old.middle()) / own.geometry.extent
            };
            let heir = self.new.manifolds[first..].iter_mut().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let Some(heir) = heir.filter(|heir| heir.normal.dot(old.normal) > 0.9) else { continue };
            heir.friction = (heir.friction.0 + old.friction.0, heir.friction.1 + old.friction.1);
            (heir.usual_friction, heir.strikes) = (heir.usual_friction + old.usual_friction, old.strikes);
            heir.crept = old.crept;
            for point in &old.points {
                let distance = |new: &&mut ContactPoint| new.own.distance_squared(point.own);
                let nearest = heir.points.iter_mut().min_by(|a, b| distance(a).total_cmp(&distance(b)));
                if let Some(nearest) = nearest {
                    (nearest.load, nearest.usual_load) =
                        (nearest.load + point.load, nearest.usual_load + point.usual_load);
                }
            }
        }
    }
}

#[cfg(feature = "save")]
impl Touches {
    /// Whether loaded ones are in order. Their sides may have gone, as those of a sleeping body can.
    pub fn are_sound(&self) -> bool {
        use crate::damage::finite;
        let is_linked = |same: &[Manifold]| {
            same.len() <= MOST_MANIFOLDS && self.links.binary_search_by_key(&same[0].side, |link| link.side).is_ok()
        };
        self.links.is_sorted_by(|a, b| a.side < b.side)
            && self.links.iter().all(|link| finite!(link.place.0, link.place.1) && link.margin >= 0.0)
            && self.manifolds.is_sorted_by_key(|manifold| manifold.side)
            && self.manifolds.chunk_by(|a, b| a.side == b.side).all(is_linked)
            && self.manifolds.iter().all(Manifold::is_sound)
    }
}

impl Link {
    /// About how far the two have turned against each other, in radians.
    fn turned(&self, now: &Self) -> f32 {
        let turned = self.place.1 - now.place.1;
        turned.x_axis.abs().max(turned.y_axis.abs()).max(turned.z_axis.abs()).max_element()
    }

    /// Whether the manifolds that were found for this still serve for `now`.
    fn covers(&self, now: &Self, own: &Placed, clock: Clock) -> bool {
        let moved = self.place.0.distance(now.place.0) + self.turned(now) * own.geometry.extent;
        let is_midway = clock.remaining < clock.step.substeps;
        let midway = if is_midway { (MIDWAY[0] * self.margin).min(MIDWAY[1] * own.geometry.extent) } else { 0.0 };
        self.versions == now.versions
            && moved < midway.max(STALE * own.geometry.thickness)
            && now.margin < 1.2 * self.margin
    }
}

impl Scene<'_> {
    /// How far a body goes as a side sees it, and how near they can come besides, by turning and straying.
    fn approach(&self, own: &Placed, side: Side) -> (Vec3, f32) {
        let (mut velocity, mut near) = (own.velocity, own.leash() + own.sway(own.geometry.bulge, self.clock.span()));
        if let Some(other) = self.frame(side).placed {
            velocity -= other.velocity;
            // Of two that travel together, one can be stopped at any moment.
            let together = own.velocity.length().min(other.velocity.length()) * self.clock.h;
            near += together.min(own.geometry.thickness.min(other.geometry.thickness));
            near += other.leash()
                + other.sway(
                    other.geometry.bulge.min(other.arm(own.pivot()).length() + own.geometry.extent),
                    self.clock.span(),
                );
        }
        (velocity * self.clock.span(), near)
    }

    fn link(&self, own: &Placed, side: Side) -> Link {
        let (frame, (travel, near)) = (self.frame(side), self.approach(own, side));
        Link {
            side,
            versions: [own.version, frame.placed.map_or(self.colliders.walls_version, |other| other.version)],
            place: (frame.pose.local(own.pivot()), frame.pose.turn.transpose() * own.pose.turn),
            margin: travel.length() + near,
            dynamic: frame.placed.is_some_and(|other| other.body.is_some()),
        }
    }
}
