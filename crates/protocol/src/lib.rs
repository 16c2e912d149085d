//! Requests, results, errors and framing; finding or starting the host.
