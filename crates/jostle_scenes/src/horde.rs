//! A crowd in 2D, in pixels, that a game steers in every step.

use crate::{DT, Random};
use jostle::bevy_ecs::prelude::*;
use jostle::prelude::*;

const RADIUS: f32 = 8.0;

/// Monsters that are replaced in each step, as a share of them all.
const TURNOVER: usize = 100;

/// Monsters that chase a player who walks in a circle. Nine in ten press on the player in one solid crowd. The rest
/// are stragglers: born on a ring outside it, and despawned ten steps later, as such games recycle them.
pub struct Horde {
    /// The pinned particle that they chase.
    pub player: Entity,
    /// In the order in which they are due to go.
    monsters: Vec<Entity>,
    /// How far from the player they are born.
    ring: f32,
    random: Random,
    time: f32,
}

impl Horde {
    /// The speed at which a monster walks, in pixels a second.
    const SPEED: f32 = 80.0;

    /// A world with `count` monsters, packed around the player so that the crush is there from the start.
    pub fn start(count: usize, threads: usize) -> (World, Self) {
        let mut world = World::new();
        jostle::init(&mut world);
        world.insert_resource(Planar);
        world.insert_resource(Gravity(Vec3::ZERO));
        world.insert_resource(Threads(threads));
        let player = world.spawn((Particle, Pinned, Radius(2.0 * RADIUS), Layers::new(2, 1))).id();
        // A sunflower's spiral spaces them evenly.
        let distance = |nth: usize| 1.25 * RADIUS * ((nth + 6) as f32).sqrt();
        let monsters = world
            .spawn_batch((0..count).rev().map(|nth| monster(Vec3::ZERO, distance(nth), 2.399_963 * nth as f32)))
            .collect();
        (world, Self { player, monsters, ring: 1.1 * distance(count), random: Random::new(1), time: 0.0 })
    }

    /// The game's part of a step: the player walks and shoots the nearest monster, one in a hundred is replaced, and
    /// all turn towards the player.
    pub fn play(&mut self, world: &mut World) {
        self.time += DT;
        let centre = world.get::<Position>(self.player).expect("the player is there").0;
        let heading = Vec3::new((0.3 * self.time).cos(), (0.3 * self.time).sin(), 0.0);
        world.entity_mut(self.player).insert(Velocity(heading * 0.5 * Self::SPEED));

        let nearest = |In(centre): In<Vec3>, spatial: SpatialQuery| spatial.in_layers(1).nearest(centre);
        let shot = world.run_system_cached_with(nearest, centre).expect("the world is set up");
        let count = self.monsters.len();
        self.monsters.retain(|&monster| shot.is_none_or(|shot| shot.entity != monster));
        let oldest = self.monsters.drain(..(count / TURNOVER).saturating_sub(1));
        oldest.chain(shot.map(|shot| shot.entity)).for_each(|monster| _ = world.despawn(monster));
        let born = (self.monsters.len()..count).map(|_| {
            monster(centre, self.ring * (1.1 + 0.1 * self.random.signed()), std::f32::consts::PI * self.random.signed())
        });
        let born: Vec<Entity> = world.spawn_batch(born).collect();
        let queue = (count / 10).saturating_sub(born.len());
        self.monsters.splice(queue..queue, born);

        for (position, mut velocity) in
            world.query_filtered::<(&Position, &mut Velocity), Without<Pinned>>().iter_mut(world)
        {
            velocity.0 = (centre - position.0).normalize_or_zero() * Self::SPEED;
        }
    }

    /// The mean overlap of the touching pairs among the 500 monsters nearest the player, in percent of a radius.
    pub fn overlap_at_centre(&self, world: &mut World) -> f32 {
        let centre = world.get::<Position>(self.player).expect("the player is there").0;
        let mut places: Vec<Vec3> =
            self.monsters.iter().filter_map(|&it| world.get::<Position>(it)).map(|it| it.0).collect();
        places.sort_by(|a, b| a.distance(centre).total_cmp(&b.distance(centre)));
        places.truncate(500);
        let pairs =
            places.iter().enumerate().flat_map(|(nth, a)| places[..nth].iter().map(|b| 2.0 - a.distance(*b) / RADIUS));
        let overlaps: Vec<f32> = pairs.filter(|&overlap| overlap > 0.0).collect();
        100.0 * overlaps.iter().sum::<f32>() / overlaps.len().max(1) as f32
    }
}

fn monster(centre: Vec3, distance: f32, angle: f32) -> (Particle, Position, Radius, Friction) {
    (Particle, Position(centre + Vec3::new(angle.cos(), angle.sin(), 0.0) * distance), Radius(RADIUS), Friction(0.0))
}
