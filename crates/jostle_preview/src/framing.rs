//! The part of the world that is worth looking at.

use glam::{BVec3, Vec3};

/// The share of the way that a recording's framing grows towards the scene in each frame.
const EASE: f32 = 0.15;

/// Particles that are looked at to find the bulk of them.
const SAMPLE: usize = 1024;

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub min: Vec3,
    pub max: Vec3,
}

impl Extent {
    /// What an empty world is framed as.
    pub const UNIT: Self = Self { min: Vec3::new(-1.0, 0.0, -1.0), max: Vec3::ONE };

    pub fn around(centre: Vec3, radius: f32) -> Self {
        Self { min: centre - radius, max: centre + radius }
    }

    /// The box around the spheres, less any that lie far outside the bulk of them.
    pub fn of_bulk(spheres: impl ExactSizeIterator<Item = (Vec3, f32)> + Clone) -> Option<Self> {
        let sample: Vec<_> = spheres.clone().step_by(spheres.len() / SAMPLE + 1).collect();
        let quantiles = |axis: usize| {
            let mut values: Vec<f32> = sample.iter().map(|(centre, _)| centre[axis]).collect();
            values.sort_unstable_by(f32::total_cmp);
            let trim = values.len() / 20;
            Some([*values.get(trim)?, values[values.len() - 1 - trim]])
        };
        let [x, y, z] = [quantiles(0)?, quantiles(1)?, quantiles(2)?];
        let bulk = Self { min: Vec3::new(x[0], y[0], z[0]), max: Vec3::new(x[1], y[1], z[1]) };
        let near =
            |&(centre, radius): &(Vec3, f32)| centre.distance(bulk.centre()) <= 3.0 * bulk.radius() + 20.0 * radius;
        spheres.filter(near).map(|(centre, radius)| Self::around(centre, radius)).reduce(Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn centre(self) -> Vec3 {
        0.5 * (self.min + self.max)
    }

    /// The radius of the sphere through its corners.
    pub fn radius(self) -> f32 {
        0.5 * self.min.distance(self.max)
    }

    /// Corner `k` has the largest X if bit 0 of `k` is set, the largest Y for bit 1, and the largest Z for bit 2.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|k| Vec3::select(BVec3::new(k & 1 != 0, k & 2 != 0, k & 4 != 0), self.max, self.min))
    }

    /// A step towards also holding `scene`. It never shrinks, so that a recording does not pump.
    pub fn grown_towards(self, scene: Self) -> Self {
        let both = self.union(scene);
        Self { min: self.min.lerp(both.min, EASE), max: self.max.lerp(both.max, EASE) }
    }
}
