//! How much memory there is, and how much this process has taken.

use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Empty on a system that tells nothing of its memory.
pub struct Memory(Option<System>);

impl Memory {
    pub fn new() -> Self {
        Self(System::new().ok())
    }

    /// Half of what is free, and most of the address space where that is limited.
    pub fn usual_limit(&mut self) -> u64 {
        let half = self.available().unwrap_or(u64::MAX) / 2;
        #[cfg(unix)]
        if let Some(address_space) = rustix::process::getrlimit(rustix::process::Resource::As).current {
            return half.min(address_space / 4 * 3);
        }
        half
    }

    /// The bytes that are free for use, within the limits of the process's control group and of those above it, which
    /// containers, systemd and Slurm set.
    fn available(&mut self) -> Option<u64> {
        let group = self.process().and_then(Process::cgroup_limits);
        let system = self.0.as_mut()?;
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let free = Some(system.available_memory()).filter(|&free| free > 0);
        free.into_iter().chain(group.map(|limits| limits.total_memory)).min()
    }

    /// The bytes of this process that are resident.
    pub fn used(&mut self) -> u64 {
        self.process().map_or(0, Process::memory)
    }

    fn process(&mut self) -> Option<&Process> {
        let (system, pid) = (self.0.as_mut()?, Pid::from_u32(std::process::id()));
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        system.process(pid)
    }
}
