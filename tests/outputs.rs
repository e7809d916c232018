//! Output files, exit codes, signals and the limits of the host.
