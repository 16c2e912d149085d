//! Telling jobs apart on Windows, where a console has no foreground group: all there is to go by is
//! who started whom, and when.

/// Programs that lend the console to what they start, and wait for it.
const SHELLS: &[&str] = &["cmd", "pwsh", "powershell", "nu", "bash", "sh"];

/// A process of a session.
#[derive(Clone, Debug)]
pub struct Member {
    pub pid: u32,
    pub parent: u32,
    /// Its program's name, in lower case and without `.exe`.
    pub name: String,
    pub started: u64,
}

impl Member {
    /// A younger process with the parent's id has only reused it.
    fn is_child_of(&self, other: &Self) -> bool {
        self.parent == other.pid && self.pid != other.pid && self.started >= other.started
    }

    /// PowerShell's location is not its process's directory, so only shell integration knows it.
    pub fn keeps_its_directory_current(&self) -> bool {
        !self.is_powershell()
    }

    fn is_powershell(&self) -> bool {
        matches!(&*self.name, "pwsh" | "powershell")
    }
}

/// The process that reads the session's command lines. Git's `bash.exe` only starts the true one,
/// whereas a second PowerShell is a background job.
pub fn behind_launcher<'a>(
    child: &'a Member,
    members: &'a [Member],
    first_line: u64,
) -> &'a Member {
    let may_be_launcher = SHELLS.contains(&&*child.name) && !child.is_powershell();
    let is_launched = |member: &&Member| {
        member.is_child_of(child) && member.name == child.name && member.started < first_line
    };
    members.iter().find(is_launched).filter(|_| may_be_launcher).unwrap_or(child)
}

/// The process that has the console: `leader` or, if that is a shell, the latest program that it has
/// started since `first_line`. What it started earlier is a helper of its start-up files.
pub fn foreground<'a>(leader: &'a Member, members: &'a [Member], first_line: u64) -> &'a Member {
    let mut current = leader;
    for _ in members {
        let jobs =
            members.iter().filter(|job| job.is_child_of(current) && job.started >= first_line);
        match jobs.max_by_key(|job| job.started) {
            Some(job) if SHELLS.contains(&&*current.name) => current = job,
            _ => break,
        }
    }
    current
}

/// The oldest job that has started since `time`, and does not descend from an older one.
pub fn job_since<'a>(leader: &Member, members: &'a [Member], time: u64) -> Option<&'a Member> {
    let others =
        || members.iter().filter(|member| ![leader.pid, leader.parent].contains(&member.pid));
    let has_parent = |member: &Member| others().any(|other| member.is_child_of(other));
    let jobs = others().filter(|member| member.started >= time && !has_parent(member));
    jobs.min_by_key(|job| job.started).map(|job| foreground(job, members, time))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST_LINE: u64 = 100;

    fn member(pid: u32, parent: u32, name: &str, started: u64) -> Member {
        Member { pid, parent, name: name.into(), started }
    }

    /// A shell whose profile has started a helper, which keeps starting programs of its own.
    fn shell_and(more: &[Member]) -> Vec<Member> {
        let idle = [member(1, 0, "pwsh", 1), member(2, 1, "agent", 2), member(3, 2, "git", 500)];
        [&idle, more].concat()
    }

    fn foreground_of(members: &[Member]) -> &Member {
        foreground(&members[0], members, FIRST_LINE)
    }

    #[test]
    fn a_helper_of_the_start_up_files_is_no_job() {
        let members = shell_and(&[]);
        assert_eq!(foreground_of(&members).name, "pwsh");
        assert!(!foreground_of(&members).keeps_its_directory_current());
        assert!(job_since(&members[0], &members, FIRST_LINE).is_none());
    }

    #[test]
    fn a_job_is_named_after_the_program_behind_its_batch_file() {
        let npm = [member(4, 1, "cmd", 200), member(5, 4, "node", 201), member(6, 5, "bash", 202)];
        let members = shell_and(&npm);
        assert_eq!(foreground_of(&members).name, "node");
        assert_eq!(job_since(&members[0], &members, FIRST_LINE).unwrap().name, "node");
    }

    #[test]
    fn the_shell_behind_a_launcher_is_the_leader() {
        let members = [member(1, 0, "bash", 1), member(2, 1, "bash", 2), member(3, 2, "vim", 200)];
        let leader = behind_launcher(&members[0], &members, FIRST_LINE);
        assert_eq!(foreground(leader, &members, FIRST_LINE).name, "vim");
        assert_eq!(job_since(leader, &members, FIRST_LINE).unwrap().name, "vim");
        let members = shell_and(&[member(4, 1, "pwsh", 3)]);
        assert_eq!(behind_launcher(&members[0], &members, FIRST_LINE).pid, 1);
    }

    #[test]
    fn an_orphan_is_a_job_but_has_not_the_console() {
        let members = shell_and(&[member(7, 8, "server", 200), member(8, 2, "git", 600)]);
        assert_eq!(foreground_of(&members).name, "pwsh");
        assert_eq!(job_since(&members[0], &members, FIRST_LINE).unwrap().name, "server");
    }
}
