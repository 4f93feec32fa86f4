//! A camera's geometry. In its space, X is to the right, Y is down the picture, and Z is the depth ahead.

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A};

/// A camera and the pixels that it fills.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub from_world: Affine3A,
    pub perspective: bool,
    /// The side of a pixel: in metres, or with perspective in metres for each metre of depth.
    pub pitch: f32,
    pub size: [usize; 2],
    pub near: f32,
    pub far: f32,
}

impl View {
    /// `half_height` is in the units of [`Self::pitch`].
    pub fn new(position: Vec3, forward: Vec3, perspective: bool, half_height: f32, size: [usize; 2]) -> Self {
        let (from_world, pitch) = (Self::frame(position, forward), 2.0 * half_height / size[1] as f32);
        Self { from_world, perspective, pitch, size, near: f32::NEG_INFINITY, far: f32::INFINITY }
    }

    pub fn clipped(self, (near, far): (f32, f32)) -> Self {
        Self { near, far, ..self }
    }

    /// The way from the world into the space of a camera. Looking straight down, −Z is up the picture.
    pub fn frame(position: Vec3, forward: Vec3) -> Affine3A {
        let right = forward.cross(Vec3::Y).try_normalize().unwrap_or(Vec3::X);
        let matrix3 = Mat3A::from_cols(right.into(), forward.cross(right).into(), forward.into()).transpose();
        Affine3A { matrix3, translation: matrix3 * -Vec3A::from(position) }
    }

    #[inline]
    pub fn middle(&self) -> Vec2 {
        Vec2::new(self.size[0] as f32, self.size[1] as f32) * 0.5
    }

    /// What a point's X and Y are divided by to project it.
    #[inline]
    pub fn divisor(&self, depth: f32) -> f32 {
        if self.perspective { depth } else { 1.0 }
    }

    /// The side of a pixel at a depth, in metres.
    #[inline]
    pub fn pixel_at(&self, depth: f32) -> f32 {
        self.pitch * self.divisor(depth)
    }

    /// Where in the picture a point is.
    #[inline]
    pub fn project(&self, point: Vec3A) -> Vec2 {
        point.truncate() / self.pixel_at(point.z) + self.middle()
    }

    /// The origin and the direction of the ray through a place in the picture. Its parameter is the depth.
    #[inline]
    pub fn ray(&self, place: Vec2) -> (Vec3A, Vec3A) {
        let flat = (place - self.middle()) * self.pitch;
        if self.perspective {
            (Vec3A::ZERO, Vec3A::new(flat.x, flat.y, 1.0))
        } else {
            (Vec3A::new(flat.x, flat.y, 0.0), Vec3A::Z)
        }
    }

    /// The part of a line that is not before the near plane.
    pub fn clip(&self, [a, b]: [Vec3A; 2]) -> Option<[Vec3A; 2]> {
        let cut = |end: Vec3A| {
            if end.z < self.near { a.lerp(b, (self.near - a.z) / (b.z - a.z)).with_z(self.near) } else { end }
        };
        (a.z.max(b.z) >= self.near).then(|| [cut(a), cut(b)])
    }
}
