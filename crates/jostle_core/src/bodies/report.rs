//! Logs the contacts of bodies.

use super::contacts::Scene;
use crate::report::{Contact, Log, Party};

/// Surfaces this share of a thickness apart touch, and a touch lasts until the second share.
const TOUCHING: [f32; 2] = [1e-4, 0.01];

/// Logs the unpacked manifolds that have pushed. At the `end` of a step, it also logs those that only touch.
pub(super) fn report(scene: Scene, end: bool, log: &Log) {
    for &id in &scene.colliders.awake {
        let own = &scene.colliders[id];
        for manifold in own.manifolds() {
            let side = scene.frame(manifold.side);
            if own.finish.reports || side.finish.reports {
                let (normal, points) = manifold.in_world(own, &side.pose);
                let Some((arm, gap)) = points.min_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
                let ([touching, lasting], impulse) =
                    (TOUCHING.map(|share| gap < share * own.geometry.thickness), manifold.pushed);
                if impulse > 0.0 || end && lasting {
                    let point = own.pivot().as_vec3() + (arm - normal * gap);
                    log.add(Contact {
                        own: Party::Collider(id),
                        other: side.party,
                        point,
                        normal,
                        impulse,
                        touching: touching || impulse > 0.0,
                        exited: false,
                    });
                }
            }
        }
    }
}
