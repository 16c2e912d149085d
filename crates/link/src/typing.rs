//! The person's typing arrives once, though links come and go.
//!
//! Each message of it has a number. The remote host keeps a [`Tally`] of those that it has taken, and
//! skips them when they come again. The local host keeps each until the tally has reached it.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use oriel_protocol::{Error, ErrorCode};
use serde::{Deserialize, Serialize};

use crate::message::ToRemote;
use crate::{Link, packet};

/// Older typing is not sent again, since the program may have moved on to another question.
const LONGEST_DELAY: Duration = Duration::from_secs(30);
const MAX_UNCONFIRMED_BYTES: usize = 48 << 20;

/// How much of one local host's typing a remote host has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Tells it from the tally of an earlier host on that machine.
    pub id: u64,
    /// The number of the last message.
    pub taken: u64,
}

/// Some typing has been given up, and nobody can tell whether it had arrived.
#[derive(Debug, PartialEq, Eq)]
pub struct MaybeLost;

struct Sent {
    number: u64,
    /// By the time of day, which goes on while this machine sleeps.
    time: SystemTime,
    packet: Vec<u8>,
}

/// The typing that has been sent to one machine, and may not have arrived.
#[derive(Default)]
pub struct Unconfirmed {
    tally_id: Option<u64>,
    last_number: u64,
    sent: VecDeque<Sent>,
    bytes: usize,
    /// An earlier local host has left some, which went with it.
    is_inherited: bool,
}

impl Unconfirmed {
    /// What a host starts with whose predecessor had typing on its way.
    pub fn inherited() -> Self {
        Self { is_inherited: true, ..Self::default() }
    }

    /// Whether all of it has arrived.
    pub fn is_empty(&self) -> bool {
        self.sent.is_empty() && !self.is_inherited
    }

    /// Sends the message that `numbered` makes from the next number.
    pub fn send(
        &mut self,
        link: &Link,
        numbered: impl FnOnce(u64) -> ToRemote,
        payload: &[u8],
    ) -> Result<(), Error> {
        let number = self.last_number.saturating_add(1);
        let packet = packet::encode(&numbered(number), payload);
        if self.bytes + packet.len() > MAX_UNCONFIRMED_BYTES {
            return Err(ErrorCode::LimitExceeded
                .with("too much typing waits to go to the other machine. This was not sent."));
        }
        link.send_awaited(&packet)?;
        self.last_number = number;
        self.bytes += packet.len();
        self.sent.push_back(Sent { number, time: SystemTime::now(), packet });
        Ok(())
    }

    /// Forgets what has arrived. Under a new tally the rest cannot be sent again, so that goes too.
    pub fn confirm(&mut self, tally: Tally) -> Result<(), MaybeLost> {
        self.last_number = self.last_number.max(tally.taken);
        if self.tally_id.replace(tally.id) != Some(tally.id) {
            return self.give_up();
        }
        while let Some(sent) = self.sent.pop_front_if(|sent| sent.number <= tally.taken) {
            self.bytes -= sent.packet.len();
        }
        Ok(())
    }

    /// Sends all of it again over a new link, or none if it began too long before `now`.
    pub fn send_again(&mut self, link: &Link, now: SystemTime) -> Result<(), MaybeLost> {
        let is_recent =
            |sent: &Sent| now.duration_since(sent.time).is_ok_and(|age| age <= LONGEST_DELAY);
        if self.sent.iter().all(is_recent)
            && self.sent.iter().all(|sent| link.send_awaited(&sent.packet).is_ok())
        {
            return Ok(());
        }
        self.give_up()
    }

    fn give_up(&mut self) -> Result<(), MaybeLost> {
        let outcome = if self.is_empty() { Ok(()) } else { Err(MaybeLost) };
        *self = Self { tally_id: self.tally_id, last_number: self.last_number, ..Self::default() };
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three keys, of which the first has arrived.
    fn two_on_their_way() -> Unconfirmed {
        let mut typing = Unconfirmed::default();
        assert_eq!(typing.confirm(Tally { id: 1, taken: 40 }), Ok(()));
        for _ in 0..3 {
            let raw = |number| ToRemote::Raw { session: 1, number };
            typing.send(&Link::default(), raw, b"x").unwrap();
        }
        assert_eq!(typing.confirm(Tally { id: 1, taken: 41 }), Ok(()));
        assert_eq!(Vec::from_iter(typing.sent.iter().map(|sent| sent.number)), [42, 43]);
        typing
    }

    #[test]
    fn typing_from_before_a_long_sleep_is_not_sent_again() {
        let mut typing = two_on_their_way();
        let now = SystemTime::now();
        assert_eq!(typing.send_again(&Link::default(), now), Ok(()));
        assert_eq!(typing.send_again(&Link::default(), now + LONGEST_DELAY * 2), Err(MaybeLost));
        assert!(typing.is_empty());
    }

    #[test]
    fn another_host_cannot_tell_what_had_arrived() {
        let mut typing = two_on_their_way();
        assert_eq!(typing.confirm(Tally { id: 2, taken: 0 }), Err(MaybeLost));
        assert!(typing.is_empty());
    }
}
