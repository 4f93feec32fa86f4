//! Where two convex pieces touch: parry finds the direction, and a face that looks that way is clipped.

use super::feature::{Feature, Piece};
use arrayvec::ArrayVec;
use glam::Vec3;
use parry3d::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};

/// The most points of a patch.
pub(crate) const POINTS: usize = 4;

/// A face whose normal is this like the direction found is what touches: within 2°. Taking its normal leaves none of
/// the search's rounding, which would keep stacks awake.
const FACING: f32 = 0.9994;

/// How far off a search is made again, as a share of the body's thickness.
const LIFT: f32 = 0.02;

/// Directions that part two pieces by within this share of that are as good as each other.
const EVEN: f32 = 1e-4;

/// The most steps towards the moment of touch. Two or three are usual.
const MOST_STEPS: usize = 12;

/// A point of the body's surface, and its gap to the other piece along the normal.
pub(crate) type Point = (Vec3, f32);

/// parry's answer, whose memory is used again.
pub(crate) type Found = ContactManifold<(), ()>;

/// The touch of a body's piece on another.
#[derive(Clone)]
pub(crate) struct Patch {
    /// Towards the body.
    pub normal: Vec3,
    pub points: ArrayVec<Point, POINTS>,
    /// Whether the normal is that of a face of the other piece.
    pub flat: bool,
}

impl Patch {
    /// The points of `own` that are within `margin` of `other`, if there are any. `size` is the body's thickness.
    ///
    /// The direction is the one that parts the two the most, among their faces and what parry's search finds. That
    /// search is lost where round shapes only just touch, and may even point backwards, so it is then made again from
    /// a little way off. If that fails too, the way between their middles serves.
    pub fn between(own: Piece, other: Piece, (margin, size): (f32, f32), found: &mut Found) -> Option<Self> {
        let lift = LIFT * size;
        let mut searched = Self::search(own, other, (margin, Vec3::ZERO), found);
        let parting = |normal: Vec3| own.parting(other, normal);
        searched.take_if(|patch| parting(patch.normal) < parting(-patch.normal));
        let toward = searched.as_ref().map_or_else(|| other.toward(own.middle()), |patch| patch.normal);
        let (theirs, ours) = (other.feature(toward), own.feature(-toward));
        let faces = other.axes(toward).chain(own.axes(-toward).map(|axis| -axis));
        let faces = theirs.normal.into_iter().chain(ours.normal.map(|normal| -normal)).chain(faces);
        let face = faces
            .map(|normal| (parting(normal), normal))
            .reduce(|best, next| if next.0 > best.0 + EVEN * size { next } else { best });
        if face.is_some_and(|(gap, _)| gap > margin) {
            return None;
        }

        let is_sure = |patch: &Self| {
            parting(patch.normal) > (patch.gap() - (0.2 * patch.gap()).max(EVEN * size)).max(-0.1 * lift)
        };
        if !searched.as_ref().is_some_and(is_sure) {
            let ways = [toward, other.toward(own.middle()), -own.toward(other.middle())].map(|way| (parting(way), way));
            let (gap, way) = ways.into_iter().chain(face).max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are ways");
            let again = Self::search(own, other, (margin, way * (lift - gap.clamp(-size, 0.0))), found);
            searched =
                [searched, again].into_iter().flatten().max_by(|a, b| parting(a.normal).total_cmp(&parting(b.normal)));
            if searched.as_ref().is_none_or(|patch| parting(patch.normal) < gap - lift) {
                let point = own.nearest(other.nearest(own.middle()));
                searched = Self::of(way, std::iter::once((point, gap)), margin, false);
            }
        }
        let facing = |&(gap, normal): &(f32, Vec3)| match &searched {
            Some(patch) => patch.normal.dot(normal) > FACING || gap > parting(patch.normal) - EVEN * size,
            None => gap > -margin,
        };
        let clipped = face.filter(facing).and_then(|(_, normal)| match other.feature(normal) {
            face if face.normal.is_some_and(|theirs| theirs.dot(normal) > 1.0 - 1e-6) => {
                Self::on_face(own, &face, margin)
            }
            _ => Self::on_face(other, &own.feature(-normal), margin).map(Self::swapped),
        });
        // Clipping can miss what only just reaches over an edge.
        match (clipped, searched) {
            (Some(clipped), Some(searched))
                if searched.gap().max(parting(searched.normal)) < clipped.gap() - lift
                    && searched.normal.dot(clipped.normal) > FACING =>
            {
                Some(searched)
            }
            (clipped, searched) => clipped.or(searched),
        }
    }

    /// parry's patch, as it is found with the body moved by `way`.
    fn search(own: Piece, other: Piece, (margin, way): (f32, Vec3), found: &mut Found) -> Option<Self> {
        found.clear();
        found.local_n1 = Vec3::ZERO;
        let (turn, reach) = (other.turn.transpose(), margin + way.length());
        let relative = Piece { origin: turn * (own.origin + way - other.origin), turn: turn * own.turn, ..own }.pose();
        DefaultQueryDispatcher
            .contact_manifold_convex_convex(&relative, other.shape, own.shape, None, None, reach, found)
            .ok()?;
        let normal = (other.turn * found.local_n1).try_normalize()?;
        let points =
            found.points.iter().map(|point| (own.origin + own.turn * point.local_p2, point.dist - way.dot(normal)));
        Self::of(normal, points, margin, false)
    }

    /// The points of a piece that are over a face, and within `margin` of it.
    pub(super) fn on_face(piece: Piece, face: &Feature, margin: f32) -> Option<Self> {
        let normal = face.normal?;
        let points = face.clip(normal, &piece.feature(-normal));
        Self::of(normal, points.iter().map(|&point| (point, (point - face.corners[0]).dot(normal))), margin, true)
    }

    /// The same, for a body that goes so far by `travel` that most of what is near it is not in its way. It is
    /// the patch at the moment when they come within `near`, if they do.
    pub fn ahead(
        own: Piece,
        other: Piece,
        (travel, near): (Vec3, f32),
        reach: (f32, f32),
        found: &mut Found,
    ) -> Option<Self> {
        // Each step goes as far as the gap along one direction allows, so it never goes past the first touch.
        let mut share = 0.0;
        for steps in 1.. {
            let (way, moved) = (travel * share, Piece { origin: own.origin + travel * share, ..own });
            let mut patch = Self::between(moved, other, reach, found)?;
            let (gap, closing) = (moved.parting(other, patch.normal), -travel.dot(patch.normal));
            if gap <= near || steps == MOST_STEPS {
                patch
                    .points
                    .iter_mut()
                    .for_each(|(point, gap)| (*point, *gap) = (*point - way, *gap - way.dot(patch.normal)));
                return Some(patch);
            }
            share += (gap - 0.5 * near) / closing;
            if closing <= 0.0 || share > 1.0 + 0.5 * near / closing {
                break;
            }
        }
        None
    }

    fn swapped(self) -> Self {
        let points = self.points.iter().map(|&(point, gap)| (point - self.normal * gap, gap)).collect();
        Self { normal: -self.normal, points, flat: false }
    }

    /// The least gap.
    pub fn gap(&self) -> f32 {
        self.points.iter().map(|&(_, gap)| gap).fold(f32::MAX, f32::min)
    }

    /// Keeps the four of the points within `margin` that span the most, the deepest among them.
    pub fn of(normal: Vec3, points: impl Iterator<Item = Point> + Clone, margin: f32, flat: bool) -> Option<Self> {
        let points = points.filter(|&(point, gap)| gap <= margin && point.is_finite());
        let best = |score: &dyn Fn(Point) -> f32| points.clone().max_by(|&a, &b| score(a).total_cmp(&score(b)));
        let deepest = best(&|(_, gap)| -gap)?;
        let furthest = best(&|(point, _)| point.distance_squared(deepest.0))?;
        // Of those that are about as deep, the outermost leaves the most area.
        let span = furthest.0.distance(deepest.0);
        let first =
            best(&|(point, gap)| if gap <= deepest.1 + 1e-3 * span { point.distance(furthest.0) } else { -1.0 })?;
        let side = |(point, _): Point| (furthest.0 - first.0).cross(point - first.0).dot(normal);
        let mut kept = ArrayVec::from_iter([first]);
        kept.extend((span > 0.0).then_some(furthest));
        let (left, right) = (best(&side)?, best(&|point| -side(point))?);
        kept.extend(
            [left, right]
                .into_iter()
                .zip([1.0, -1.0])
                .filter(|&(it, way)| way * side(it) > 1e-4 * span * span)
                .map(|it| it.0),
        );
        Some(Self { normal, points: kept, flat })
    }
}
