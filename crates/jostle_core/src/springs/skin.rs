//! A membrane in a net: the air drags on it, and it holds its volume.

use super::link::TieId;
use super::net::{Nodes, Surroundings};
use crate::Key;
use crate::arrays::Badge;
use crate::buffer::{Scratch, Snug};
use crate::clock::Clock;
use crate::field::Subjects;
use crate::simd::*;
use glam::{Vec3, Vec3A};
use std::ops::Range;

/// The furthest that pressure may throw a node in a substep, as a share of the distance to its neighbours. Without a
/// limit, what is crushed would burst.
const MOST_THROW: f32 = 0.1;

/// The error in a volume that is left, as a share of it. Lower keeps a jelly from coming to rest.
const SLOP: f32 = 2e-3;

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Skin {
    pub id: TieId,
    /// From the first of its nodes to the last, and its triangles among those.
    pub nodes: Range<usize>,
    pub triangles: Vec<[u32; 3]>,
    pub volume: Option<f32>,
    pub drag: f32,
    /// In the last substep, in pascals.
    pub pressure: f32,
    #[cfg_attr(feature = "save", serde(skip))]
    pub scratch: Scratch<Shape>,
}

/// How a skin lies, for each node in its range.
#[derive(Default)]
pub(super) struct Shape {
    /// How its volume grows as the node moves: the node's share of the area, along the normal.
    growth: Vec<Row>,
    /// The velocity of the air.
    air: Vec<Row>,
    volume: f32,
}

impl Skin {
    fn measure(&mut self, positions: &[Row], planar: bool) {
        let (Shape { growth, volume, .. }, positions) = (&mut *self.scratch, &positions[self.nodes.clone()]);
        growth.clear();
        growth.fit(positions.len());
        let (origin, mut sum) = (positions[0].whole(), 0.0);
        let mut add =
            |node: u32, part: Vec3A| growth[node as usize] = Row::from_whole(growth[node as usize].whole() + part, 0.0);
        for &corners in &self.triangles {
            let [a, b, c] = corners.map(|node| positions[node as usize].whole() - origin);
            let area = (b - a).cross(c - a) * 0.5;
            if planar {
                corners
                    .into_iter()
                    .zip([c - b, a - c, b - a])
                    .for_each(|(node, side)| add(node, Vec3A::Z.cross(side) * 0.5));
                sum += f64::from(area.z);
            } else {
                corners.into_iter().for_each(|node| add(node, area * (1.0 / 3.0)));
                sum += if self.volume.is_some() { f64::from(Vec3::from(area).dot(a.into())) / 3.0 } else { 0.0 };
            }
        }
        *volume = sum as f32;
    }

    /// Applies the air's drag, and the pressure of the last substep. The air is looked at when a step `starts`.
    #[inline(always)]
    pub fn press<S: Simd>(&mut self, simd: S, nodes: &mut Nodes, (keys, starts): (&[Key], bool), around: Surroundings) {
        if starts || self.volume.is_some() {
            self.measure(&nodes.position, around.clock.step.planar);
        }
        let (range, Shape { growth, air, .. }) = (self.nodes.clone(), &mut *self.scratch);
        let (motion, unaided) = (&mut nodes.motion[range.clone()], &mut nodes.unaided[range.clone()]);
        if starts {
            air.clear();
            air.fit(range.len());
            let store = around.store;
            if let Some((node, (set, index))) = range.clone().find_map(|node| Some((node, store.find(keys[node])?)))
                && !around.fields.is_empty()
            {
                let origin = Wide3::splat(simd, store[set].position(index) - nodes.position[node].xyz());
                let (badges, one): (&[Badge], _) = (&store[set].badges[index..=index], splat(simd, 1.0));
                for first in (0..range.len()).step_by(LANES) {
                    let position = load(simd, &nodes.position[range.clone()], first).0 + origin;
                    let subjects = Subjects { position, radius: one, lightness: one, badges };
                    crate::simd::store(air, first, subjects.air(around.fields), one);
                }
            }
        }
        for first in (0..range.len()).step_by(LANES) {
            let ((velocity, give), growth) = (load(simd, motion, first), load(simd, growth, first).0);
            let (normal, area) = growth.direction_and_length();
            let through = (load(simd, air, first).0 - velocity).dot(normal);
            // Taken implicitly, drag never carries a node past the air's own speed.
            let drag = through.abs() * area * give * self.drag;
            let change = normal * (through * drag / (drag + 1.0) + area * give * self.pressure);
            store(motion, first, velocity + change, give);
            store(unaided, first, load(simd, unaided, first).0 + change, give);
        }
    }

    /// Changes the pressure so that the volume stays, and shifts the nodes if it has drifted.
    pub fn hold_volume(&mut self, nodes: &mut Nodes, clock: Clock) {
        let Some(wanted) = self.volume else { return };
        let (growth, first) = (&self.scratch.growth, self.nodes.start);
        let (mut rate, mut give, mut most) = (0.0, 0.0, f32::MAX);
        for (growth, motion) in growth.iter().zip(&nodes.motion[first..]) {
            let area = growth.xyz().length();
            (rate, give) = (rate + growth.xyz().dot(motion.xyz()), give + area * area * motion.w());
            let spacing = if clock.step.planar { area } else { area.sqrt() };
            most = most.min(MOST_THROW * spacing * clock.rate / (area * motion.w()));
        }
        if give > 0.0 {
            let pressure = (self.pressure - rate / give).clamp(-most, most);
            let (change, lacking) =
                (pressure - std::mem::replace(&mut self.pressure, pressure), wanted - self.scratch.volume);
            let beyond =
                if lacking.abs() > 2.0 * SLOP * wanted { lacking - SLOP * wanted.copysign(lacking) } else { 0.0 };
            let shift = (beyond / give).clamp(-most * clock.h, most * clock.h);
            for (node, growth) in (first..).zip(growth) {
                let yielding = growth.xyz() * nodes.motion[node].w();
                nodes.motion[node].add_xyz(yielding * change);
                nodes.unaided[node].add_xyz(yielding * change);
                if shift != 0.0 {
                    nodes.shift_one(node, yielding * shift);
                }
            }
        }
    }
}
