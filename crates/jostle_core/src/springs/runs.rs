//! Cuts links, each given as its two nodes, into runs that can be solved side by side.

/// Links that follow each other, each with whether it is taken from its second end.
pub(super) type Run = Vec<(usize, bool)>;

/// Joins stiff links end to end: where they were made one after the other, as the threads of a cloth are, and along
/// whatever does not branch.
pub(super) fn runs(links: &[[u32; 2]], stiff: &[usize], degrees: &[u32]) -> Vec<Run> {
    // An end of a link is twice its number, plus which end it is.
    let node = |end: usize| links[end / 2][end % 2] as usize;
    let (mut last, mut joints) = (vec![None; degrees.len()], vec![None; 2 * links.len()]);
    let ends = || stiff.iter().flat_map(|link| [2 * link, 2 * link + 1]);
    for (end, nth) in ends().zip(0..) {
        if let Some((other, earlier)) = last[node(end)].replace((end, nth / 2))
            && joints[other].is_none()
            && (earlier + 1 == nth / 2
                || degrees[node(end)] == 2 && degrees[node(end ^ 1)].min(degrees[node(other ^ 1)]) <= 2)
        {
            (joints[end], joints[other]) = (Some(other), Some(end));
        }
    }

    let (mut runs, mut taken, mut visitor) =
        (Vec::<Run>::new(), vec![false; links.len()], vec![usize::MAX; degrees.len()]);
    // Rings have no free end, and are cut wherever they are first met.
    for first in ends().filter(|&end| joints[end].is_none()).chain(ends()) {
        let mut next = Some(first);
        while let Some(end) = next.filter(|end| !taken[end / 2]) {
            if end == first || visitor[node(end ^ 1)] == runs.len() {
                runs.push(Run::new());
            }
            (visitor[node(end)], visitor[node(end ^ 1)], taken[end / 2]) = (runs.len(), runs.len(), true);
            runs.last_mut().expect("there is one now").push((end / 2, end % 2 == 1));
            next = joints[end ^ 1];
        }
    }
    runs
}

/// Gives runs that share a node different colours, and sorts them by colour and then from long to short.
pub(super) fn coloured(runs: Vec<Run>, links: &[[u32; 2]], nodes: usize) -> Vec<(usize, Run)> {
    // For each node, the colours that it has among the first 64, and how many beyond them it has used up.
    let mut used = vec![(0u64, 0); nodes];
    let paint = |run: Run| {
        let nodes = || run.iter().flat_map(|&(link, _)| links[link]).map(|node| node as usize);
        let (first, beyond) =
            nodes().fold((0, 0), |(first, beyond), node| (first | used[node].0, used[node].1.max(beyond)));
        let free = u64::trailing_ones(first);
        let colour = if free < 64 { free as usize } else { 64 + beyond };
        nodes().for_each(|node| {
            used[node] = (used[node].0 | 1u64.unbounded_shl(free), used[node].1.max(colour.saturating_sub(63)))
        });
        (colour, run)
    };
    let mut runs: Vec<_> = runs.into_iter().map(paint).collect();
    runs.sort_by_key(|(colour, run)| (*colour, std::cmp::Reverse(run.len())));
    runs
}
