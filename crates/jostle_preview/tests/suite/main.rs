//! Tests of geometry, light and files, in one binary so that they link once.

mod files;
mod geometry;
mod light;
mod rig;
