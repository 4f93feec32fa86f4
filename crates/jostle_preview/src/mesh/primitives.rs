//! The usual shapes, centred on the origin and upright along Y. Lengths are full ones, in metres.

use super::{Data, Mesh};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

/// Segments around a round shape whose detail is not given.
const AROUND: u32 = 48;

/// The most segments around a round shape.
const MOST_AROUND: u32 = 2048;

/// A point of an outline, as its distance from the axis and its height, and the outline's normal there.
type Knot = (Vec2, Vec2);

impl Mesh {
    /// A rectangle that faces +Y.
    pub fn plane(x: f32, z: f32) -> Self {
        let mut data = Data::default();
        data.add_face(Vec3::ZERO, Vec3::X * x, Vec3::NEG_Z * z);
        Self(Arc::new(data))
    }

    /// A box.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        let (size, mut data) = (Vec3::new(x, y, z), Data::default());
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z };
            data.add_face(0.5 * normal * size, up.cross(normal) * size, up * size);
        }
        Self(Arc::new(data))
    }

    /// A sphere with `segments` around its equator, from 4 to 2,048, and about the square of that in triangles.
    pub fn sphere(radius: f32, segments: u32) -> Self {
        let segments = segments.clamp(4, MOST_AROUND);
        turned(&[arc(Vec2::ZERO, radius, -0.5 * PI, 0.5 * PI, segments / 2).collect()], segments)
    }

    /// A cylinder of `length` between two half spheres.
    pub fn capsule(radius: f32, length: f32) -> Self {
        let end = Vec2::Y * 0.5 * length;
        let outline = arc(-end, radius, -0.5 * PI, 0.0, AROUND / 4).chain(arc(end, radius, 0.0, 0.5 * PI, AROUND / 4));
        turned(&[outline.collect()], AROUND)
    }

    /// A closed cylinder.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        let half = 0.5 * height;
        turned(&straight(&[(0.0, -half), (radius, -half), (radius, half), (0.0, half)]), AROUND)
    }

    /// A closed cone with its tip up.
    pub fn cone(radius: f32, height: f32) -> Self {
        turned(&straight(&[(0.0, -0.5 * height), (radius, -0.5 * height), (0.0, 0.5 * height)]), AROUND)
    }

    /// An outline turned about Y, as on a lathe. Each point is its distance from the axis and its height, from the
    /// bottom up. It has a ring of vertices for each, and so can bend.
    pub fn lathe(outline: &[Vec2], segments: u32) -> Self {
        let knot = |nth: usize| {
            let along = outline[(nth + 1).min(outline.len() - 1)] - outline[nth.saturating_sub(1)];
            (outline[nth], -along.perp().normalize_or_zero())
        };
        let knots = (outline.len() > 1).then(|| (0..outline.len()).map(knot).collect());
        turned(knots.as_slice(), segments.clamp(3, MOST_AROUND))
    }

    /// A ring of `radius`, made of a tube of `tube_radius`.
    pub fn torus(radius: f32, tube_radius: f32) -> Self {
        turned(&[arc(Vec2::X * radius, tube_radius, -PI, PI, AROUND / 2).collect()], AROUND)
    }
}

fn arc(centre: Vec2, radius: f32, from: f32, to: f32, segments: u32) -> impl Iterator<Item = Knot> {
    (0..=segments).map(move |k| {
        let normal = Vec2::from_angle(from + (to - from) * k as f32 / segments as f32);
        (centre + normal * radius, normal)
    })
}

fn straight(corners: &[(f32, f32)]) -> Vec<Vec<Knot>> {
    let side = |pair: &[(f32, f32)]| {
        let (from, to) = (Vec2::from(pair[0]), Vec2::from(pair[1]));
        let normal = (from - to).perp().normalize_or_zero();
        vec![(from, normal), (to, normal)]
    };
    corners.windows(2).map(side).collect()
}

/// Turns smooth outlines about Y, as on a lathe. The texture goes once around, and once along each outline.
fn turned(outlines: &[Vec<Knot>], around: u32) -> Mesh {
    let mut data = Data::default();
    for outline in outlines {
        data.add_grid(around, outline.len() as u32 - 1, |column, row| {
            let (sin, cos) = ((column % around) as f32 / around as f32 * TAU - PI).sin_cos();
            let turn = |flat: Vec2| Vec3::new(flat.x * sin, flat.y, flat.x * cos);
            (turn(outline[row as usize].0), turn(outline[row as usize].1))
        });
    }
    Mesh(Arc::new(data))
}

impl Data {
    fn add_face(&mut self, centre: Vec3, across: Vec3, up: Vec3) {
        let normal = across.cross(up).normalize_or_zero();
        self.add_grid(1, 1, |column, row| (centre + across * (column as f32 - 0.5) + up * (row as f32 - 0.5), normal));
    }

    /// Adds a grid of cells, given the position and the normal at each of its corners.
    fn add_grid(&mut self, columns: u32, rows: u32, corner: impl Fn(u32, u32) -> (Vec3, Vec3)) {
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let (index, (position, normal)) = (self.positions.len() as u32, corner(column, row));
            self.positions.push(position);
            self.normals.push(normal);
            self.uvs.push(Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32));
            if row < rows && column < columns {
                let above = index + columns + 1;
                self.triangles.extend([[index, index + 1, above + 1], [index, above + 1, above]]);
            }
        }
    }
}
