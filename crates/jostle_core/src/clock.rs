//! Where the solver is within a step.

/// The length of a substep, and how many remain.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    /// The length of a substep, in seconds.
    pub h: f32,
    /// Substeps in a second.
    pub rate: f32,
    /// Substeps left in this step, counting the current one.
    pub remaining: u32,
    /// Whether the current substep has been through `Integrate`.
    pub integrated: bool,
}

impl Clock {
    pub fn new(dt: f32, substeps: u32) -> Self {
        let h = dt / substeps as f32;
        Self { h, rate: 1.0 / h, remaining: substeps, integrated: false }
    }
}
