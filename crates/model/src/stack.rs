//! Room for recursion as deep as a problem may nest, on whatever thread the caller has.

/// The stack that loading a problem may need when its expressions are nested to the limit.
pub const STACK_BYTES: usize = 64 << 20;

/// Runs `work` on the calling thread, with a stack of [`STACK_BYTES`].
///
/// A thread reserves that stack at its first call and keeps it, so later calls cost only a switch of registers.
/// (`stacker` would map a new one each time, and needs a C compiler for each target.)
#[cfg(not(any(target_family = "wasm", all(windows, target_arch = "aarch64"))))]
pub fn deep<T>(work: impl FnOnce() -> T) -> T {
    use std::cell::Cell;

    use corosensei::stack::DefaultStack;

    thread_local! {
        static IS_DEEP: Cell<bool> = const { Cell::new(false) };
        /// Empty while the stack is in use, or else an exit from the process would free it too early.
        static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    }

    /// Notes that the thread is back on its own stack, also after a panic.
    struct Return;

    impl Drop for Return {
        fn drop(&mut self) {
            IS_DEEP.set(false);
        }
    }

    if IS_DEEP.replace(true) {
        return work();
    }
    let _return = Return;
    let spare = SPARE.try_with(Cell::take).ok().flatten();
    let mut stack = spare.unwrap_or_else(|| DefaultStack::new(STACK_BYTES).expect("the system can reserve a stack"));
    let result = corosensei::on_stack(&mut stack, work);
    // A thread that is ending has nowhere to keep it.
    _ = SPARE.try_with(|spare| spare.set(Some(stack)));
    result
}

/// Runs `work`. This target cannot switch stacks, so the program's own stack bounds the nesting.
#[cfg(any(target_family = "wasm", all(windows, target_arch = "aarch64")))]
pub fn deep<T>(work: impl FnOnce() -> T) -> T {
    work()
}
