//! The items of a batch whose factorization failed.

use tileblas_handles::{Error, ExecutionContext, HostMut, Result, View};
use tileblas_lowlevel::Backend;

/// The items that failed, in order, each with the error that it would have given by itself.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use = "some items may have failed: call `check`, or look at `items`"]
pub struct Failures(Vec<(usize, Error)>);

impl Failures {
    /// Reads a column of statuses. `describe` gets those that are not zero.
    pub(crate) fn read<B: Backend>(
        statuses: View<i32, B>,
        describe: impl Fn(i32) -> Error,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        if !statuses.is_empty() && B::none_failed(statuses, ctx)? {
            return Ok(Self::default());
        }
        // The host's are read in pieces, without allocating. A device's are fetched with one wait.
        let (mut piece, mut whole) = ([0; 4096], vec![0; if B::QUEUED { statuses.rows() } else { 0 }]);
        let (mut failures, found) = (Vec::new(), if whole.is_empty() { &mut piece[..] } else { &mut whole[..] });
        for part in statuses.with_origin((0, 0)).row_chunks(found.len()) {
            let found = &mut found[..part.rows()];
            part.download(HostMut::col_major(found.len(), 1, found)?, ctx)?;
            if found.iter().fold(0, |bits, status| bits | status) != 0 {
                let failed = (part.origin().0..).zip(&*found).filter(|(_, status)| **status != 0);
                failures.extend(failed.map(|(item, &status)| (item, describe(status))));
            }
        }
        Ok(Self(failures))
    }

    /// Their places and their errors.
    pub fn items(&self) -> &[(usize, Error)] {
        &self.0
    }

    /// The error of one item, if it failed.
    pub fn of(&self, item: usize) -> Option<&Error> {
        self.0.binary_search_by_key(&item, |(place, _)| *place).ok().map(|index| &self.0[index].1)
    }

    /// [`Error::InBatch`] if any item failed.
    pub fn check(&self) -> Result<()> {
        let error = |(item, cause): &(usize, Error)| Error::InBatch {
            failed: self.0.len(),
            item: *item,
            cause: Box::new(cause.clone()),
        };
        self.0.first().map(error).map_or(Ok(()), Err)
    }
}
