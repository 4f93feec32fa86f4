//! Wavefront OBJ files.

use super::polygon::triangulate;
use crate::{Error, Mesh};
use glam::{Vec2, Vec3};
use std::collections::HashMap;
use std::path::Path;

impl Mesh {
    /// Reads all the objects of a Wavefront OBJ file as one mesh. Its faces may be concave. Its materials, colours,
    /// points, lines and curves are ignored.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(Error::reading(path))?;
        Self::from_obj(&encoding_rs::UTF_8.decode(&bytes).0).map_err(Error::reading(path))
    }

    /// Reads the text of a Wavefront OBJ file, as [`open`](Self::open) does.
    pub fn from_obj(text: &str) -> Result<Self, Error> {
        let mut obj = Obj::default();
        for (line, words) in statements(text) {
            obj.read(line, &words).map_err(at_line(line))?;
        }
        obj.into_mesh()
    }
}

fn at_line(line: usize) -> impl Fn(String) -> Error {
    move |problem| Error::Mesh(format!("{problem}, at line {line}"))
}

/// The first line and the words of each statement. A `#` starts a comment, and a `\` at its end continues a line.
fn statements(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let mut lines = (1..).zip(text.trim_start_matches('\u{FEFF}').lines().flat_map(|line| line.split('\r')));
    std::iter::from_fn(move || {
        let (mut first, mut words) = (None, Vec::new());
        for (number, line) in lines.by_ref() {
            first.get_or_insert(number);
            let code = line.split_once('#').map_or(line, |(code, _)| code).trim_end();
            words.extend(code.trim_end_matches('\\').split_whitespace());
            if !code.ends_with('\\') {
                break;
            }
        }
        Some((first?, words))
    })
}

/// The statements that have been read so far.
#[derive(Default)]
struct Obj {
    positions: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// Each with its line. They are looked up at the end, since a face may come before its vertices.
    faces: Vec<(usize, Vec<Corner>)>,
}

/// A face's indices for one corner, counting from 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: usize,
    uv: Option<usize>,
    normal: Option<usize>,
}

impl Obj {
    fn read(&mut self, line: usize, words: &[&str]) -> Result<(), String> {
        match words {
            ["v", rest @ ..] => match Vec3::from(numbers(rest, 3)?) {
                position if position.is_finite() => self.positions.push(position),
                position => return Err(format!("a vertex is at {position}")),
            },
            ["vt", rest @ ..] => self.uvs.push(Vec2::from(numbers(rest, 1)?)),
            ["vn", rest @ ..] => self.normals.push(Vec3::from(numbers(rest, 3)?)),
            ["f" | "fo", rest @ ..] => {
                let corners = rest.iter().map(|word| self.corner(word)).collect::<Result<_, _>>()?;
                self.faces.push((line, corners));
            }
            _ => {}
        }
        Ok(())
    }

    /// From `v`, `v/vt`, `v//vn` or `v/vt/vn`. A negative index counts back from the latest.
    fn corner(&self, word: &str) -> Result<Corner, String> {
        let malformed = || format!("`{word}` is not a corner of a face, such as `1`, `1/2`, `1//3` or `1/2/3`");
        let mut parts = word.splitn(3, '/');
        let mut index = |count: usize| {
            let Some(part) = parts.next().filter(|part| !part.is_empty()) else { return Ok(None) };
            let index: isize = part.parse().map_err(|_| malformed())?;
            let index = if index < 0 { (count + 1).saturating_add_signed(index) } else { index as usize };
            Ok::<_, String>(Some(index))
        };
        let position = index(self.positions.len())?.ok_or_else(malformed)?;
        Ok(Corner { position, uv: index(self.uvs.len())?, normal: index(self.normals.len())? })
    }

    /// Corners with the same indices become one vertex.
    fn into_mesh(self) -> Result<Mesh, Error> {
        let (mut positions, mut uvs, mut normals, mut triangles) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut known = HashMap::new();
        for (line, corners) in self.faces.iter().filter(|(_, corners)| corners.len() > 2) {
            let vertex = |corner: &Corner| {
                let vertex = *known.entry(*corner).or_insert(positions.len());
                if vertex == positions.len() {
                    positions.push(look_up(&self.positions, corner.position, "vertex")?);
                    uvs.push(attribute(&self.uvs, corner.uv, "texture coordinate")?);
                    normals.push(attribute(&self.normals, corner.normal, "normal")?);
                }
                Ok(vertex)
            };
            let face: Vec<usize> = corners.iter().map(vertex).collect::<Result<_, _>>().map_err(at_line(*line))?;
            let outline: Vec<Vec3> = face.iter().map(|&vertex| positions[vertex]).collect();
            triangles.extend(triangulate(&outline).into_iter().map(|corners| corners.map(|nth| face[nth] as u32)));
        }
        if triangles.is_empty() {
            return Err(Error::Mesh("it has no faces".into()));
        }
        Mesh::new(positions, triangles)?.with_normals(normals)?.with_uvs(uvs)
    }
}

/// The first `N` of at least `least` numbers. Missing ones are zero, and further ones are a weight or a colour.
fn numbers<const N: usize>(words: &[&str], least: usize) -> Result<[f32; N], String> {
    let mut numbers = [0.0; N];
    for (nth, word) in words.iter().enumerate() {
        let number = word.parse().map_err(|_| format!("`{word}` is not a number, such as `1.5`"))?;
        if nth < N {
            numbers[nth] = number;
        }
    }
    if words.len() < least { Err(format!("there are {} of {least} coordinates", words.len())) } else { Ok(numbers) }
}

fn look_up<T: Copy>(list: &[T], index: usize, what: &str) -> Result<T, String> {
    let found = index.checked_sub(1).and_then(|nth| list.get(nth));
    found.copied().ok_or_else(|| format!("a {what} index is out of bounds: they go from 1 to {}", list.len()))
}

/// Zero where a corner has none. Some programs write indices into a list that they leave out.
fn attribute<T: Copy + Default>(list: &[T], index: Option<usize>, what: &str) -> Result<T, String> {
    index.filter(|_| !list.is_empty()).map_or(Ok(T::default()), |index| look_up(list, index, what))
}
