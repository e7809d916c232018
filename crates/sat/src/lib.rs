//! The SAT engine of bezzel: an encoding that shares no reasoning with the backtracker, solved by varisat.
