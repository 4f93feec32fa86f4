//! Tests of geometry, light, animation and files, in one binary so that they link once.

mod animation;
mod files;
mod geometry;
mod light;
mod rig;
mod soft;
