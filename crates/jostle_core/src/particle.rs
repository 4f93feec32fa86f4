//! A particle as the solver's caller sees it.

use glam::Vec3;

/// The caller's name for a particle, which survives every sort.
///
/// The solver keeps a table as long as the largest key, so keys should be small, as entity indices are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Key(pub u32);

/// How a surface answers a touch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Surface {
    /// The share of the approach speed that a bounce returns, from 0 to 1. A contact uses the larger of its two.
    pub restitution: f32,
    /// Coulomb's coefficient. A contact uses the geometric mean of its two.
    pub friction: f32,
    /// The most torque against rolling, over the load and the radius. A contact uses the larger of its two.
    pub resistance: f32,
}

/// Decides what may collide: two things do if each one's `filters` holds one of the other's `memberships`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Filter {
    /// The layers that this belongs to, one bit each.
    pub memberships: u32,
    /// The layers that this collides with.
    pub filters: u32,
}

impl Default for Filter {
    fn default() -> Self {
        Self { memberships: 1, filters: u32::MAX }
    }
}

impl Filter {
    /// Whether the two collide.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.filters & other.memberships != 0 && other.filters & self.memberships != 0
    }
}

/// Everything that the solver needs to know about a particle, in metres, seconds and kilograms.
///
/// The solver checks nothing: every number must be finite and within [`limits`](crate::limits).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Particle {
    /// The centre.
    pub position: Vec3,
    /// The velocity.
    pub velocity: Vec3,
    /// The angular velocity, for a particle that spins.
    pub spin: Option<Vec3>,
    /// The steady acceleration, gravity included.
    pub acceleration: Vec3,
    /// Zero is a point, which meets walls and colliders, and no other particle.
    pub radius: f32,
    /// Zero for a particle that contacts do not move.
    pub inverse_mass: f32,
    /// The rate at which a coasting speed decays, per second.
    pub damping: f32,
    /// Its bounce and grip.
    pub surface: Surface,
    /// What it collides with.
    pub filter: Filter,
    /// Whether its touches are among the step's [contacts](crate::Solver::contacts).
    pub reports: bool,
    /// Whether it only reports the particles and colliders that it crosses, and neither pushes nor is pushed by them.
    pub sensor: bool,
}
