//! Chooses the scales of a new list from a sample of the particles, so that no outlier has a say.

use super::SKIN;
use crate::Filter;
use crate::arrays::Arrays;
use crate::clock::Clock;
use crate::simd::*;

/// Particles in the sample.
const SAMPLE: usize = 96;

/// Positions are uncertain by this share of their distance from the origin: four roundings of an `f32`.
const BLUR: f32 = 2.0 * f32::EPSILON;

/// The least travel, in radii, for which one list is made. Below it, listing more often costs more than it saves.
const SHORTEST_STRIDE: f32 = 3.0;

/// Blocks tested for each particle, below which longer spheres would be cheap, and above which shorter ones pay.
const EFFORT: [f32; 2] = [8.0, 20.0];

/// What an oversized particle's search costs, as a multiple of an ordinary one's.
const OVERSIZED_COST: f32 = 8.0;

/// The scales of one list.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Plan {
    /// The median radius. Larger particles take their tolerances from it, since those are what they meet.
    pub typical_radius: f32,
    /// The acceleration by which loads are judged, in m/s². Without one, it is infinite: no load is heavy.
    pub typical_pull: f32,
    /// The substeps that the spheres cover.
    pub horizon: u32,
    /// The same, in seconds.
    pub span: f32,
    /// Spheres that reach further than this are oversized. A column is twice as wide.
    pub reach: f32,
    /// The layers of most particles, if those do not meet each other. They then search for nothing, and the few
    /// that meet them search as oversized ones do.
    pub passive: Option<Filter>,
    /// The travel, in radii, that nine in ten spheres stay within.
    stride: f32,
    /// Whether `stride` cut the horizon short.
    hurried: bool,
}

/// Eight particles' paths over the span of a list.
pub(crate) struct Paths<S: Simd> {
    pub middle: Wide3<S>,
    /// The particle's radius with its share of the skin.
    pub radius: Wide<S>,
    /// The length from which the skin and the leash follow.
    pub size: Wide<S>,
}

impl Plan {
    /// The plan for the next list. The last one took `effort` blocks for each particle.
    pub fn next(self, particles: &Arrays, effort: f32, clock: Clock) -> Self {
        let (mut sample, mut count) = ([0; SAMPLE], 0);
        let step = particles.len().div_ceil(SAMPLE).max(1);
        for start in (0..particles.len()).step_by(step) {
            if let Some(index) = (start..particles.len()).take(step).find(|&index| !particles.badges[index].is_gone()) {
                sample[count] = index;
                count += 1;
            }
        }
        if count == 0 {
            return Self { horizon: clock.remaining, reach: 1.0, ..Self::default() };
        }
        let sorted = |value: &dyn Fn(usize) -> f32| {
            let mut values = [0.0; SAMPLE];
            values.iter_mut().zip(&sample[..count]).for_each(|(slot, &index)| *slot = value(index));
            values[..count].sort_unstable_by_key(|value| value.to_bits());
            values
        };
        let radius = |index: usize| particles.offset[index].w();
        let speed = |index: usize| particles.motion[index].xyz().length();

        let typical_radius = sorted(&radius)[count / 2];
        let pull = sorted(&|index| particles.drive[index].xyz().length())[count * 9 / 10];
        let typical_pull = if pull > 0.0 { pull } else { f32::INFINITY };
        let growth = match effort {
            effort if effort < EFFORT[0] && self.hurried => 1.5,
            effort if effort > EFFORT[1] => 0.5,
            _ => 1.0,
        };
        let stride = (self.stride * growth).max(SHORTEST_STRIDE);
        let pace = sorted(&|index| speed(index) / radius(index))[count * 9 / 10] * clock.h;
        let lists = clock.remaining.div_ceil(((stride / pace) as u32).max(1));
        let horizon = clock.remaining.div_ceil(lists);
        let span = horizon as f32 * clock.h;

        let reaches = sorted(&|index| {
            let blur = BLUR * particles.anchor[index].xyz().abs().max_element();
            radius(index) + SKIN * radius(index).min(typical_radius) + blur + speed(index) * (0.5 * span)
        });
        let filters = || sample[..count].iter().map(|&index| particles.badges[index].filter);
        let is_most = |filter: Filter| 4 * filters().filter(|&other| other == filter).count() > 3 * count;
        let passive = filters().take(4).find(|&filter| !filter.meets(filter) && is_most(filter));

        // Keeping the columns where they were keeps the particles nearly sorted.
        let wanted = cheapest_reach(&reaches[..count]) * 1.02;
        let reach = if (wanted..1.15 * wanted).contains(&self.reach) { self.reach } else { 1.06 * wanted };
        Self { typical_radius, typical_pull, horizon, span, reach, passive, stride, hurried: lists > 1 }
    }

    /// Whether a loaded plan could be one for substeps of this clock.
    #[cfg(feature = "save")]
    pub fn is_sound(&self, clock: Clock) -> bool {
        let lengths = [self.typical_radius, self.reach, self.stride];
        self.horizon <= clock.step.substeps
            && [0.0, self.horizon as f32 * clock.h].contains(&self.span)
            && self.typical_pull >= 0.0
            && lengths.iter().all(|length| (0.0..=f32::MAX).contains(length))
    }

    /// The paths of particles that start at `anchor`.
    #[inline(always)]
    pub fn paths<S: Simd>(&self, anchor: Wide3<S>, velocity: Wide3<S>, radius: Wide<S>) -> Paths<S> {
        let middle = anchor + velocity * (0.5 * self.span);
        let size = min(radius, splat(radius.simd, self.typical_radius)) + middle.max_magnitude() * (BLUR / SKIN);
        Paths { middle, radius: radius + size * SKIN, size }
    }

    /// The largest [`Paths::size`] of any particle `distance` from the origin.
    pub fn size_at(&self, distance: f32) -> f32 {
        self.typical_radius + distance * (BLUR / SKIN)
    }
}

/// The one of the ascending `reaches` to make the columns for. Columns too wide for a particle hold more candidates,
/// with the cube of the ratio; particles too wide for the columns search for themselves.
fn cheapest_reach(reaches: &[f32]) -> f32 {
    let (mut best, mut crowding, mut previous) = ((f32::INFINITY, reaches[0]), 0.0, reaches[0]);
    for (index, &reach) in reaches.iter().enumerate() {
        let ratio = reach / std::mem::replace(&mut previous, reach);
        crowding = crowding * ratio * ratio * ratio + 0.25;
        let cost = crowding + (reaches.len() - 1 - index) as f32 * OVERSIZED_COST;
        if cost < best.0 {
            best = (cost, reach);
        }
    }
    best.1
}
