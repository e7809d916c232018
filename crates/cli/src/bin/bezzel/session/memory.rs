//! How much memory there is, and how much this process has taken.

use sysinfo::{MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, System};

pub struct Memory(System);

impl Memory {
    pub fn new() -> Self {
        Self(System::new())
    }

    /// Half of what is free, and most of the address space where that is limited.
    pub fn usual_limit(&mut self) -> u64 {
        #[cfg(unix)]
        if let Some(address_space) = rustix::process::getrlimit(rustix::process::Resource::As).current {
            return (self.available() / 2).min(address_space / 4 * 3);
        }
        self.available() / 2
    }

    /// The bytes that are free for use, within a container's limit if there is one.
    fn available(&mut self) -> u64 {
        self.0.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        match self.0.available_memory() {
            // The system does not say.
            0 => u64::MAX,
            free => self.0.cgroup_limits().map_or(free, |limits| free.min(limits.total_memory)),
        }
    }

    /// The bytes of this process that are resident.
    pub fn used(&mut self) -> u64 {
        let pid = Pid::from_u32(std::process::id());
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.0.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        self.0.process(pid).map_or(0, |process| process.memory())
    }
}
