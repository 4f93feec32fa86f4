//! A character's capsule moves and slides through the colliders, at the start of a step.

use super::{ColliderId, Colliders, Placed};
use crate::clock::Clock;
use crate::report::Party;
use crate::shape::Aabb;
use crate::walls::Wall;
use glam::{DVec3, Vec3};

/// The gap that it keeps to the ground, in radii. It keeps half of that to all else.
const SKIN: f32 = 0.02;

/// The most surfaces that one move slides along.
const MOST_SLIDES: usize = 5;

/// The most steps towards the first thing in its way. Each seam that it passes takes a few.
const MOST_STEPS: usize = 64;

/// What a character is and wants, in metres and seconds. Up is its capsule's axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Gait {
    /// Its velocity over the ground.
    pub walk: Vec3,
    /// The speed at which it leaves the ground in this step, if above zero.
    pub jump: f32,
    /// The cosine of the steepest slope that it stands on.
    pub steepest: f32,
    /// The highest step that it climbs.
    pub step_height: f32,
    /// The furthest drop that it follows without leaving the ground.
    pub snap: f32,
    /// The mass of the heaviest body that it pushes.
    pub strength: f32,
    /// With which it weighs on a body.
    pub mass: f32,
    /// Its gravity.
    pub acceleration: Vec3,
}

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Ground {
    /// The collider or the enclosure.
    pub party: Party,
    /// Of its surface.
    pub normal: Vec3,
    /// From the capsule's centre to where they touch.
    pub(crate) arm: Vec3,
}

/// A character's state.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Walker {
    pub gait: Gait,
    pub ground: Option<Ground>,
    /// Its velocity besides walking: that of the ground, which it keeps in the air, and of its fall.
    pub drift: Vec3,
}

/// How a piece lies from the capsule.
#[derive(Clone, Copy)]
struct Near {
    party: Party,
    normal: Vec3,
    gap: f32,
    point: DVec3,
    /// Whether it is a body that gives way.
    light: bool,
}

/// One character's step.
struct Walk<'a> {
    colliders: &'a Colliders,
    walls: Vec<&'a Wall>,
    /// The leaves within reach.
    leaves: Vec<(ColliderId, u32)>,
    gait: Gait,
    up: Vec3,
    /// Half the length of the capsule's axis, and its radius.
    half: f32,
    radius: f32,
    skin: f32,
}

impl Colliders {
    /// Gives each character the velocity that takes it where it gets to in this step. Returns whether there are any.
    pub fn walk(&mut self, walls: &[Wall], clock: Clock) -> bool {
        for nth in 0..self.walkers.len() {
            let (id, dt) = (self.walkers[nth], clock.step.dt);
            let (mut walker, start) = (self[id].walker.expect("it is a character"), self[id].pose.position);
            let end = Walk::new(self, walls, id, &walker, dt).step(start, &mut walker, dt);
            if let Some(Ground { party: Party::Collider(ground), arm, .. }) = walker.ground
                && self[ground].body.is_some()
            {
                let mut weight = crate::Wrench::default();
                weight.add_at(walker.gait.acceleration * walker.gait.mass, end + arm.as_dvec3());
                self.push_body(ground, weight, crate::Wrench::default());
            }
            let placed = &mut self[id];
            let was_moving = placed.moves();
            placed.walker = Some(Walker { gait: Gait { jump: 0.0, ..walker.gait }, ..walker });
            placed.velocity = (end - start).as_vec3() / dt;
            placed.own[0] = placed.velocity;
            if placed.moves() || was_moving {
                self.enliven(id);
            }
        }
        !self.walkers.is_empty()
    }
}

impl<'a> Walk<'a> {
    fn new(colliders: &'a Colliders, walls: &'a [Wall], id: ColliderId, walker: &Walker, dt: f32) -> Self {
        let (own, gait, mut leaves) = (&colliders[id], walker.gait, Vec::new());
        let (half, radius) = own.geometry.as_capsule().expect("a character is a capsule");
        let speed = gait.walk.length() + gait.jump + 2.0 * walker.drift.length() + gait.acceleration.length() * dt;
        let reach = half + 2.0 * radius + gait.step_height.max(gait.snap) + 2.0 * speed * dt;
        let within = |centre: Vec3| move |bounds: &Aabb| u64::from(bounds.distance_squared(centre) <= reach * reach);
        colliders.find(within(own.pose.position.as_vec3()), |other, placed, _| {
            if other != id && placed.blocks(id, own) {
                leaves.extend(
                    placed
                        .geometry
                        .tree
                        .find(within(placed.pose.local(own.pose.position)))
                        .map(|(leaf, _)| (other, leaf)),
                );
            }
        });
        let walls = walls.iter().filter(|wall| wall.filter.meets(own.finish.filter)).collect();
        Self { colliders, walls, leaves, gait, up: own.pose.turn.y_axis, half, radius, skin: SKIN * radius }
    }

    /// Where the step takes a capsule.
    fn step(&self, start: DVec3, walker: &mut Walker, dt: f32) -> DVec3 {
        let (up, mut at) = (self.up, self.free(start, walker.ground.is_some()));
        let stood = walker
            .ground
            .and_then(|ground| self.land(at, self.gait.snap, ground.arm.dot(up) + self.skin))
            .map(|(_, ground)| ground);
        walker.drift = stood.map_or(walker.drift, |ground| self.velocity_of(ground, at, dt));
        let floor = stood.map(|ground| (at - start).as_vec3().dot(up) + ground.arm.dot(up));
        let walk = self.gait.walk.reject_from_normalized(up) * dt;
        walker.ground = None;

        if let Some((ground, floor)) = stood.zip(floor).filter(|_| self.gait.jump <= 0.0) {
            let highest = |at: DVec3| floor + self.gait.step_height + 0.01 * self.skin - (at - start).as_vec3().dot(up);
            let (slid, blocked) = self.slide(at, walk, true, None);
            let mut landed = self.land(slid, self.gait.snap, highest(slid));
            if blocked {
                let raised = self
                    .slide(self.slide(at, up * (self.gait.step_height + self.skin), false, None).0, walk, true, None)
                    .0;
                let gains = (raised - slid).as_vec3().dot(walk) > 1e-3 * walk.length_squared();
                let drop = (raised - at).as_vec3().dot(up) + self.skin;
                landed = self
                    .land(raised, drop, highest(raised))
                    .filter(|(at, ground)| gains && ground.arm.dot(up) <= highest(*at))
                    .or(landed);
            }
            (at, walker.ground) = (landed.map_or(slid, |(at, _)| at), landed.map(|(_, ground)| ground));
            // The ground moves with it, so that cannot be in the way.
            return self.slide(at, walker.drift * dt, false, Some(ground.party)).0;
        }

        let pull = up * self.gait.acceleration.dot(up);
        if self.gait.jump > 0.0 {
            walker.drift += up * (self.gait.jump - if stood.is_some() { 0.0 } else { walker.drift.dot(up) });
        }
        let (fall, level) =
            (walker.drift.dot(up) * dt + 0.5 * pull.dot(up) * dt * dt, walker.drift.reject_from_normalized(up) * dt);
        walker.drift += pull * dt;
        at = self.slide(at, walk + level, true, None).0;
        if let Some((at, ground)) =
            self.land(at, -fall, self.gait.step_height - self.half - self.radius).filter(|_| fall <= 0.0)
        {
            (walker.ground, walker.drift) = (Some(ground), Vec3::ZERO);
            return at;
        }
        let (end, blocked) = self.slide(at, up * fall, false, None);
        if blocked && (end - at).as_vec3().dot(up) / fall < 0.1 {
            // Under a ceiling it stops rising. Wedged between two steep faces, it stands.
            walker.drift -= up * walker.drift.dot(up);
            walker.ground = self
                .first(end, up * -(2.0 * self.skin), |_| Some(self.skin))
                .filter(|_| fall < 0.0)
                .map(|(_, near)| self.ground(end, near, up));
        }
        end
    }

    /// The mean velocity through this step of the ground under a capsule.
    fn velocity_of(&self, ground: Ground, at: DVec3, dt: f32) -> Vec3 {
        let Party::Collider(id) = ground.party else { return Vec3::ZERO };
        let (placed, point) = (&self.colliders[id], at + ground.arm.as_dvec3());
        let later = placed.pose.after(placed.centre, dt, placed.velocity, placed.angular_velocity);
        placed.belt(ground.normal)
            + if placed.moves() { (later.turn * placed.pose.local(point) - later.arm(point)) / dt } else { Vec3::ZERO }
    }

    fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.gait.steepest - 1e-5
    }

    /// A steep face that looks up, made upright so that nothing climbs it.
    fn as_wall(&self, normal: Vec3) -> Vec3 {
        if self.is_walkable(normal) || normal.dot(self.up) < -0.7 {
            normal
        } else {
            normal.reject_from_normalized(self.up).normalize_or(normal)
        }
    }

    fn ground(&self, at: DVec3, near: Near, normal: Vec3) -> Ground {
        Ground { party: near.party, normal, arm: (near.point - at).as_vec3() }
    }

    /// Moves a capsule out of what it is in, straight up from the ground and level from walls if it is `standing`.
    fn free(&self, mut at: DVec3, standing: bool) -> DVec3 {
        for _ in 0..MOST_SLIDES {
            let mut deepest: Option<Near> = None;
            self.look(at, |near| {
                if near.gap < deepest.map_or(0.4 * self.skin, |it| it.gap)
                    && (!near.light || self.is_walkable(near.normal))
                {
                    deepest = Some(near);
                }
            });
            let Some(Near { normal, gap, .. }) = deepest else { break };
            let way = if self.is_walkable(normal) {
                self.up
            } else if standing {
                self.as_wall(normal)
            } else {
                normal
            };
            at += (way * ((0.5 * self.skin - gap) / way.dot(normal).max(0.3))).as_dvec3();
        }
        at
    }

    /// Where a capsule comes to stand within a `drop`, if that is on ground no `higher` than this over its centre.
    fn land(&self, at: DVec3, drop: f32, higher: f32) -> Option<(DVec3, Ground)> {
        let (lift, reach) = (self.up * self.skin, drop + 2.0 * self.skin);
        let from = at + lift.as_dvec3();
        // It may come nearer to a steep face than walking does, so that one beside it is not taken for the ground.
        let footing = |near: &Near| match self.is_walkable(near.normal) {
            true => Some(near.normal),
            false => Some(near)
                .filter(|_| (near.point - at).as_vec3().dot(self.up) <= higher)
                .and_then(|near| self.top(near)),
        };
        let gap = |near: &Near| Some(if footing(near).is_some() { self.skin } else { 0.2 * self.skin });
        let (share, near) = self.first(from, self.up * -reach, gap)?;
        let normal = footing(&near)?;
        let rise = self.skin - share * reach;
        let end = if rise.abs() < 0.01 * self.skin { at } else { at + (self.up * rise).as_dvec3() };
        Some((end, self.ground(end, near, normal)))
    }

    /// The normal of the walkable face just beyond an edge that the capsule's round end rests on, if there is one.
    fn top(&self, near: &Near) -> Option<Vec3> {
        let Party::Collider(id) = near.party else { return None };
        let (placed, inward) = (&self.colliders[id], -near.normal.reject_from_normalized(self.up).normalize_or_zero());
        let (above, down) =
            (near.point + ((0.25 * inward + self.up) * self.skin).as_dvec3(), self.up * (-2.0 * self.skin));
        let (share, normal) =
            placed.geometry.cast(placed.pose.local(above), placed.pose.turn.transpose() * down, 0.0)?;
        Some(placed.pose.turn * normal).filter(|&normal| share > 0.0 && self.is_walkable(normal))
    }

    /// Moves a capsule by `travel`, along whatever is in its way but for one party. If it is `walking`, it keeps its
    /// level pace on slopes and climbs no wall. Returns where it ends, and whether anything but a slope was in its way.
    fn slide(&self, mut at: DVec3, mut travel: Vec3, walking: bool, but: Option<Party>) -> (DVec3, bool) {
        let (wanted, mut last) = (travel, None::<Vec3>);
        // A light body is in the way only from below, or once it has been pushed and has not gone.
        let counts = |near: &Near| {
            Some(near.party) != but && (!near.light || self.is_walkable(near.normal) || near.gap < -2.0 * self.skin)
        };
        for _ in 0..MOST_SLIDES {
            let Some((share, near)) = self.first(at, travel, |near| counts(near).then_some(0.5 * self.skin)) else {
                return (at + travel.as_dvec3(), last.is_some());
            };
            at += (travel * share).as_dvec3();
            travel *= 1.0 - share;
            if walking && self.is_walkable(near.normal) {
                travel -= self.up * (travel.dot(near.normal) / self.up.dot(near.normal));
                continue;
            }
            let normal = if walking { self.as_wall(near.normal) } else { near.normal };
            travel = if walking { travel.reject_from_normalized(self.up) } else { travel };
            travel -= normal * travel.dot(normal).min(0.0);
            if let Some(before) =
                last.replace(normal).filter(|before| travel.dot(*before) < 0.0 && before.dot(normal) < 0.999)
            {
                let crease = before.cross(normal).normalize_or_zero();
                travel = crease * travel.dot(crease);
            }
            if travel.dot(wanted) <= 0.0 {
                break;
            }
        }
        (at, true)
    }

    /// The share of `travel` after which a capsule first comes to a piece, and keeps the `gap` that is given for that.
    fn first(&self, at: DVec3, travel: Vec3, gap: impl Fn(&Near) -> Option<f32>) -> Option<(f32, Near)> {
        let (mut share, least, mut all) = (0.0, 1e-3 * travel.length(), Vec::new());
        for steps in 0.. {
            all.clear();
            self.look(at + (travel * share).as_dvec3(), |near| all.push(near));
            let mut soonest = None::<(f32, Near, bool)>;
            for near in &all {
                let (approach, limit) = (-near.normal.dot(travel), soonest.map_or(1.0 - share, |(until, ..)| until));
                if approach > least
                    && near.gap - self.skin < approach * limit
                    && let Some(gap) = gap(near)
                {
                    let (until, arrived) = ((near.gap - gap).max(0.0) / approach, near.gap - gap < 0.005 * self.skin);
                    // An edge that lies in a nearer piece's plane is only a seam.
                    let hides = |other: &Near| {
                        other.gap < near.gap
                            && other.normal.dot(near.normal) < 1.0 - 1e-6
                            && (near.point - other.point).as_vec3().dot(other.normal) < 0.01 * self.skin
                    };
                    if until < limit && !(arrived && all.iter().any(hides)) {
                        soonest = Some((until, *near, arrived));
                    }
                }
            }
            let (until, near, arrived) = soonest?;
            share += until;
            if arrived || steps == MOST_STEPS {
                return Some((share, near));
            }
        }
        None
    }

    /// Calls `visit` with each piece within reach, as it lies from a capsule.
    fn look(&self, at: DVec3, mut visit: impl FnMut(Near)) {
        let point = |along: f32, normal: Vec3, distance: f32| at + (self.up * along - normal * distance).as_dvec3();
        for wall in &self.walls {
            let (normal, along) = (wall.normal, -self.half * wall.normal.dot(self.up).signum());
            let distance = (at - wall.point.as_dvec3()).as_vec3().dot(normal) + along * normal.dot(self.up);
            visit(Near {
                party: wall.barrier().party,
                normal,
                gap: distance - self.radius,
                point: point(along, normal, distance),
                light: false,
            });
        }
        for &(id, leaf) in &self.leaves {
            let Placed { geometry, pose, body, .. } = &self.colliders[id];
            let light = body.as_ref().is_some_and(|body| body.dynamics.mass <= self.gait.strength);
            for (share, normal, distance) in
                geometry.nearest_to_line(leaf, pose.local(at), pose.turn.transpose() * self.up * self.half)
            {
                let normal = pose.turn * normal;
                visit(Near {
                    party: Party::Collider(id),
                    normal,
                    gap: distance - self.radius,
                    point: point(share * self.half, normal, distance),
                    light,
                });
            }
        }
    }
}
