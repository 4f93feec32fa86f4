//! The settings of a picture, and the making of one.

use crate::framing::Extent;
use crate::scene::{Painter, Scene};
use crate::shade::{self, Setting, Shadows};
use crate::{Camera, Color, Error, Light, Viewport};
use bevy_ecs::prelude::*;
use glam::{Vec2, Vec3};
use image::{GenericImage, RgbImage};
use jostle::Velocity;
use std::sync::Arc;

/// The most pixels along a side of a picture or a texture.
pub const MAX_SIDE: u32 = 8192;

/// How a world is drawn. The default is 960×540, and frames and lights the scene by itself.
#[derive(Clone)]
pub struct Preview {
    width: u32,
    height: u32,
    viewports: Vec<Viewport>,
    lights: Option<Vec<Light>>,
    ambient: Color,
    background: Color,
    shadows: bool,
    painter: Option<Arc<Painter>>,
}

impl Default for Preview {
    fn default() -> Self {
        Self {
            width: 960,
            height: 540,
            viewports: Vec::new(),
            lights: None,
            ambient: Color(Vec3::new(0.26, 0.29, 0.35)),
            background: Color::hex(0x1C2029),
            shadows: true,
            painter: None,
        }
    }
}

impl Preview {
    /// Sets the size in pixels, each side from 1 to [`MAX_SIDE`].
    pub fn with_size(self, width: u32, height: u32) -> Self {
        Self { width, height, ..self }
    }

    /// Fills the picture from one camera.
    pub fn with_camera(self, camera: Camera) -> Self {
        self.with_cameras(&[camera])
    }

    /// Divides the picture evenly between cameras, from left to right.
    pub fn with_cameras(self, cameras: &[Camera]) -> Self {
        let edge = |nth: usize| nth as f32 / cameras.len() as f32;
        let viewport =
            |(nth, &camera)| Viewport { camera, min: Vec2::new(edge(nth), 0.0), max: Vec2::new(edge(nth + 1), 1.0) };
        self.with_viewports(cameras.iter().enumerate().map(viewport))
    }

    /// Divides the picture in any way. Later viewports cover earlier ones.
    pub fn with_viewports(self, viewports: impl IntoIterator<Item = Viewport>) -> Self {
        Self { viewports: viewports.into_iter().collect(), ..self }
    }

    /// Replaces the default lights. The first is the main light, which casts the shadows.
    pub fn with_lights(self, lights: impl IntoIterator<Item = Light>) -> Self {
        Self { lights: Some(lights.into_iter().collect()), ..self }
    }

    /// Sets the light that reaches every surface: in full from above, and three tenths of it from below.
    pub fn with_ambient(self, ambient: Color) -> Self {
        Self { ambient, ..self }
    }

    /// Sets the colour where there is nothing.
    pub fn with_background(self, background: Color) -> Self {
        Self { background, ..self }
    }

    /// Sets whether the main light casts shadows. By default it does.
    pub fn with_shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }

    /// Colours each particle by a function of its entity, in place of its [`Color`].
    pub fn colored_by(self, paint: impl Fn(EntityRef) -> Color + Send + Sync + 'static) -> Self {
        Self { painter: Some(Arc::new(paint)), ..self }
    }

    /// Colours each particle by its speed, along [`Color::ramp`] from rest to `top` m/s.
    pub fn colored_by_speed(self, top: f32) -> Self {
        self.colored_by(move |particle| Color::ramp(particle.get::<Velocity>().map_or(0.0, |it| it.length()) / top))
    }

    /// Draws the world as it is. It is an error if the size or a camera makes no sense.
    pub fn render(&self, world: &mut World) -> Result<RgbImage, Error> {
        self.check()?;
        Ok(self.draw(world, 0.0, &mut None))
    }

    pub(crate) fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check_size(self.width, self.height)?;
        self.viewports.iter().try_for_each(Viewport::check)
    }

    /// Draws the frame at `time` seconds of a recording that has so far `framed` this much.
    pub(crate) fn draw(&self, world: &mut World, time: f32, framed: &mut Option<Extent>) -> RgbImage {
        let mut scene = Scene::of(world, self.painter.as_deref());
        let framed = *framed.insert(framed.map_or(scene.extent, |framed| framed.grown_towards(scene.extent)));
        let daylight = [
            Light::directional(Vec3::new(0.55, -1.0, if scene.planar { -2.0 } else { -0.5 }))
                .with_color(Color::hex(0xFFF4E2))
                .with_intensity(0.85),
            Light::directional(Vec3::new(-1.0, -0.3, -0.35)).with_color(Color::hex(0xCFE0FF)).with_intensity(0.22),
        ];
        let lights = self.lights.as_deref().unwrap_or(&daylight);
        // Shadows come first, so that a floor casts none: it has nothing below it.
        let side = (self.width.max(self.height) as usize * 5 / 4).clamp(256, 4096);
        let main = lights.first().filter(|_| self.shadows && !scene.planar);
        let shadows = main.map(|light| Shadows::cast(&scene, light, framed.union(scene.extent), side));
        scene.draw_bounds(framed);
        let setting = Setting { lights, ambient: self.ambient, background: self.background, shadows: shadows.as_ref() };

        let mut image = RgbImage::from_pixel(self.width, self.height, self.background.to_srgb().into());
        let camera = if scene.planar { Camera::framing_from(Vec3::Z).orthographic() } else { Camera::default() };
        let whole = [Viewport { camera, min: Vec2::ZERO, max: Vec2::ONE }];
        for viewport in if self.viewports.is_empty() { &whole } else { &self.viewports[..] } {
            let size = Vec2::new(self.width as f32, self.height as f32);
            let [min, max] = [viewport.min, viewport.max].map(|corner| (corner * size).round().as_uvec2());
            if min.cmplt(max).all() {
                let size = max - min;
                let view = viewport.camera.view(framed, time, [size.x as usize, size.y as usize]);
                let pixels = shade::picture(&scene, &setting, &view).into_flattened();
                let part = RgbImage::from_raw(size.x, size.y, pixels).expect("it has that many pixels");
                image.copy_from(&part, min.x, min.y).expect("the viewport has been checked");
            }
        }
        image
    }
}
