//! Tests through the public interface, in one binary so that they link once.

mod bad_input;
mod bounces;
mod colliders;
mod contacts;
mod determinism;
mod editing;
mod effect_files;
mod emitters;
mod flight;
mod forces;
mod gas;
mod high_speed;
mod kinematic;
mod layers;
mod piles;
mod planar;
mod plugin;
mod rig;
mod schedules;
mod sensors;
mod shapes;
mod sleep;
mod snapshots;
mod spatial;
mod spin;
mod work;
