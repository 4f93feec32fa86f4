//! Cameras, and the parts of a picture that they fill.

use crate::Error;
use crate::framing::Extent;
use crate::raster::View;
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::PI;

/// An automatic camera leaves this much more room than the scene needs.
const MARGIN: f32 = 1.08;

/// Where a picture is seen from. The default frames the scene from above and to one side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    place: Place,
    orthographic: bool,
    fov: f32,
    height: Option<f32>,
    clip: Option<(f32, f32)>,
    orbit: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Framing { from: Vec3 },
    Fixed { position: Vec3, target: Vec3 },
}

impl Default for Camera {
    fn default() -> Self {
        Self::framing_from(Vec3::new(0.55, 0.5, 1.0))
    }
}

impl Camera {
    /// A camera that frames the scene, from the side that `direction` points to.
    pub fn framing_from(direction: Vec3) -> Self {
        Self {
            place: Place::Framing { from: direction },
            orthographic: false,
            fov: 0.6,
            height: None,
            clip: None,
            orbit: 0.0,
        }
    }

    /// A camera at `position` that looks at `target`, with +Y up.
    pub fn looking(position: Vec3, target: Vec3) -> Self {
        Self { place: Place::Fixed { position, target }, ..Self::default() }
    }

    /// Sets the angle from the top of the picture to its bottom, in radians. Default 0.6.
    pub fn with_fov(self, radians: f32) -> Self {
        Self { fov: radians, ..self }
    }

    /// Removes the perspective. Things at the target keep their size.
    pub fn orthographic(self) -> Self {
        Self { orthographic: true, ..self }
    }

    /// Removes the perspective, and shows this many metres from the top of the picture to its bottom.
    pub fn orthographic_with_height(self, metres: f32) -> Self {
        Self { height: Some(metres), ..self.orthographic() }
    }

    /// Draws only what lies between two distances ahead, in metres. By default that is all but what touches the lens.
    pub fn with_clip(self, near: f32, far: f32) -> Self {
        Self { clip: Some((near, far)), ..self }
    }

    /// Circles the target about +Y as a recording goes on.
    pub fn orbiting(self, radians_per_second: f32) -> Self {
        Self { orbit: radians_per_second, ..self }
    }

    fn check(&self) -> Result<(), &'static str> {
        let require = |sound: bool, rule| if sound { Ok(()) } else { Err(rule) };
        require(self.offset().try_normalize().is_some(), "its position and target must be finite, and differ")?;
        require(self.fov > 0.0 && self.fov < PI, "its field of view must be between 0 and π radians")?;
        require(self.height.is_none_or(|height| height > 0.0 && height.is_finite()), "its height must be positive")?;
        require(self.orbit.is_finite(), "its rate of orbiting must be finite")?;
        let ordered = |(near, far)| near < far && (near > 0.0 || self.orthographic);
        require(self.clip.is_none_or(ordered), "its near plane must be ahead of it, and before its far plane")
    }

    /// The way from the target to the camera.
    fn offset(&self) -> Vec3 {
        match self.place {
            Place::Framing { from } => from,
            Place::Fixed { position, target } => position - target,
        }
    }

    /// The camera at `time` seconds, for a picture of `size` pixels.
    pub(crate) fn view(&self, scene: Extent, time: f32, size: [usize; 2]) -> View {
        let back = Quat::from_rotation_y(self.orbit * time) * self.offset().normalize();
        let slope = (0.5 * self.fov).tan();
        let (target, distance) = match self.place {
            Place::Fixed { target, .. } => (target, self.offset().length()),
            Place::Framing { .. } => {
                let slopes = Vec2::new(slope * size[0] as f32 / size[1] as f32, slope) / MARGIN;
                (scene.centre(), self.distance_that_frames(scene, slopes))
            }
        };
        let half_height =
            if self.orthographic { self.height.map_or(distance * slope, |height| 0.5 * height) } else { slope };
        let clip =
            self.clip.unwrap_or((if self.orthographic { f32::NEG_INFINITY } else { 1e-3 * distance }, f32::INFINITY));
        View::new(target + back * distance, -back, !self.orthographic, half_height, size).clipped(clip)
    }

    /// How far from its centre the whole scene is within `slopes` of the axis: from all around, for an orbit.
    fn distance_that_frames(&self, scene: Extent, slopes: Vec2) -> f32 {
        let turns = if self.orbit == 0.0 { 1 } else { 24 };
        let from_turn = |turn: usize| {
            let back = Quat::from_rotation_y(turn as f32 * PI / 12.0) * self.offset().normalize();
            let frame = View::frame(scene.centre(), -back);
            scene.corners().map(|corner| {
                let seen = frame.transform_point3(corner);
                (seen.truncate().abs() / slopes).max_element() - if self.orthographic { 0.0 } else { seen.z }
            })
        };
        (0..turns).flat_map(from_turn).fold(1e-6, f32::max)
    }
}

/// A camera, and the part of the picture that it fills.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// What it shows.
    pub camera: Camera,
    /// Its upper left corner, where the picture's is (0, 0).
    pub min: Vec2,
    /// Its lower right corner, where the picture's is (1, 1).
    pub max: Vec2,
}

impl Viewport {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let inside = self.min.cmpge(Vec2::ZERO) & self.min.cmplt(self.max) & self.max.cmple(Vec2::ONE);
        if !inside.all() {
            return Err(Error::Camera("its viewport must have an area, between (0, 0) and (1, 1)"));
        }
        self.camera.check().map_err(Error::Camera)
    }
}
