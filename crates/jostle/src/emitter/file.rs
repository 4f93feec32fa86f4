//! Effect files: an emitter's settings as RON.

use crate::prelude::*;
use ron::extensions::Extensions;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The version of the format that is written. Earlier ones must go on being read.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct EffectFile {
    version: u32,
    effect: Effect,
}

/// Why an effect file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EffectError {
    /// The file could not be opened, or is not UTF-8.
    #[error("cannot read {0}: {1}")]
    Io(std::path::PathBuf, std::io::Error),
    /// The text is not a sound effect.
    #[error("line {line}, in `{field}`: {problem}")]
    Invalid {
        /// Counting from 1.
        line: usize,
        /// The path to the field, such as `effect.radius`.
        field: String,
        /// What is wrong.
        problem: String,
    },
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

impl Emitter {
    /// Reads an effect file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, EffectError> {
        let path = path.as_ref();
        Self::from_ron(&std::fs::read_to_string(path).map_err(|error| EffectError::Io(path.into(), error))?)
    }

    /// Reads the text of an effect file. Fields that it leaves out have their defaults.
    pub fn from_ron(text: &str) -> Result<Self, EffectError> {
        let text = &text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        let invalid = |field: String, error: ron::error::SpannedError| EffectError::Invalid {
            line: error.span.end.line,
            field: if field == "." { "the file".into() } else { field },
            problem: error.code.to_string(),
        };
        let at_field = |path: &str, field: &str, problem: String| EffectError::Invalid {
            line: line_of(text, field),
            field: format!("{path}{field}"),
            problem,
        };

        #[derive(Deserialize)]
        #[serde(rename = "EffectFile")]
        struct Header {
            version: u32,
        }
        if let Ok(Header { version }) = options().from_str(text)
            && !(1..=VERSION).contains(&version)
        {
            return Err(at_field("", "version", format!("this release reads version {VERSION}, and not {version}")));
        }

        let mut reader =
            ron::Deserializer::from_str_with_options(text, &options()).map_err(|error| invalid(".".into(), error))?;
        let file: EffectFile = serde_path_to_error::deserialize(&mut reader)
            .map_err(|error| invalid(error.path().to_string(), reader.span_error(error.into_inner())))?;
        reader.end().map_err(|error| invalid(".".into(), reader.span_error(error)))?;
        match file.effect.flaw() {
            Some((field, rule)) => Err(at_field("effect.", field, format!("it must be {rule}"))),
            None => Ok(file.effect.into()),
        }
    }

    /// The text of an effect file for this emitter.
    ///
    /// Of what was given to [`with`](Self::with), it holds the components that [`Effect`] has fields for. Give the
    /// game's own to the loaded emitter again.
    pub fn to_ron(&self) -> String {
        let file = EffectFile { version: VERSION, effect: self.baked().effect };
        options().to_string_pretty(&file, ron::ser::PrettyConfig::new()).expect("an effect is plain data") + "\n"
    }

    /// The emitter, with Jostle's own components among its bundles copied into its settings.
    fn baked(&self) -> Self {
        let ((world, entities), mut emitter) = (super::Extras::lay_out(&[&self.extras]), self.clone());
        let particle = world.entity(entities[0]);
        let effect = &mut emitter.effect;
        effect.radius = particle.get::<Radius>().map_or(effect.radius, |radius| (radius.0, radius.0));
        effect.lifetime = particle.get::<Lifetime>().map(|lifetime| (lifetime.0, lifetime.0)).or(effect.lifetime);
        effect.restitution = particle.get::<Restitution>().map(|it| it.0).or(effect.restitution);
        effect.friction = particle.get::<Friction>().map(|it| it.0).or(effect.friction);
        effect.damping = particle.get::<Damping>().map(|it| it.0).or(effect.damping);
        effect.gravity_scale = particle.get::<GravityScale>().map(|it| it.0).or(effect.gravity_scale);
        effect.mass = particle.get::<Mass>().map(|it| it.0).or(effect.mass);
        effect.acceleration =
            particle.get::<Acceleration>().map(|it| it.0).filter(|&it| it != Vec3::ZERO).or(effect.acceleration);
        effect.angular_velocity = particle.get::<AngularVelocity>().map(|it| it.0).or(effect.angular_velocity);
        effect.rolling_resistance = particle.get::<RollingResistance>().map(|it| it.0).or(effect.rolling_resistance);
        effect.sensor |= particle.contains::<Sensor>();
        effect.layers = particle.get::<Layers>().copied().or(effect.layers);
        effect.pinned |= particle.contains::<Pinned>();
        effect.report_contacts |= particle.contains::<ReportContacts>();
        emitter
    }
}

/// The line on which a field is set, going by its name outside any braces of the shape and before any comment.
fn line_of(text: &str, field: &str) -> usize {
    let sets = |line: &str| {
        let code = line.split("//").next().unwrap_or(line);
        let code = code.split_once("Cone").map_or(code, |(before, _)| before);
        code.match_indices(field).any(|(at, _)| {
            !code[..at].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_')
                && code[at + field.len()..]
                    .trim_start()
                    .strip_prefix(':')
                    .is_some_and(|value| field != "radius" || value.trim_start().starts_with('('))
        })
    };
    text.lines().position(sets).map_or(1, |index| index + 1)
}
