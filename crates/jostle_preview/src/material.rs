//! How surfaces take light.

use crate::{Color, Texture};
use bevy_ecs::prelude::*;
use glam::{Vec2, Vec3A};
use std::f32::consts::{PI, TAU};

/// How a [`Model`](crate::Model) or a particle takes light, by the Blinn–Phong model.
#[derive(Component, Clone)]
pub struct Material {
    /// The surface's colour, which tints its ambient and diffuse light.
    pub color: Color,
    /// The share of the ambient light that it returns. Default 1.
    pub ambient: f32,
    /// The share of direct light that it scatters. Default 1.
    pub diffuse: f32,
    /// The strength of its highlights. Default 0.3.
    pub specular: f32,
    /// Higher makes highlights smaller. Default 48.
    pub shininess: f32,
    /// Multiplies `color`.
    pub texture: Option<Texture>,
    /// A texture whose brightness raises the surface, and how high white is, in metres. It only tilts the normals.
    pub bump: Option<(Texture, f32)>,
    /// How the textures lie on the surface.
    pub mapping: Mapping,
    /// How often the textures repeat along each of their axes. Default 1.
    pub repeat: Vec2,
    /// Where on a mesh the light is worked out.
    pub shading: Shading,
}

impl Default for Material {
    fn default() -> Self {
        Self::new(Color(glam::Vec3::splat(0.6)))
    }
}

impl Material {
    /// A slightly glossy colour.
    pub const fn new(color: Color) -> Self {
        Self {
            color,
            ambient: 1.0,
            diffuse: 1.0,
            specular: 0.3,
            shininess: 48.0,
            texture: None,
            bump: None,
            mapping: Mapping::Uv,
            repeat: Vec2::ONE,
            shading: Shading::Phong,
        }
    }

    /// A colour with no highlights.
    pub fn matte(color: Color) -> Self {
        Self { specular: 0.0, ..Self::new(color) }
    }

    /// A slightly glossy texture.
    pub fn textured(texture: Texture, mapping: Mapping) -> Self {
        Self { texture: Some(texture), mapping, ..Self::new(Color::WHITE) }
    }
}

/// How a texture lies on a surface. All but the first go by the position in the model's own space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mapping {
    /// By the mesh's own coordinates. On a particle, this is `Spherical`.
    #[default]
    Uv,
    /// Projected along Y, once for each metre.
    Planar,
    /// By longitude around Y, and latitude.
    Spherical,
    /// By longitude around Y, and once for each metre of height.
    Cylindrical,
}

impl Mapping {
    /// The texture's coordinates at a point that is at `local` in its model, and has the coordinates `own`.
    pub(crate) fn at(self, local: Vec3A, own: Option<Vec2>) -> Vec2 {
        let longitude = || local.x.atan2(local.z) / TAU + 0.5;
        match (self, own) {
            (Self::Uv, Some(own)) => own,
            (Self::Planar, _) => Vec2::new(local.x, -local.z),
            (Self::Cylindrical, _) => Vec2::new(longitude(), local.y),
            (Self::Spherical | Self::Uv, _) => Vec2::new(longitude(), local.y.atan2(local.x.hypot(local.z)) / PI + 0.5),
        }
    }
}

/// Where on a mesh the light is worked out. Shadows and textures are always exact for each pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    /// Once for each triangle.
    Flat,
    /// At the vertices, and blended between them.
    Gouraud,
    /// At each pixel, with blended normals. Only this shows a bump map.
    #[default]
    Phong,
}
