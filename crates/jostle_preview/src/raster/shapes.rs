//! A scene's spheres and triangles in a camera's space, each with a number: the spheres first.

use super::View;
use crate::scene::{Lines, Scene};
use glam::{Vec2, Vec3A};

/// The smallest radius that is drawn, in pixels, so that points and distant particles can be seen.
const SMALLEST_RADIUS: f32 = 0.8;

/// Lines are drawn this many pixels' worth nearer than they are, so that one on a surface is not lost in it.
const LINE_LIFT: f32 = 2.0;

#[derive(Clone, Copy)]
pub(crate) struct Sphere {
    pub centre: Vec3A,
    pub radius: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    /// Indices into [`Shapes::vertices`].
    pub corners: [u32; 3],
    /// The index of its instance or, past those, of its lines.
    pub owner: u32,
}

pub(crate) enum Shape<'a> {
    Sphere(&'a Sphere),
    Triangle(&'a Triangle),
}

#[derive(Default)]
pub(crate) struct Shapes {
    spheres: Vec<Sphere>,
    triangles: Vec<Triangle>,
    vertices: Vec<Vec3A>,
    /// The first vertex of each instance.
    pub first_vertices: Vec<u32>,
}

impl Shapes {
    /// The things that cast shadows: particles and meshes.
    pub fn solids(scene: &Scene, view: &View) -> Self {
        let mut shapes = Self::default();
        let sphere =
            |centre: glam::Vec3, radius| Sphere { centre: view.from_world.transform_point3a(centre.into()), radius };
        shapes.spheres.extend(scene.balls.iter().map(|ball| sphere(ball.centre, ball.radius)));
        for (instance, owner) in scene.instances.iter().zip(0..) {
            let (first, place) = (shapes.vertices.len() as u32, view.from_world * instance.place);
            shapes.first_vertices.push(first);
            shapes.vertices.extend(instance.mesh.positions().iter().map(|&at| place.transform_point3a(at.into())));
            let triangle = |corners: &[u32; 3]| Triangle { corners: corners.map(|index| first + index), owner };
            shapes.triangles.extend(instance.mesh.triangles().iter().map(triangle));
        }
        shapes
    }

    /// All that a camera sees.
    pub fn visible(scene: &Scene, view: &View) -> Self {
        let mut shapes = Self::solids(scene, view);
        for sphere in &mut shapes.spheres {
            sphere.radius = sphere.radius.max(SMALLEST_RADIUS * view.pixel_at(sphere.centre.z));
        }
        for (lines, owner) in scene.lines.iter().zip(scene.instances.len() as u32..) {
            shapes.add_lines(lines, owner, view);
        }
        shapes
    }

    /// Each line is a strip of two triangles that faces the camera.
    fn add_lines(&mut self, lines: &Lines, owner: u32, view: &View) {
        let in_view = |ends: &[glam::Vec3; 2]| view.clip(ends.map(|end| view.from_world.transform_point3a(end.into())));
        for ends in lines.segments.iter().filter_map(in_view) {
            let across =
                (view.project(ends[1]) - view.project(ends[0])).perp().normalize_or(Vec2::X) * 0.5 * lines.width;
            let first = self.vertices.len() as u32;
            for end in ends {
                let depth = end.z - LINE_LIFT * view.pixel_at(end.z);
                self.vertices.extend([across, -across].map(|side| {
                    let (origin, direction) = view.ray(view.project(end) + side);
                    origin + direction * depth
                }));
            }
            let triangle = |corners: [u32; 3]| Triangle { corners: corners.map(|index| first + index), owner };
            self.triangles.extend([[0, 1, 2], [2, 1, 3]].map(triangle));
        }
    }

    pub fn len(&self) -> usize {
        self.spheres.len() + self.triangles.len()
    }

    #[inline]
    pub fn get(&self, number: u32) -> Shape<'_> {
        match self.spheres.get(number as usize) {
            Some(sphere) => Shape::Sphere(sphere),
            None => Shape::Triangle(&self.triangles[number as usize - self.spheres.len()]),
        }
    }

    #[inline]
    pub fn corners(&self, triangle: &Triangle) -> [Vec3A; 3] {
        triangle.corners.map(|index| self.vertices[index as usize])
    }

    /// The corners of a rectangle in the picture that holds a shape, and the shape's least depth.
    pub fn outline(&self, number: u32, view: &View) -> Option<([Vec2; 2], f32)> {
        let (mut low, mut high, mut nearest) = (Vec2::INFINITY, Vec2::NEG_INFINITY, f32::INFINITY);
        let mut include = |point: Vec3A| {
            let place = view.project(point);
            (low, high, nearest) = (low.min(place), high.max(place), nearest.min(point.z));
        };
        match self.get(number) {
            Shape::Sphere(&Sphere { centre, radius }) => {
                for end in view.clip([centre - Vec3A::Z * radius, centre + Vec3A::Z * radius])? {
                    [-radius, radius].into_iter().for_each(|side| include(end + Vec3A::new(side, side, 0.0)));
                }
            }
            Shape::Triangle(triangle) => match self.corners(triangle) {
                corners if !corners.iter().all(|corner| corner.is_finite()) => return None,
                corners if corners.iter().all(|corner| corner.z >= view.near) => corners.into_iter().for_each(include),
                [a, b, c] => {
                    [[a, b], [b, c], [c, a]].into_iter().filter_map(|edge| view.clip(edge)).flatten().for_each(include)
                }
            },
        }
        (nearest <= view.far && nearest.is_finite()).then_some(([low, high], nearest))
    }
}
