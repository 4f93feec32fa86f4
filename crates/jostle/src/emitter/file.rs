//! Effect files: an emitter's settings as RON.

use crate::prelude::*;
use ron::extensions::Extensions;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_path_to_error::Segment;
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
        let invalid = |line: usize, field: String, problem: String| EffectError::Invalid {
            line,
            field: if field == "." { "the file".into() } else { field },
            problem,
        };
        let malformed =
            |error: ron::error::SpannedError| invalid(error.span.end.line, ".".into(), error.code.to_string());
        let unsound = |path: &[&str], problem| invalid(line_of(text, path).unwrap_or(1), path.join("."), problem);

        #[derive(Deserialize)]
        #[serde(rename = "EffectFile")]
        struct Header {
            version: u32,
        }
        if let Ok(Header { version }) = options().from_str(text)
            && !(1..=VERSION).contains(&version)
        {
            return Err(unsound(&["version"], format!("this release reads version {VERSION}, and not {version}")));
        }

        let mut reader = ron::Deserializer::from_str_with_options(text, &options()).map_err(malformed)?;
        let file: EffectFile = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
            let keys = error.path().iter().filter_map(|segment| match segment {
                Segment::Map { key } => Some(key.as_str()),
                _ => None,
            });
            // The parser may be lines beyond a bad value by now. Between the fields, it is right at the fault.
            let line =
                Some(keys.collect::<Vec<_>>()).filter(|keys| keys != &["effect"]).and_then(|it| line_of(text, &it));
            let (field, error) = (error.path().to_string(), reader.span_error(error.into_inner()));
            invalid(line.unwrap_or(error.span.end.line), field, error.code.to_string())
        })?;
        reader.end().map_err(|error| malformed(reader.span_error(error)))?;
        match file.effect.flaw() {
            Some((field, rule)) => Err(unsound(&["effect", field], format!("it must be {rule}"))),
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

/// The line on which the parser reads the name of the field at the end of a path, if it gets that far.
fn line_of(text: &str, path: &[&str]) -> Option<usize> {
    let stop = options().from_str_seed(text, StopAt(path)).err()?;
    matches!(stop.code, ron::Error::Message(_)).then_some(stop.span.end.line)
}

/// Reads up to a field and fails there, since only an error tells where the parser is.
struct StopAt<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for StopAt<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for StopAt<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("fields")
    }

    fn visit_some<D: de::Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        self.deserialize(reader)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            match self.0 {
                [last] if *last == name => return Err(de::Error::custom("found")),
                [first, rest @ ..] if *first == name => fields.next_value_seed(StopAt(rest))?,
                _ => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}
