//! Makes nets of the loose ties: islands, then runs of stiff links, then batches.

use super::Springs;
use super::anchor::Anchor;
use super::batch::Batch;
use super::link::{End, Link, Place, TieId};
use super::net::{Bundle, Island, Net};
use super::runs::{Run, coloured, runs};
use super::skin::Skin;
use crate::arrays::Badge;
use crate::colliders::Colliders;
use crate::simd::LANES;
use crate::store::Store;
use crate::union::Union;

/// A net takes islands until it has this many nodes. Lower shares the work out better, and fills batches worse.
const NET_NODES: usize = 750;

/// A link is soft while the square of the angle that its fastest swing goes through in a substep is below this. From 4
/// it would blow up; higher keeps the energy of more springs, with a less exact period.
const RESOLVED: f32 = 2.0;

/// The home of a thing while it is being woven, whose second number is that of its vertex.
const WEAVING: u32 = u32::MAX;

/// A free particle or a body, which joins the ties on it into one island.
struct Vertex {
    /// Its inverse mass, and the stiffness of all the links on it that might be soft.
    lightness: f32,
    stiffness: f32,
}

/// A link on its way into a net.
struct Thread {
    id: TieId,
    link: Link,
    /// The vertex at each end, and the inverse mass there.
    ends: [(Option<usize>, f32); 2],
    nodes: [u32; 2],
}

/// What is being woven.
struct Loom<'a> {
    springs: &'a mut Springs,
    store: &'a Store,
    colliders: &'a Colliders,
    vertices: Vec<Vertex>,
}

impl Springs {
    pub(super) fn weave(&mut self, store: &Store, colliders: &Colliders) {
        if self.loose.is_empty() {
            return;
        }
        // Otherwise a spring in each step would make as many nets.
        if let Some(small) = self.nets.iter().position(|net| (1..NET_NODES / 4).contains(&net.keys.len())) {
            self.unravel(small as u32);
        }
        let mut loose = std::mem::take(&mut self.loose);
        loose.sort_unstable();
        loose.dedup();

        let (mut loom, mut union) = (Loom { springs: self, store, colliders, vertices: Vec::new() }, Union::default());
        let (mut threads, mut ties) = (Vec::new(), Vec::new());
        for id in loose {
            let vertices: Vec<_> = match (loom.springs.links.get(&id), loom.springs.membranes.get(&id)) {
                (Some(slot), _) => {
                    let thread = loom.thread(id, slot.link);
                    threads.push(thread);
                    threads[threads.len() - 1].ends.iter().filter_map(|end| end.0).collect()
                }
                (_, Some((it, _))) => {
                    it.particles.clone().into_iter().filter_map(|key| loom.vertex(End::Particle(key)).0).collect()
                }
                _ => continue,
            };
            union.grow(loom.vertices.len());
            vertices.iter().for_each(|&vertex| _ = union.join(vertices[0], vertex));
            ties.push((
                vertices.first().copied(),
                id,
                threads.last().filter(|it| it.id == id).map(|_| threads.len() - 1),
            ));
        }
        ties.iter_mut().for_each(|tie| tie.0 = tie.0.map(|vertex| union.root(vertex)));
        ties.sort_by_key(|tie| tie.0);

        let (mut net, mut members, mut nth) = (Net::default(), Vec::new(), 0);
        let mut islands = ties.chunk_by(|a, b| a.0 == b.0 && a.0.is_some()).peekable();
        while let Some(island) = islands.next() {
            nth += loom.springs.nets[nth..].iter().take_while(|net| !net.keys.is_empty()).count();
            net.keys.resize(net.keys.len().max(1), Badge::GONE);
            let start = (net.keys.len(), net.anchors.len());
            for &(_, id, thread) in island {
                match thread {
                    Some(thread) => {
                        threads[thread].nodes = threads[thread].link.ends.map(|end| loom.node(&mut net, nth, end))
                    }
                    None => loom.add_skin(&mut net, nth, id),
                }
                members.extend(thread);
            }
            net.islands.push(Island { nodes: start.0..net.keys.len(), anchors: start.1..net.anchors.len() });
            if net.keys.len() >= NET_NODES || islands.peek().is_none() {
                let members: Vec<&Thread> = members.drain(..).map(|thread| &threads[thread]).collect();
                loom.pack(&mut net, nth, &members);
                loom.springs.nets.resize_with(loom.springs.nets.len().max(nth + 1), Net::default);
                loom.springs.nets[nth] = std::mem::take(&mut net);
            }
        }
    }
}

/// The most inverse mass that a pull feels at an end.
pub(super) fn lightness(end: End, store: &Store, colliders: &Colliders) -> f32 {
    match end {
        End::Particle(key) => store.find(key).map_or(0.0, |(set, index)| store[set].motion[index].w()),
        End::Collider(id, local) => colliders[id].body.as_ref().map_or(0.0, |body| {
            let agility = body.dynamics.agility(glam::Mat3::IDENTITY);
            let turning =
                (agility.x_axis.x + agility.y_axis.y + agility.z_axis.z) * local.distance_squared(body.dynamics.centre);
            1.0 / body.dynamics.mass + turning
        }),
        End::Point(_) => 0.0,
    }
}

impl Loom<'_> {
    /// The vertex that an end is on if anything there can be moved, and its [`lightness`].
    fn vertex(&mut self, end: End) -> (Option<usize>, f32) {
        let lightness = lightness(end, self.store, self.colliders);
        let Some(knot) = self.springs.knots.at(end).filter(|_| lightness > 0.0) else { return (None, 0.0) };
        let (_, vertex) = *knot.home.get_or_insert_with(|| {
            self.vertices.push(Vertex { lightness: 0.0, stiffness: 0.0 });
            (WEAVING, self.vertices.len() as u32 - 1)
        });
        let vertex = vertex as usize;
        self.vertices[vertex].lightness = self.vertices[vertex].lightness.max(lightness);
        (Some(vertex), lightness)
    }

    fn thread(&mut self, id: TieId, link: Link) -> Thread {
        let ends = link.ends.map(|end| self.vertex(end));
        if self.springs.h * self.springs.h * link.stiffness * (ends[0].1 + ends[1].1) <= RESOLVED {
            ends.iter().filter_map(|end| end.0).for_each(|vertex| self.vertices[vertex].stiffness += link.stiffness);
        }
        Thread { id, link, ends, nodes: [0; 2] }
    }

    /// The square of the angle that a link's fastest swing can go through in a substep.
    fn swing(&self, Thread { link, ends, .. }: &Thread) -> f32 {
        let swing =
            |vertex: usize| self.vertices[vertex].lightness * self.vertices[vertex].stiffness.max(link.stiffness);
        let swings: f32 = ends.iter().filter_map(|end| end.0).map(swing).sum();
        if link.stiffness.is_finite() { self.springs.h * self.springs.h * swings } else { f32::INFINITY }
    }

    /// The node for an end: a free particle's own, or a new anchor.
    fn node(&mut self, net: &mut Net, nth: usize, end: End) -> u32 {
        let (new, mut anchor) = (net.keys.len() as u32, Anchor::new(end, net.keys.len() as u32));
        if let Some(knot) = self.springs.knots.at(end)
            && let Some((home, number)) = &mut knot.home
        {
            match (end, std::mem::replace(home, nth as u32)) {
                (End::Particle(key), WEAVING) => {
                    net.keys.push(key);
                    *number = new;
                    return new;
                }
                (End::Particle(_), _) => return *number,
                (End::Collider(id, _), WEAVING) => net.bodies.push(id),
                _ => {}
            }
            anchor.sharers = knot.ties.len() as f32;
        }
        net.anchors.push(anchor);
        net.keys.push(Badge::GONE);
        new
    }

    fn add_skin(&mut self, net: &mut Net, nth: usize, id: TieId) {
        let (membrane, home) = self.springs.membranes.get_mut(&id).expect("it was just seen");
        *home = Some(nth as u32);
        let membrane = membrane.clone();
        let nodes: Vec<u32> = membrane.particles.iter().map(|&key| self.node(net, nth, End::Particle(key))).collect();
        let (first, last) = nodes.iter().fold((u32::MAX, 0), |(first, last), &node| (first.min(node), last.max(node)));
        net.skins.push(Skin {
            id,
            nodes: first as usize..last as usize + 1,
            triangles: membrane.triangles.iter().map(|corners| corners.map(|at| nodes[at as usize] - first)).collect(),
            volume: membrane.volume,
            drag: membrane.drag,
            pressure: 0.0,
            scratch: Default::default(),
        });
    }

    /// Puts a net's links in batches: the soft ones one by one, and the stiff ones in runs.
    fn pack(&mut self, net: &mut Net, nth: usize, threads: &[&Thread]) {
        let (soft, stiff): (Vec<usize>, _) =
            (0..threads.len()).partition(|&thread| self.swing(threads[thread]) <= RESOLVED);
        let singles = soft.into_iter().map(|thread| vec![(thread, false)]).collect();
        let links: Vec<_> = threads.iter().map(|thread| thread.nodes).collect();
        let mut degrees = vec![0; net.keys.len()];
        stiff.iter().flat_map(|&thread| threads[thread].nodes).for_each(|node| degrees[node as usize] += 1);
        let is_lone = |run: &Run| run.iter().flat_map(|it| threads[it.0].nodes).all(|node| degrees[node as usize] <= 2);
        for (runs, are_strands) in [(singles, false), (runs(&links, &stiff, &degrees), true)] {
            net.soft = net.batches.len();
            let runs = coloured(runs, &links, net.keys.len());
            for lanes in runs.chunk_by(|a, b| a.0 == b.0).flat_map(|it| it.chunks(LANES)) {
                let first = net.batches.len();
                net.batches.resize(first + lanes[0].1.len(), Batch::default());
                net.names.resize(net.batches.len(), [None; LANES]);
                for (lane, (_, run)) in lanes.iter().enumerate() {
                    for (batch, &(thread, backwards)) in (first..).zip(run) {
                        let thread = threads[thread];
                        let is_jolted =
                            thread.link.slack || thread.nodes.iter().any(|&node| degrees[node as usize] > 0);
                        let share = if is_jolted && !are_strands { self.swing(thread) / RESOLVED } else { 0.0 };
                        let hush = if share > 0.0 { share * thread.link.stiffness * self.springs.h } else { 0.0 };
                        self.place(
                            net,
                            Place { net: nth as u32, batch: batch as u32, lane: lane as u8, hush },
                            thread,
                            backwards,
                        );
                    }
                }
                let lone =
                    lanes.iter().rev().fold(0, |lone, (_, run)| lone << 1 | u8::from(are_strands && is_lone(run)));
                let is_inner = (1..runs[runs.len() - 1].0).contains(&lanes[0].0);
                net.strands.extend(are_strands.then_some(Bundle { batches: first..net.batches.len(), lone, is_inner }));
            }
        }
    }

    fn place(&mut self, net: &mut Net, place: Place, thread: &Thread, backwards: bool) {
        let (slot, lane) = (self.springs.links.get_mut(&thread.id).expect("it was just seen"), usize::from(place.lane));
        let (batch, nodes) =
            (&mut net.batches[place.batch as usize], [backwards, !backwards].map(|end| thread.nodes[usize::from(end)]));
        batch.set(place, &thread.link);
        (batch.tension[lane], batch.elastic[lane]) = (slot.load.tension, slot.load.elastic);
        (slot.place, net.names[place.batch as usize][lane]) = (Some(place), Some(thread.id));
        for (end, node) in nodes.into_iter().enumerate() {
            batch.nodes[end][lane] = node;
            if let Ok(nth) = net.anchors.binary_search_by_key(&node, |anchor| anchor.node) {
                let anchor = &mut net.anchors[nth];
                (anchor.partner, anchor.lane, anchor.starts) = (nodes[1 - end], (place.batch, place.lane), end == 0);
                anchor.length = thread.link.length;
            }
        }
    }
}
