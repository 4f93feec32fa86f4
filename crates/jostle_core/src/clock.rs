//! Where the solver is within a step.

/// The settings of one step. The numbers must be within [`limits`](crate::limits).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub struct Step {
    /// Its length, in seconds.
    pub dt: f32,
    /// The number of equal parts that it is taken in.
    pub substeps: u32,
    /// Whether particles and bodies may sleep.
    pub sleep: bool,
    /// Whether everything lies in the plane Z = 0, and must stay there.
    pub planar: bool,
}

/// The length of a substep, and how many remain.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    pub step: Step,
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
    pub fn new(step: Step) -> Self {
        let h = step.dt / step.substeps as f32;
        Self { step, h, rate: 1.0 / h, remaining: step.substeps, integrated: false }
    }

    /// Seconds left in this step.
    #[inline]
    pub fn span(&self) -> f32 {
        self.remaining as f32 * self.h
    }
}
