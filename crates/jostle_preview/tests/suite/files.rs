//! What is written to disk, and read from it.

use crate::rig::*;
use std::path::Path;

/// Records two seconds of a ball that crosses the picture at 1 m/s, and returns the number of frames.
fn record(path: &Path, rate: u32) -> usize {
    let mut world = world_with((Particle, Position(Vec3::X * -1.0), Velocity(Vec3::X), GravityScale(0.0), RED));
    let mut recorder = Recorder::new(path, flooded(overhead())).unwrap();
    for _ in 0..2 * rate {
        jostle::step(&mut world, 1.0 / rate as f32);
        recorder.capture(&mut world, 1.0 / rate as f32).unwrap();
    }
    recorder.finish(&mut world).unwrap()
}

#[test]
fn a_gif_loops_at_true_speed_whatever_the_step() {
    let folder = tempfile::tempdir().unwrap();
    for rate in [7, 60, 144] {
        let path = folder.path().join("run.GIF");
        let count = record(&path, rate);
        let mut decoder = gif::DecodeOptions::new().read_info(std::fs::File::open(&path).unwrap()).unwrap();
        let (mut frames, mut time, mut canvas) = (0, 1.0 / rate as f32, vec![0; 200 * 200]);
        while let Some(frame) = decoder.read_next_frame().unwrap() {
            for (red, &index) in
                canvas.iter_mut().zip(&*frame.buffer).filter(|&(_, &index)| Some(index) != frame.transparent)
            {
                *red = frame.palette.as_ref().unwrap()[3 * usize::from(index)];
            }
            let columns: Vec<usize> = (0..200).filter(|x| canvas[100 * 200 + x] > 200).collect();
            assert_abs_diff_eq!(
                0.5 * (columns[0] + columns[columns.len() - 1] + 1) as f32,
                50.0 + 50.0 * time,
                epsilon = 1.2
            );
            assert!(frame.delay >= 2, "browsers slow a shorter frame down");
            (frames, time) = (frames + 1, time + 0.01 * f32::from(frame.delay));
        }
        assert_eq!((frames, decoder.repeat()), (count, gif::Repeat::Infinite));
    }
}

#[test]
fn a_png_is_the_last_frame_and_numbered_ones_are_every_frame() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!((record(&folder.path().join("end.png"), 6), record(&folder.path().join("f_###.png"), 6)), (1, 12));
    let open = |name| image::open(folder.path().join(name)).unwrap().into_rgb8();
    assert_eq!(at(&open("end.png"), 150, 100), RED.0);
    assert!(open("end.png") == open("f_011.png") && open("end.png") != open("f_000.png"));
}

#[test]
fn an_orbit_turns_the_camera_as_the_recording_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = world_with((Particle, Position(Vec3::X), RED));
    let camera = Camera::looking(Vec3::Z * 5.0, Vec3::ZERO).orthographic_with_height(4.0).orbiting(PI);
    let mut recorder = Recorder::new(folder.path().join("end.png"), flooded(camera)).unwrap();
    recorder.capture(&mut world, 1.0).unwrap();
    recorder.finish(&mut world).unwrap();
    assert_eq!(at(&image::open(folder.path().join("end.png")).unwrap().into_rgb8(), 50, 100), RED.0);
}

#[test]
fn a_recording_that_cannot_work_is_refused_at_once_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let plain = Preview::default;
    let cases = [
        ("run.mp4", plain(), ".png or .gif"),
        ("run", plain(), ".png or .gif"),
        ("missing/run.gif", plain(), "cannot write"),
        ("missing/run_#.png", plain(), "run_0.png"),
        ("run.png", plain().with_size(0, 10), "0×10"),
        ("run.gif", plain().with_size(100_000, 10), "8192"),
        ("run.png", plain().with_camera(Camera::looking(Vec3::ONE, Vec3::ONE)), "differ"),
        ("run.png", plain().with_camera(Camera::default().with_fov(45.0)), "radians"),
        ("run.png", plain().with_camera(Camera::default().with_clip(2.0, 1.0)), "near plane"),
    ];
    for (name, preview, cause) in cases {
        let error = Recorder::new(folder.path().join(name), preview).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";

#[test]
fn an_obj_file_reads_the_same_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let forms = [
        SQUARE.replace('\n', "\r\n").into_bytes(),
        SQUARE.replace('\n', "\r").into_bytes(),
        format!("\u{FEFF}{SQUARE}").into_bytes(),
        utf16(format!("\u{FEFF}{SQUARE}")),
        [b"# caf\xE9\nmtllib missing.mtl\nusemtl red\n", SQUARE.replace('\n', " # note\n\n").as_bytes()].concat(),
        SQUARE.replace("1 2 3 4", "-4\t-3 \\\n -2 -1").into_bytes(),
    ];
    let clean = Mesh::from_obj(SQUARE).unwrap();
    assert_eq!((clean.positions()[2], clean.triangles()), (Vec3::new(1.0, 1.0, 0.0), &[[0, 1, 2], [0, 2, 3]][..]));
    for (nth, form) in forms.iter().enumerate() {
        std::fs::write(folder.path().join("square.obj"), form).unwrap();
        let mesh = Mesh::open(folder.path().join("square.obj")).unwrap();
        assert_eq!((mesh.positions(), mesh.triangles()), (clean.positions(), clean.triangles()), "form {nth}");
    }
}

#[test]
fn an_obj_file_keeps_its_normals_and_texture_coordinates() {
    let mesh =
        Mesh::from_obj("v 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0.25 1\nvn 0 0 2\nf 1/1/1 2/1/1 3/1/1\no bare\nf 3 2 1").unwrap();
    assert_eq!((mesh.normals()[0], mesh.uvs()[0], mesh.normals()[3]), (Vec3::Z, Vec2::new(0.25, 1.0), Vec3::ZERO));
}

#[test]
fn an_obj_file_may_use_the_rarer_forms_of_its_statements() {
    let clean = Mesh::from_obj(SQUARE).unwrap();
    for form in [
        format!("{SQUARE}l 1 2 3 4 1\np 1 2 3\nf 1 2\nvp 0.5\ncurv 0 1 1 2"),
        format!("\u{FEFF}{SQUARE}usemtl\nmtllib\ng\no\ns off"),
        format!("f 1 2 3 4\n{}", SQUARE.replace("f 1 2 3 4", "")),
        format!("vt 0.5\nvt 0 1 0\n{}", SQUARE.replace("1 2 3 4", "1/1 2/-1/ 3// 4")),
        SQUARE.replace("1 2 3 4", "1/1/1 2/2/2 3/3/3 4/4/4"),
        SQUARE.replace("v 1 0 0", "v 1 0 0 1").replace("v 1 1 0", "  v +1. 1E0 .0 1 0.5 0 1"),
        SQUARE.replace("f 1 2", "fo 1 \\ \r\n2"),
    ] {
        let mesh = Mesh::from_obj(&form).unwrap();
        assert_eq!((mesh.positions(), mesh.triangles()), (clean.positions(), clean.triangles()), "{form}");
    }
}

#[test]
fn a_concave_face_keeps_its_area_and_its_winding_from_any_corner_in_any_plane() {
    let dart = [[0, 0], [2, 1], [4, 0], [2, 3]];
    let comb = [[0, 0], [2, 0], [5, 0], [5, 3], [4, 3], [4, 1], [3, 1], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    let frame = [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]];
    let turns = [Vec3::ZERO, Vec3::X * 1.5, Vec3::Y * -1.6, Vec3::Y * 3.0, Vec3::new(0.7, 2.0, -0.4)];
    for (outline, area) in [(&dart[..], 4.0), (&comb, 11.0), (&frame, 8.0)] {
        for (turn, first) in turns.into_iter().flat_map(|turn| (0..outline.len()).map(move |first| (turn, first))) {
            let turn = Quat::from_scaled_axis(turn);
            let corners = outline.iter().map(|&[x, y]| turn * Vec3::new(x as f32, y as f32, 2.0));
            let mut text: String = corners.map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).collect();
            text.push('f');
            text.extend((0..outline.len()).map(|nth| format!(" {}", (first + nth) % outline.len() + 1)));

            let mesh = Mesh::from_obj(&text).unwrap();
            let triangles = mesh.triangles().iter().map(|corners| corners.map(|nth| mesh.positions()[nth as usize]));
            let areas = triangles.map(|[a, b, c]| 0.5 * (b - a).cross(c - a).dot(turn * Vec3::Z));
            let (signed, covered) = areas.fold((0.0, 0.0), |sums, area| (sums.0 + area, sums.1 + area.abs()));
            assert!((signed - area).abs() < 1e-4 && (covered - area).abs() < 1e-4, "{covered} of {area}: {text}");
        }
    }
}

#[test]
fn a_broken_mesh_or_texture_names_its_cause() {
    let obj = |text: String| Mesh::from_obj(&text).unwrap_err().to_string();
    assert!(obj(SQUARE.replace("1 1 0", "1 1,5 0")).contains("line 3"));
    assert!(obj(SQUARE.replace("3 4", "3 9")).contains("out of bounds"));
    for corners in ["3 0", "3 -5", "3 4/x", "3 /1", "3 4/1/1/1"] {
        assert!(obj(SQUARE.replace("3 4", corners).replace('\n', "\r\n")).contains("line 5"), "{corners}");
    }
    assert!(obj(SQUARE.replace("1 1 0", "1 1")).contains("2 of 3 coordinates, at line 3"));
    assert!(obj(SQUARE.replace("1 1 0", "1 nan 0")).contains("NaN"));
    assert!(obj("hello".into()).contains("no faces"));
    assert!(Mesh::new(vec![Vec3::ZERO], vec![[0, 0, 5]]).unwrap_err().to_string().contains("vertex 5"));
    assert!(Mesh::plane(1.0, 1.0).with_uvs(vec![]).unwrap_err().to_string().contains("4 vertices and 0"));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wall.png");
    assert!(Texture::open(&path).err().unwrap().to_string().contains("wall.png"));
    std::fs::write(&path, b"\x89PNG\r\n\x1a\n cut short").unwrap();
    assert!(Texture::open(&path).err().unwrap().to_string().contains("cannot read"));
    assert!(Texture::from_image(&RgbImage::new(0, 4)).is_err());
}

#[test]
fn an_image_file_lies_upright_on_a_mesh() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("corner.png");
    RgbImage::from_fn(9, 7, |x, y| if x < 4 && y < 3 { [255, 0, 0] } else { [0, 255, 0] }.into()).save(&path).unwrap();
    let material = Material::textured(Texture::open(&path).unwrap(), Mapping::Uv);
    let image = flooded(overhead()).render(&mut world_with((Model(Mesh::plane(4.0, 4.0)), material))).unwrap();
    assert_eq!([(40, 40), (160, 40), (40, 160)].map(|(x, y)| at(&image, x, y)), [RED.0, GREEN.0, GREEN.0]);
}
