//! The text: the keys, the settings, and the time of each stage.

use crate::hand::Grip;
use crate::scenes::{Choice, Running};
use bevy::prelude::*;
use jostle::prelude::*;
use std::time::Duration;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (write, entitle)).add_systems(Startup, |mut commands: Commands| {
        let place = Node { position_type: PositionType::Absolute, padding: px(12).all(), ..default() };
        commands.spawn((
            Text::default(),
            TextFont::from_font_size(14.0),
            place,
            BackgroundColor(Color::BLACK.with_alpha(0.5)),
        ));
    });
}

fn write(
    (choice, running, stats): (Res<Choice>, Res<Running>, Res<StepStats>),
    (gravity, substeps): (Res<Gravity>, Res<Substeps>),
    mut text: Single<&mut Text>,
) {
    let (Friction(friction), Restitution(restitution)) = running.surface;
    let time = |(name, time): (&str, Duration)| format!("\n{name:<12} {:>6.2} ms", time.as_secs_f32() * 1e3);
    let times: String = stats.times.named().into_iter().chain([("Step", stats.total)]).map(time).collect();
    text.0 = format!(
        "< >    scene {}\nR      restart\nSpace  pause\n.      one step\nG      gizmos\n\
         1 2    gravity     {:.2}\n3 4    substeps    {}\n5 6    friction    {friction:.1}\n7 8    restitution {restitution:.1}\n\n\
         Left button   drag\nWith Shift    blast\nRight button  orbit\nWheel         zoom\n\n\
         {} particles, {} asleep\n{} bodies, {} springs\n{times}",
        choice.name(),
        0.0 - gravity.y,
        substeps.0,
        stats.particles,
        stats.sleeping,
        stats.bodies,
        stats.springs,
    );
}

/// Sums the state up in the window's title.
fn entitle(
    (choice, running, stats, time): (Res<Choice>, Res<Running>, Res<StepStats>, Res<Time<Virtual>>),
    grips: Query<&Grip>,
    mut window: Single<&mut Window>,
) {
    let awake = stats.particles - stats.sleeping;
    let doing = if time.is_paused() {
        format!("paused at step {}", running.steps)
    } else {
        (if !grips.is_empty() {
            "dragging"
        } else if awake > 0 {
            "moving"
        } else {
            "at rest"
        })
        .into()
    };
    let title = format!("Jostle: {}, {doing}", choice.name());
    if window.title != title {
        window.title = title;
    }
}
