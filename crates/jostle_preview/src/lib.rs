#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod animation;
mod camera;
mod colliders;
mod color;
mod error;
mod framing;
mod light;
mod material;
mod mesh;
mod place;
mod preview;
mod raster;
mod record;
mod scene;
mod shade;
mod soft;
mod texture;

pub use animation::{Clip, Player, Pose, Skin};
pub use bevy_transform::components::Transform;
pub use camera::{Camera, Viewport};
pub use colliders::Outlined;
pub use color::Color;
pub use error::Error;
pub use image::RgbImage;
pub use light::Light;
pub use material::{Mapping, Material, Shading};
pub use mesh::Mesh;
pub use place::place_of;
pub use preview::{MAX_SIDE, Preview};
pub use record::Recorder;
pub use scene::{Lines, Model};
pub use texture::Texture;
