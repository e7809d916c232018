//! The native engine of bezzel: backtracking with propagation, a bit-parallel kernel, and counting methods.
