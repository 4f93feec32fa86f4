//! Emitters as RON.

use crate::rig::*;

const SAMPLE: &str = include_str!("../samples/effect_v1.ron");

fn sample_by_hand() -> Emitter {
    Emitter::per_second(400.0)
        .with_shape(EmitterShape::Cone { angle: 0.3, radius: 0.05 })
        .with_speed_range(4.0..7.5)
        .with_velocity(Vec3::X)
        .with_spread(Vec3::new(0.1, 0.2, 0.3))
        .with_inherited_velocity(0.5)
        .with_radius_range(0.01..0.02)
        .with_lifetime_range(0.5..1.5)
        .with_max_alive(2000)
        .with_seed(7)
        .despawn_when_done()
        .with((Restitution(0.6), Friction(0.2), Damping(0.4), GravityScale(0.8), Mass(0.001)))
        .with((Acceleration(Vec3::Y), Layers::new(2, 1), ReportContacts))
}

#[test]
fn the_stored_file_of_version_1_opens_whole_and_saving_loses_nothing() {
    let saved = Emitter::from_ron(&sample_by_hand().to_ron()).unwrap();
    assert_eq!(
        Emitter::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/effect_v1.ron")).unwrap().effect,
        saved.effect
    );
    let mut world = world();
    world.spawn(saved);
    world.run(1);
    let mut particles = world.query::<(
        &Restitution,
        &Friction,
        &Damping,
        &GravityScale,
        &Mass,
        &Acceleration,
        &Layers,
        &ReportContacts,
    )>();
    let expected = (
        &Restitution(0.6),
        &Friction(0.2),
        &Damping(0.4),
        &GravityScale(0.8),
        &Mass(0.001),
        &Acceleration(Vec3::Y),
        &Layers::new(2, 1),
        &ReportContacts,
    );
    assert_eq!(particles.iter(&world).collect::<Vec<_>>(), [expected; 6]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved_or_typed() {
    let clean = Emitter::from_ron(SAMPLE).unwrap().effect;
    for text in [
        format!("\u{FEFF}{SAMPLE}"),
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace("    ", "\t"),
        SAMPLE.replace("seed: 7", "seed: Some(7) /* lucky */"),
    ] {
        assert_eq!(Emitter::from_ron(&text).unwrap().effect, clean);
    }
    assert_eq!(Emitter::from_ron("(version: 1, effect: ())").unwrap().effect, Effect::default());
}

#[test]
fn an_error_names_the_line_and_the_field() {
    let cases = [
        ("radius: (0.01, 0.02)", "radius: (-1, 0.02)", 11, "effect.radius", "from 0"),
        ("speed: (4, 7.5)", "speed: fast", 7, "effect.speed", "Expected"),
        ("friction", "fiction", 17, "effect.fiction", "friction"),
        ("PerSecond(400)", "PerSecond(1e12)", 5, "effect.timing", "4,000,000"),
        ("velocity: (1, 0, 0)", "velocity: (inf, 0, 0)", 8, "effect.velocity", "finite"),
        ("Cone", "Kone", 6, "effect.shape", "Cone"),
        ("version: 1", "version: 2", 3, "version", "not 2"),
    ];
    for (good, bad, line, field, cause) in cases {
        let error = Emitter::from_ron(&SAMPLE.replace(good, bad)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line {line}, in `{field}`")) && error.contains(cause), "{error}");
    }
    assert!(Emitter::from_ron("").is_err());
    assert!(Emitter::load("missing.ron").unwrap_err().to_string().contains("missing.ron"));
}

#[test]
fn an_error_names_the_line_of_its_field_whatever_is_around_it() {
    // Each with the line of the fault, counting from the first of these.
    let cases = [
        ("/* mass: 1,\n /* mass: 2 */ mass: 3, */\nmass: 0", 3),
        ("/* // */ mass: 0", 1),
        ("seed: 1, // mass: 1\n\nmass /* kg */\n:\n0\n// The end.", 3),
        ("shape: Cone(angle: 1, radius: 1), mass: 0", 1),
        ("shape: Cone(\nangle: 1,\nradius: 1,\n),\nradius:\n(2, 1)", 5),
        ("inherit_velocity: 1,\nangular_velocity: (0, 0, 0),\nvelocity: (NaN, 0, 0)", 3),
        ("shape: Cone(\nradius: 1,\nangle: wide,\n)", 3),
        ("layers: Some((\nfilters: 1,\nmemberships:\nall))", 3),
        ("seed: 1,\nshape: Sphere // It has no radius.\n\n", 2),
        ("seed: 1,\nweight\n: 1", 2),
        ("mass: 1,\nseed: 1,\nmass: 2", 3),
        ("mass: 1\nseed: 1", 2),
    ];
    let line_of = |text: String| match Emitter::from_ron(&text) {
        Err(EffectError::Invalid { line, .. }) => line,
        other => panic!("{text} gives {other:?}"),
    };
    for (start, end) in [("", "\n"), ("\u{FEFF}", "\r\n"), ("#![enable(implicit_some)] ", "\r")] {
        let saved = |text: &str| format!("{start}{text}").replace('\n', end);
        for (fields, line) in cases {
            for (file, effect) in [("", ""), ("EffectFile", "Effect")] {
                let text = saved(&format!("{file}(version: 1,\neffect: {effect}(\n{fields}\n))"));
                assert_eq!(line_of(text), 2 + line, "{fields}");
            }
        }
        assert_eq!(line_of(saved("/* version: 1 */ (\neffect: (version: 1),\nversion: 9,\n)")), 3);
    }
}
