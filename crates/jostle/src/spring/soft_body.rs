//! Builds ropes, cloths and jellies from particles and springs.

use crate::emitter::Extras;
use crate::limits::MAX_SOFT_PARTICLES;
use crate::prelude::*;
use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::prelude::*;
use glam::{IVec3, UVec3};
use std::f32::consts::{PI, TAU};

/// Plans a rope, a cloth or a jelly, and spawns it as ordinary [`Particle`]s, [`Spring`]s and a [`Membrane`].
///
/// Stiffness is given as the frequency at which one particle would swing on one spring, so it does not depend on the
/// mass. Infinity makes rods, and zero leaves the springs out.
///
/// | | Stretch | Shear | Bend | Damping ratio |
/// |---|---|---|---|---|
/// | Rope | Rods | | None | 0.3 |
/// | Cloth | Rods | 12 Hz | 12 Hz | 0.3 |
/// | Jelly | 12 Hz | 12 Hz | None | 0.1 |
///
/// ```
/// # use jostle::{bevy_ecs::prelude::*, prelude::*};
/// fn hoist_flag(mut commands: Commands) -> Result {
///     let flag = SoftBody::cloth(Vec3::Y * 4.0, [Vec3::X * 1.5, Vec3::Y], [30, 20]);
///     flag.with_mass(0.3).pinned_where(|at| at.x == 0.0).spawn(&mut commands)?;
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct SoftBody {
    /// The particles along each axis, and where each is: X counts fastest.
    counts: UVec3,
    points: Result<Vec<Vec3>, SoftBodyError>,
    pinned: Vec<bool>,
    is_jelly: bool,
    /// Of stretch, shear and bend.
    frequencies: [f32; 3],
    damping: f32,
    radius: Option<f32>,
    mass: Option<f32>,
    strength: f32,
    drag: f32,
    extras: Extras,
}

/// The entities of a [`SoftBody`]. Despawning its particles takes the others with them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SoftParts {
    /// From a rope's start to its end. For the others, row by row along the first side.
    pub particles: Vec<Entity>,
    /// Those of stretch, then of shear, then of bend.
    pub springs: Vec<Entity>,
    /// The surface of a cloth or a jelly.
    pub membrane: Option<Entity>,
}

/// Why a [`SoftBody`] cannot be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SoftBodyError {
    /// It has too few particles or too many.
    #[error("a soft body needs from 2 to {MAX_SOFT_PARTICLES} particles, and this one has {0}")]
    Count(u128),
    /// The particle of this number is not finite, or is where a neighbour is.
    #[error("particle {0} of a soft body is at {1}: it must be finite, and apart from its neighbours")]
    Point(usize, Vec3),
    /// The setting of this name is out of range.
    #[error("a soft body's {0} cannot be {1}")]
    Setting(&'static str, f32),
    /// A rope's length is less than the distance between its ends.
    #[error("a rope of {0} m cannot join points that are {1} m apart")]
    TooShort(f32, f32),
}

/// For stretch, shear and bend, the ways from a particle to those that it is joined to.
const WAYS: [&[[i32; 3]]; 3] = [
    &[[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    &[[1, 1, 0], [1, -1, 0], [0, 1, 1], [0, 1, -1], [1, 0, 1], [-1, 0, 1]],
    &[[2, 0, 0], [0, 2, 0], [0, 0, 2]],
];

impl SoftBody {
    fn new(counts: [u32; 3], frequencies: [f32; 3], point: impl Fn(Vec3) -> Vec3) -> Self {
        let (counts, total) = (UVec3::from(counts), counts.into_iter().map(u128::from).product());
        let shares = || cells(counts).map(|cell| cell.as_vec3() / (counts - 1).max(UVec3::ONE).as_vec3());
        let fits = (2..=MAX_SOFT_PARTICLES as u128).contains(&total);
        Self {
            counts,
            points: if fits { Ok(shares().map(point).collect()) } else { Err(SoftBodyError::Count(total)) },
            pinned: Vec::new(),
            is_jelly: false,
            frequencies,
            damping: 0.3,
            radius: None,
            mass: None,
            strength: f32::INFINITY,
            drag: Membrane::AIR,
            extras: Extras::default(),
        }
    }

    /// A rope of `length` metres and so many `links`, between two points. If it is longer than their distance, it
    /// starts in an arc below them.
    pub fn rope(from: Vec3, to: Vec3, length: f32, links: u32) -> Self {
        let (span, count) = (from.distance(to), links as f32);
        let sin = libm::sinf;
        // Half the angle of the arc whose equal chords add up to the length.
        let (mut least, mut most) = (1e-4, PI);
        for _ in 0..32 {
            let half = f32::midpoint(least, most);
            *if count * sin(half / count) * span < length * sin(half) { &mut least } else { &mut most } = half;
        }
        let (along, radius) = ((to - from).normalize_or(Vec3::X), 0.5 * length / count / sin(most / count));
        let down = Vec3::NEG_Y.reject_from_normalized(along).normalize_or(Vec3::X);
        let point = |share: Vec3| match share.x {
            share if share == 0.0 || share == 1.0 || length <= span * 1.0001 => from.lerp(to, share),
            share => {
                let across = sin(most * (2.0 * share - 1.0)) * radius;
                from.midpoint(to)
                    + along * across
                    + down * (2.0 * radius * sin(most * share) * sin(most * (1.0 - share)))
            }
        };
        let rope = Self::new([links.saturating_add(1), 1, 1], [f32::INFINITY, 0.0, 0.0], point);
        if length >= span * 0.9999 { rope } else { Self { points: Err(SoftBodyError::TooShort(length, span)), ..rope } }
    }

    /// A cloth with two `sides` that go from a `corner`, and so many particles along each.
    pub fn cloth(corner: Vec3, sides: [Vec3; 2], [across, along]: [u32; 2]) -> Self {
        Self::new([across, along, 1], [f32::INFINITY, 12.0, 12.0], |share| {
            corner + sides[0] * share.x + sides[1] * share.y
        })
    }

    /// A block of jelly of these full lengths, with so many particles along each axis. It keeps its volume. For a
    /// [`Planar`] world, give it one particle and no length along Z.
    pub fn jelly(centre: Vec3, size: Vec3, counts: [u32; 3]) -> Self {
        let block = Self::new(counts, [12.0, 12.0, 0.0], |share| centre + size * (share - 0.5));
        Self { is_jelly: true, damping: 0.1, ..block }
    }

    /// Moves each particle, which gives it another shape at rest.
    pub fn shaped(mut self, shape: impl Fn(Vec3) -> Vec3) -> Self {
        self.points.iter_mut().flatten().for_each(|point| *point = shape(*point));
        self
    }

    /// Also makes the particles at some positions [`Pinned`].
    pub fn pinned_where(mut self, test: impl Fn(Vec3) -> bool) -> Self {
        let points = self.points.as_deref().unwrap_or_default();
        self.pinned.resize(points.len(), false);
        self.pinned.iter_mut().zip(points).for_each(|(pinned, &point)| *pinned |= test(point));
        self
    }

    /// Sets the radius of each particle, in metres. By default the nearest neighbours just touch.
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// Sets the mass of the whole, in kilograms. By default each particle weighs as much as a ball of water that just
    /// touches its neighbour.
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets the frequency of the springs between neighbours, in hertz.
    pub fn with_stretch(mut self, hertz: f32) -> Self {
        self.frequencies[0] = hertz;
        self
    }

    /// Sets the frequency of the diagonal springs, in hertz.
    pub fn with_shear(mut self, hertz: f32) -> Self {
        self.frequencies[1] = hertz;
        self
    }

    /// Sets the frequency of the springs that skip a neighbour, in hertz.
    pub fn with_bend(mut self, hertz: f32) -> Self {
        self.frequencies[2] = hertz;
        self
    }

    /// Sets the damping of each spring, as a share of what would just keep one particle on it from swinging.
    pub fn with_damping(self, ratio: f32) -> Self {
        Self { damping: ratio, ..self }
    }

    /// Has each spring break at this many newtons, so that it can tear.
    pub fn breaking_at(self, strength: f32) -> Self {
        Self { strength, ..self }
    }

    /// Sets its [`Membrane::drag`]. Default [`Membrane::AIR`].
    pub fn with_drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// Clones a bundle onto each particle.
    pub fn with(mut self, bundle: impl Bundle<Effect: NoBundleEffect> + Clone) -> Self {
        self.extras.add(bundle);
        self
    }

    /// Spawns it at once, or nothing if it is not sound.
    pub fn spawn_in(&self, world: &mut World) -> Result<SoftParts, SoftBodyError> {
        let parts = self.spawn(&mut world.commands());
        world.flush();
        parts
    }

    /// Spawns it when the commands are applied, or nothing if it is not sound.
    pub fn spawn(&self, commands: &mut Commands) -> Result<SoftParts, SoftBodyError> {
        let (points, spacing) = self.check()?;
        let mass = self.mass.map_or(1000.0 * PI / 6.0 * spacing * spacing * spacing, |mass| mass / points.len() as f32);
        let particle = |(nth, &point): (usize, &Vec3)| {
            let radius = Radius(self.radius.unwrap_or(0.5 * spacing));
            commands
                .spawn((Particle, Position(point), radius, Mass(mass)))
                .insert_if(Pinned, || self.pinned.get(nth) == Some(&true))
                .id()
        };
        let particles: Vec<Entity> = points.iter().enumerate().map(particle).collect();
        let (extras, all) = (self.extras.clone(), particles.clone());
        commands.queue(move |world: &mut World| extras.attach(world, &all));

        let mut springs = Vec::new();
        for (kind, rate) in self.frequencies.map(|hertz| TAU * hertz).into_iter().enumerate().filter(|it| it.1 > 0.0) {
            let damping = if rate.is_finite() { 2.0 * self.damping * mass * rate } else { 0.0 };
            springs.extend(self.pairs(kind).map(|[a, b]| {
                let spring = Spring::new(particles[a], particles[b], points[a].distance(points[b]), mass * rate * rate);
                commands.spawn(Spring { damping, strength: self.strength, collide: kind == 2, ..spring }).id()
            }));
        }
        let membrane = self.membrane(points, &particles).map(|membrane| commands.spawn(membrane).id());
        Ok(SoftParts { particles, springs, membrane })
    }

    /// Its points and the least distance between neighbours, if it is sound.
    fn check(&self) -> Result<(&[Vec3], f32), SoftBodyError> {
        let (points, [stretch, shear, bend]) = (self.points.as_deref().map_err(Clone::clone)?, self.frequencies);
        let finite = [("damping", self.damping), ("drag", self.drag), ("radius", self.radius.unwrap_or(0.0))];
        let finite = finite.map(|(name, value)| (name, value, (0.0..=f32::MAX).contains(&value)));
        let rates =
            [("stretch", stretch), ("shear", shear), ("bend", bend)].map(|(name, value)| (name, value, value >= 0.0));
        let (mass, strength) = (self.mass.unwrap_or(1.0), self.strength);
        let others = [("mass", mass, mass > 0.0 && mass.is_finite()), ("strength", strength, strength > 0.0)];
        if let Some((name, value, _)) = finite.into_iter().chain(rates).chain(others).find(|it| !it.2) {
            return Err(SoftBodyError::Setting(name, value));
        }
        let spacing = self.pairs(0).try_fold(f32::MAX, |least, [a, b]| match points[a].distance(points[b]) {
            distance if distance.is_normal() => Ok(least.min(distance)),
            _ => Err(if points[b].is_finite() { a } else { b }),
        });
        spacing.map(|spacing| (points, spacing)).map_err(|nth| SoftBodyError::Point(nth, points[nth]))
    }

    fn index(&self, cell: IVec3) -> Option<usize> {
        let counts = self.counts.as_ivec3();
        (cell.cmpge(IVec3::ZERO) & cell.cmplt(counts))
            .all()
            .then(|| (cell.x + counts.x * (cell.y + counts.y * cell.z)) as usize)
    }

    /// The particles that one kind of spring joins, line by line, which is the order in which they are best solved.
    fn pairs(&self, kind: usize) -> impl Iterator<Item = [usize; 2]> {
        WAYS[kind].iter().map(|&way| IVec3::from(way)).flat_map(move |way| {
            let starts = cells(self.counts).filter(move |&cell| self.index(cell - way).is_none());
            let line = move |start: IVec3| {
                let cells = (0..).map(move |nth| start + way * nth);
                cells.map_while(move |cell| Some((cell, [self.index(cell)?, self.index(cell + way)?])))
            };
            // Threads that keep their length need only one diagonal in each square, which is that of its triangles.
            let is_spare = move |cell: IVec3| kind == 1 && !self.is_jelly && (cell.x + cell.y) % 2 == 1;
            starts.flat_map(line).filter(move |&(cell, _)| !is_spare(cell)).map(|(_, pair)| pair)
        })
    }

    fn membrane(&self, points: &[Vec3], particles: &[Entity]) -> Option<Membrane> {
        let (last, mut triangles) = (self.counts.as_ivec3() - 1, Vec::new());
        for (axis, far) in
            (0..3).flat_map(|axis| [(axis, true), (axis, false)]).filter(|&(axis, far)| far || last[axis] > 0)
        {
            let [u, v] = [1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
            for cell in cells(self.counts).filter(|cell| cell[axis] == if far { last[axis] } else { 0 }) {
                let mut ring = [cell, cell + u, cell + u + v, cell + v].map(|cell| self.index(cell));
                ring.rotate_left((cell.element_sum() % 2) as usize);
                if let [Some(a), Some(b), Some(c), Some(d)] = ring {
                    triangles.extend(if far { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
                }
            }
        }
        let bulk = |corners: &[usize; 3]| {
            let [a, b, c] = corners.map(|corner| (points[corner] - points[0]).as_dvec3());
            if last.z == 0 { (b - a).cross(c - a).z / 2.0 } else { a.cross(b).dot(c) / 6.0 }
        };
        let volume = triangles.iter().map(bulk).sum::<f64>() as f32;
        if volume < 0.0 {
            triangles.iter_mut().for_each(|corners| corners.reverse());
        }
        let mut surface = triangles.as_flattened().to_vec();
        surface.sort_unstable();
        surface.dedup();
        let number = |corner: usize| surface.partition_point(|&other| other < corner) as u32;
        (!surface.is_empty()).then(|| Membrane {
            particles: surface.iter().map(|&nth| particles[nth]).collect(),
            triangles: triangles.iter().map(|corners| corners.map(number)).collect(),
            volume: Some(volume.abs()).filter(|&volume| self.is_jelly && volume > 0.0),
            drag: self.drag,
        })
    }
}

/// The cells of a block, with X counting fastest.
fn cells(counts: UVec3) -> impl Iterator<Item = IVec3> {
    let cell =
        move |nth: u32| UVec3::new(nth % counts.x, nth / counts.x % counts.y, nth / counts.x / counts.y).as_ivec3();
    (0..counts.element_product()).map(cell)
}
