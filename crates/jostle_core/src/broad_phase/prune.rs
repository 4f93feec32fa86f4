//! Keeps the candidates that can touch, and ranks them by how hard they are likely to.

use super::SKIN;
use crate::arrays::Arrays;
use crate::contact::support::CRUSH_DEPTH;
use crate::narrow_phase::{Pairs, RANKS};
use crate::simd::*;
use crate::springs::Knots;

/// The gaps, in radii, at which one rank ends and the next begins: crushed, overlapping, touching and apart.
const RANK_GAPS: [f32; RANKS - 1] = [-0.06, -0.02, 0.01];

/// More later partners than spheres of one size can give a particle without overlapping.
const MANY_PARTNERS: usize = 16;

/// A particle with that many is in a crowd if this many of about its own size are deep inside it.
const CROWD: usize = 4;

/// Whether two particles push each other: their layers match, contacts move at least one, one is awake, and no
/// link spares them.
#[inline(always)]
pub(crate) fn collide(particles: &Arrays, knots: &Knots, a: usize, b: usize) -> bool {
    let (own, other) = (&particles.badges[a], &particles.badges[b]);
    own.filter.meets(other.filter)
        & !(own.stand_in & other.stand_in)
        & (particles.motion[a].w() + particles.motion[b].w() > 0.0)
        & !knots.spares(own.key, other.key)
}

/// What decides whether a candidate is kept.
#[derive(Clone, Copy)]
pub(super) struct Sieve<'a> {
    pub particles: &'a Arrays,
    pub knots: &'a Knots,
    /// Each particle is expected to follow its row of this for `span` seconds.
    pub course: &'a [Row],
    pub span: f32,
    /// Whether pairs must be checked to [`collide`].
    pub choosy: bool,
}

impl Sieve<'_> {
    /// Keeps the pairs from number `from` on that come within a skin of each other, and gives them their ranks.
    #[inline(always)]
    pub fn prune<S: Simd>(self, simd: S, pairs: &mut Pairs, from: usize) {
        let Self { particles, knots, course, span, choosy } = self;
        let (count, mut kept) = (pairs.len(), from);
        let [owners, partners, ranks] = pairs.resize(count + LANES);
        owners[count..].fill(0);
        partners[count..].fill(0);
        for first in (from..count).step_by(LANES) {
            let (a, b) = (padded(&owners[first..first + LANES]), padded(&partners[first..first + LANES]));
            let ends = Ends::new(simd, &a, &b, course.len());
            let (own, other) = std::hint::black_box(&ends).get(simd);
            let (apart, reach) = own.gather_relative(other, &particles.anchor);
            let (closing, sizes) = other.gather_relative(own, course);
            let time = min(positive(apart.dot(closing)) / (closing.length_squared() + TINY), splat(simd, span));
            let nearest = (apart - closing * time).length_squared();
            let mut near = nearest.simd_lt(reach * reach) & counting_from(simd, first).simd_lt(count as u32);
            if choosy {
                // With no branch on what they find, the lanes' cache misses overlap.
                let mut meets = 0;
                for lane in 0..LANES {
                    meets |= u64::from(collide(particles, knots, a[lane] as usize, b[lane] as usize)) << lane;
                }
                near &= Mask::from_bitmask(simd, meets);
            }
            let mut rank = WideIndex::splat(simd, 0);
            for gap in RANK_GAPS {
                let limit = reach + sizes * (0.5 * gap - SKIN);
                rank -= nearest.simd_gt(limit * limit).to_vector().cast_unsigned();
            }
            WideIndex::load_array(simd, a).compress(near).store_slice(&mut owners[kept..kept + LANES]);
            WideIndex::load_array(simd, b).compress(near).store_slice(&mut partners[kept..kept + LANES]);
            rank.compress(near).store_slice(&mut ranks[kept..kept + LANES]);
            kept += near.to_bitmask().count_ones() as usize;
        }
        let (early, late) = (&owners[from..kept], owners.get(from + MANY_PARTNERS..kept).unwrap_or_default());
        if early.iter().zip(late).fold(false, |any, (early, late)| any | (early == late)) {
            kept = thin_crowds(particles, [owners, partners, ranks].map(|array| &mut array[from..kept])) + from;
        }
        pairs.resize(kept);
    }
}

/// Leaves each particle in a crowd with a few of those that are deep inside it, and of any much larger ones. Returns
/// how many pairs are left.
///
/// Only particles spawned on top of each other make a crowd. They part from those that they keep, and find the rest
/// later, so its memory grows with its number and not with the square.
#[cold]
fn thin_crowds(particles: &Arrays, mut pairs: [&mut [u32]; 3]) -> usize {
    let sphere = |index: u32| (particles.anchor[index as usize].xyz(), particles.offset[index as usize].w());
    let (mut first, mut kept) = (0, 0);
    while let Some(&owner) = pairs[0].get(first) {
        let ((centre, radius), end) = (sphere(owner), first + pairs[0][first..].partition_point(|&it| it == owner));
        let is_deep = |(at, size): (glam::Vec3, f32)| at.distance(centre) < (2.0 - CRUSH_DEPTH) * size.min(radius);
        let crowded = end - first > MANY_PARTNERS
            && pairs[1][first..end].iter().filter(|&&other| is_deep(sphere(other))).nth(CROWD - 1).is_some();
        let mut room = [CROWD + CROWD / 2; 2];
        for nth in std::mem::replace(&mut first, end)..end {
            let other = sphere(pairs[1][nth]);
            let is_large = other.1 > 2.0 * radius;
            if !crowded || (is_large || is_deep(other)) && room[usize::from(is_large)] > 0 {
                room[usize::from(is_large)] -= usize::from(crowded);
                pairs.iter_mut().for_each(|array| array[kept] = array[nth]);
                kept += 1;
            }
        }
    }
    kept
}
