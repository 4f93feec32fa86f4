//! Tests through the public interface, in one binary so that they link once.

mod bad_input;
mod bounces;
mod contacts;
mod determinism;
mod editing;
mod effect_files;
mod emitters;
mod flight;
mod forces;
mod gas;
mod high_speed;
mod layers;
mod piles;
mod planar;
mod plugin;
mod rig;
mod schedules;
mod sleep;
mod snapshots;
mod spatial;
mod work;
