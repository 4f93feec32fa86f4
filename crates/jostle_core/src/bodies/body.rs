//! What makes a collider a rigid body.

use super::contacts::Touches;
use crate::Geometry;
use glam::{DVec3, Mat3, Vec3};

/// The density of a body whose mass is not given, in kg/m³.
const DENSITY: f32 = 1000.0;

/// What a collider needs in order to be moved by forces and contacts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Dynamics {
    /// In kilograms.
    pub mass: f32,
    /// Of mass, in the collider's frame.
    pub centre: Vec3,
    /// About that, in kg·m².
    pub inertia: Mat3,
    /// The steady acceleration, gravity included.
    pub acceleration: Vec3,
    /// Of the velocity and of the angular velocity, per second.
    pub damping: [f32; 2],
    /// One for each axis of the world that it may move along, and may turn about, and zero for the others.
    pub freedom: [Vec3; 2],
}

impl Dynamics {
    /// A free body with no pull, whose matter is spread evenly. Without a `mass`, it is as dense as water. It fails
    /// if the geometry has a mesh or a half-space in it, or no volume.
    pub fn even(geometry: &Geometry, mass: Option<f32>) -> Option<Self> {
        let bulk = geometry.bulk()?;
        let mass = mass.unwrap_or(DENSITY * bulk.volume);
        Some(Self {
            mass,
            centre: bulk.centre,
            inertia: bulk.inertia * mass,
            acceleration: Vec3::ZERO,
            damping: [0.0; 2],
            freedom: [Vec3::ONE; 2],
        })
    }

    /// Whether its inertia changes as it turns, so that its spin does too.
    pub(crate) fn tumbles(&self) -> bool {
        let mean = Mat3::IDENTITY * self.inertia.x_axis.x;
        self.freedom[1] == Vec3::ONE && !self.inertia.abs_diff_eq(mean, 1e-5 * self.inertia.x_axis.x)
    }

    /// The inverse of its inertia in the world, about the axes that are free.
    pub(crate) fn agility(&self, turn: Mat3) -> Mat3 {
        // Inverting a multiple near one keeps the determinant within range at any size.
        let (scale, free) = (1.0 / self.inertia.x_axis.x, Mat3::from_diagonal(self.freedom[1]));
        let inertia = free * turn * (self.inertia * scale) * turn.transpose() * free;
        let locked = Vec3::ONE - self.freedom[1];
        free * (inertia + Mat3::from_diagonal(locked)).inverse() * free * scale
    }
}

/// Forces or impulses on a body, summed before its centre of mass is known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Wrench {
    /// Those through the centre of mass.
    pub central: Vec3,
    /// Those at given points.
    pub offset: DVec3,
    /// The moment of those about the world's origin, and any pure torque.
    pub moment: DVec3,
}

impl Wrench {
    /// Adds one at a point in the world.
    pub fn add_at(&mut self, push: Vec3, point: DVec3) {
        self.offset += push.as_dvec3();
        self.moment += point.cross(push.as_dvec3());
    }

    /// The sum, and its moment about a centre.
    pub(crate) fn about(&self, centre: DVec3) -> [Vec3; 2] {
        [self.central + self.offset.as_vec3(), (self.moment - centre.cross(self.offset)).as_vec3()]
    }
}

/// A body's state, besides its pose and its rows of motion.
#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Body {
    pub dynamics: Dynamics,
    #[cfg_attr(feature = "save", serde(skip))]
    pub tumbles: bool,
    /// In this step: the force and the torque that the caller applies.
    pub force: [Vec3; 2],
    /// In each substep: the share of each velocity that is kept, and the time for which its acceleration counts.
    pub decay: [[f32; 2]; 2],
    /// In this step, with the fields.
    pub acceleration: Vec3,
    /// How much of its rows' shift and swing is in its pose.
    pub absorbed: [Vec3; 2],
    /// What its contacts were listed for.
    pub course: Course,
    pub touches: Touches,
    /// Seconds for which it has been quiet.
    pub quiet: f32,
    /// How far it has moved since it last woke the sleeping particles around it.
    pub odometer: f32,
    /// The island that it sleeps in.
    pub island: Option<u32>,
}

/// The steady motion that a body is expected to keep to.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Course {
    /// Its rows' shift and swing at the start.
    pub start: [Vec3; 2],
    pub velocities: [Vec3; 2],
    /// How far any of it may be from where that takes it, in metres.
    pub leash: f32,
}

impl Body {
    /// Checks a loaded body. The caller's `dynamics` replace its own before a step.
    #[cfg(feature = "save")]
    pub fn load(&mut self) -> Result<(), crate::Damage> {
        use crate::damage::{ensure, finite};
        self.tumbles = self.dynamics.tumbles();
        let is_finite = finite!(self.force, self.acceleration, self.absorbed, self.course.leash, self.quiet);
        ensure(is_finite && self.course.leash >= 0.0 && self.odometer >= 0.0, "bodies")?;
        ensure(self.touches.are_sound(), "contacts of bodies")
    }

    pub fn new(dynamics: Dynamics) -> Self {
        Self {
            dynamics,
            tumbles: dynamics.tumbles(),
            force: [Vec3::ZERO; 2],
            decay: [[1.0, 0.0]; 2],
            acceleration: Vec3::ZERO,
            absorbed: [Vec3::ZERO; 2],
            course: Course::default(),
            touches: Touches::default(),
            quiet: 0.0,
            odometer: f32::MAX,
            island: None,
        }
    }
}
