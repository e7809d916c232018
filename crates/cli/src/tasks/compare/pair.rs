//! Lets the two engines work at once.

use bezzel_model::deep;
use bezzel_model::engine::Stop;

use super::findings::End;
use super::side::Party;

/// Gives each party its task. With one thread they take turns. If the first fails, the second is called off.
pub(super) fn side_by_side<'a, A: Send, B>(
    [own, other]: &mut [Party<'a>; 2],
    first: impl FnOnce(&mut Party<'a>) -> Result<A, End> + Send,
    second: impl FnOnce(&mut Party<'a>) -> Result<B, End>,
) -> Result<(A, B), End> {
    if own.solver.options().settings.threads == 1 {
        return Ok((first(own)?, second(other)?));
    }
    let call_off = other.solver.options().settings.stop.clone();
    let (first, second) = std::thread::scope(|scope| {
        let thread = scope.spawn(|| {
            let alarm = Alarm(&call_off);
            deep(|| first(own)).inspect(|_| std::mem::forget(alarm))
        });
        let second = second(other);
        (thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    });
    match (first, second) {
        // A fault that was found counts, even if a limit has ended the other side's work.
        (Err(End::Failed(_)), Err(end @ End::Disagree(_))) => Err(end),
        (first, second) => Ok((first?, second?)),
    }
}

/// Raises a flag when it is dropped, so that a panic does that too.
struct Alarm<'a>(&'a Stop);

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        self.0.raise();
    }
}
