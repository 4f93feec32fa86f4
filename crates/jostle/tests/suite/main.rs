//! Tests through the public interface, in one binary so that they link once.

mod bad_input;
mod bounces;
mod determinism;
mod editing;
mod flight;
mod gas;
mod high_speed;
mod piles;
mod rig;
mod schedules;
mod work;
