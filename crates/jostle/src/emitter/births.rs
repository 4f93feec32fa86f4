//! The `Emit` stage's births.

use super::extras::attach;
use super::mount::{Mount, Mounts, Movement};
use super::source::Source;
use crate::fault::{Fault, require};
use crate::limits::MAX_PARTICLES;
use crate::prelude::*;
use crate::random::Random;
use crate::state::SimulationState;
use crate::stats::timed;
use crate::{lifetime, schedule, settings};
use bevy_ecs::prelude::*;
use glam::Mat3;

pub(crate) fn register(world: &mut World) {
    schedule::add_to_step(world, emit.in_set(StepSystems::Emit).after(lifetime::EarlyDeaths));
}

type EmitterParts = (Entity, &'static Serial, &'static mut Emitter, &'static mut Position, &'static Rotation, Movement);

/// One step's particles from one emitter.
struct Litter {
    origin: EmittedBy,
    effect: Effect,
    births: Vec<Birth>,
}

struct Birth {
    position: Vec3,
    velocity: Vec3,
    radius: f32,
    lifetime: f32,
    /// Seconds from its birth to the end of the emitter's step.
    age: f32,
}

pub(crate) fn emit(
    mut emitters: Query<EmitterParts>,
    emitted: Query<&EmittedBy>,
    mounts: Option<Res<Mounts>>,
    time: Res<StepTime>,
    mut state: ResMut<SimulationState>,
    mut stats: ResMut<StepStats>,
    mut commands: Commands,
) {
    timed!("Emit", stats.times.emit, {
        state.faults.retain("emitter", |entity| emitters.contains(entity));
        let mut emitters: Vec<_> = emitters.iter_mut().collect();
        emitters.sort_unstable_by_key(|&(_, &serial, ..)| serial);
        let mut alive = Vec::new();
        if emitters.iter().any(|(_, _, emitter, ..)| emitter.effect.max_alive.is_some()) {
            alive.resize(emitters.len(), 0);
            let nth =
                |origin: &EmittedBy| emitters.binary_search_by_key(&origin.emitter, |&(_, &serial, ..)| serial).ok();
            emitted.iter().filter_map(nth).for_each(|nth| alive[nth] += 1);
        }

        let (mut room, dt) = (MAX_PARTICLES.saturating_sub(state.enrolled), time.dt());
        for (nth, (entity, &serial, mut emitter, mut position, rotation, movement)) in emitters.into_iter().enumerate()
        {
            let Some(turn) = state.faults.screen(entity, "emitter", check(&emitter.effect, &position, rotation)) else {
                emitter.progress.travel = Default::default();
                continue;
            };
            emitter.belong_to(serial);
            let mount = mounts.as_ref().and_then(|mounts| mounts.0.get(&entity)).unwrap_or(&Mount::NONE);
            let source = Source::follow(&mut emitter, &mut position, turn, &movement, mount, &time);
            let Emitter { effect, paused, extras, progress } = &mut *emitter;
            if *paused {
                continue;
            }

            let allowed = effect.max_alive.map_or(room, |most| room.min(most.saturating_sub(alive[nth]) as usize));
            let ages = progress.advance(effect.timing, dt).take(allowed);
            let random = progress.random.get_or_insert_with(|| {
                state.unseeded = state.unseeded.wrapping_add(effect.seed.is_none().into());
                Random::new(effect.seed.unwrap_or(!state.unseeded))
            });
            let births: Vec<Birth> = ages.map(|age| effect.birth(&source, age, random)).collect();
            room -= births.len();
            if !births.is_empty() {
                let origin = EmittedBy { emitter: serial, source: entity, extras: extras.clone() };
                commands.queue(Litter { origin, effect: effect.clone(), births }.into_command());
            }
            if effect.despawn_when_done && matches!(effect.timing, Timing::Burst(_)) {
                commands.entity(entity).try_despawn();
            }
        }
    });
}

fn check(effect: &Effect, position: &Position, rotation: &Rotation) -> Result<Mat3, Fault> {
    if let Some((field, rule)) = effect.flaw() {
        require(false, &format_args!("{field}"), rule)?;
    }
    position.check()?;
    rotation.check()
}

impl Emitter {
    /// Makes it the one with a serial. A copy on another entity has come no way of its own, and must not repeat the
    /// original's random numbers unless they share a seed.
    fn belong_to(&mut self, serial: Serial) {
        let Self { effect, progress, .. } = self;
        if std::mem::replace(&mut progress.owner, serial) != serial {
            (progress.travel, progress.random) =
                (Default::default(), progress.random.filter(|_| effect.seed.is_some()));
        }
    }
}

impl super::Progress {
    /// Counts a step, and gives the age in seconds of each particle that it brings, oldest first.
    fn advance(&mut self, timing: Timing, dt: f32) -> impl Iterator<Item = f32> + use<> {
        let (count, spacing) = match timing {
            Timing::EveryFrames(period) => (u32::from(self.steps.checked_rem(period.into()) == Some(0)), 0.0),
            Timing::Burst(count) => (if self.steps == 0 { count } else { 0 }, 0.0),
            Timing::PerSecond(rate) => {
                // A file may hold any number.
                let owed = if (0.0..1.0).contains(&self.owed) { self.owed } else { 0.0 };
                self.owed = owed + f64::from(rate) * f64::from(dt);
                let count = self.owed as u32;
                self.owed -= f64::from(count);
                (count, f64::from(rate).recip())
            }
        };
        self.steps = self.steps.saturating_add(1);
        let owed = self.owed;
        (0..count).rev().map(move |later| (((f64::from(later) + owed) * spacing) as f32).min(dt))
    }
}

impl Effect {
    /// A particle that left the emitter `age` seconds ago.
    fn birth(&self, source: &Source, age: f32, random: &mut Random) -> Birth {
        let (offset, direction) = self.shape.sample(random, source.axes);
        let own = direction * random.between(self.speed) + self.velocity + self.spread * random.in_cube();
        let emitter = source.at(age);
        let velocity = (emitter.turn * own + emitter.velocity * self.inherit_velocity) * source.axes;
        let start = emitter.position + emitter.turn * offset * source.axes;
        let (radius, lifetime) = (random.between(self.radius), random.between(self.lifetime.unwrap_or_default()));
        Birth { position: start, velocity, radius, lifetime, age }
    }
}

impl EmitterShape {
    /// A place in the shape, and a unit direction out of it.
    fn sample(self, random: &mut Random, axes: Vec3) -> (Vec3, Vec3) {
        let level = axes.with_y(0.0);
        match self {
            Self::Point => (Vec3::ZERO, random.in_ball(axes).normalize_or(Vec3::Y)),
            Self::Sphere(radius) => {
                let inside = random.in_ball(axes);
                (inside * radius, inside.normalize_or(Vec3::Y))
            }
            Self::Cuboid(size) => (0.5 * size * random.in_cube(), Vec3::Y),
            Self::Disc(radius) => (random.in_ball(level) * radius, Vec3::Y),
            Self::Cone { angle, radius } => {
                // Even over the cap of a sphere, or over the arc of a circle.
                let rise = if axes.z == 0.0 {
                    libm::cosf(angle * random.unit())
                } else {
                    random.between((libm::cosf(angle), 1.0))
                };
                let side = random.in_ball(level).normalize_or(Vec3::X) * (1.0 - rise * rise).max(0.0).sqrt();
                (random.in_ball(level) * radius, side.with_y(rise))
            }
        }
    }
}

impl Litter {
    fn into_command(self) -> impl FnOnce(&mut World) + Send {
        move |world| {
            let start = bevy_platform::time::Instant::now();
            self.spawn(world);
            world.resource_mut::<StepStats>().times.emit += start.elapsed();
        }
    }

    fn spawn(self, world: &mut World) {
        let Self { origin, effect, births } = self;
        let bundle = |birth: &Birth| {
            (Particle, Position(birth.position), Velocity(birth.velocity), Radius(birth.radius), origin.clone())
        };
        let particles: Vec<Entity> = match effect.lifetime {
            Some(_) => {
                world.spawn_batch(births.iter().map(|birth| (bundle(birth), Lifetime(birth.lifetime)))).collect()
            }
            None => world.spawn_batch(births.iter().map(bundle)).collect(),
        };

        fn set(world: &mut World, particles: &[Entity], component: Option<impl Component + Clone>) {
            component.iter().for_each(|component| attach(world, particles, component));
        }
        set(world, &particles, effect.restitution.map(Restitution));
        set(world, &particles, effect.friction.map(Friction));
        set(world, &particles, effect.damping.map(Damping));
        set(world, &particles, effect.gravity_scale.map(GravityScale));
        set(world, &particles, effect.mass.map(Mass));
        set(world, &particles, effect.acceleration.map(Acceleration));
        set(world, &particles, effect.angular_velocity.map(AngularVelocity));
        set(world, &particles, effect.rolling_resistance.map(RollingResistance));
        set(world, &particles, effect.sensor.then_some(Sensor));
        set(world, &particles, effect.layers);
        set(world, &particles, effect.pinned.then_some(Pinned));
        set(world, &particles, effect.report_contacts.then_some(ReportContacts));
        origin.extras.attach(world, &particles);

        // Only now is it known how each one falls and how long it lives, so only now can it catch up on its age.
        let axes = settings::axes(world.resource::<StepTime>().planar);
        let gravity = world.resource::<Gravity>().0 * axes;
        for (&particle, birth) in particles.iter().zip(&births) {
            let Ok(mut particle) = world.get_entity_mut(particle) else { continue };
            let weight =
                if particle.contains::<Pinned>() { 0.0 } else { particle.get::<GravityScale>().map_or(1.0, |it| it.0) };
            let fallen = gravity * (weight * birth.age);
            if let Ok((mut position, mut velocity, lifetime)) =
                particle.get_components_mut::<(&mut Position, &mut Velocity, Option<&mut Lifetime>)>()
            {
                position.0 = birth.position + (velocity.0 * axes + 0.5 * fallen) * birth.age;
                velocity.0 += fallen;
                lifetime.into_iter().for_each(|mut lifetime| lifetime.0 -= birth.age);
            }
        }
    }
}
