//! Who is at the other end of a loopback connection.

use std::fs;
use std::net::SocketAddr;

const ESTABLISHED: &str = "01";

/// Whether this user owns the socket that is connected from `peer` to `local`.
pub fn is_own_connection(peer: SocketAddr, local: SocketAddr) -> bool {
    let user = rustix::process::geteuid().as_raw().to_string();
    let (peer, local) = (as_listed(peer), as_listed(local));
    ["/proc/net/tcp", "/proc/net/tcp6"].iter().any(|table| {
        let table = fs::read_to_string(table).unwrap_or_default();
        table.lines().any(|line| {
            // A socket that its owner has closed is listed as root's, so the state counts too.
            matches!(
                Vec::from_iter(line.split_whitespace())[..],
                [_, from, to, ESTABLISHED, _, _, _, owner, ..]
                    if owner == user && peer.iter().any(|it| it == from) && local.iter().any(|it| it == to)
            )
        })
    })
}

/// An IPv4 address as each of the two tables writes it.
fn as_listed(address: SocketAddr) -> Vec<String> {
    let SocketAddr::V4(address) = address else {
        return Vec::new();
    };
    let written = |octets: &[u8]| {
        let words = octets.as_chunks().0.iter();
        let words: String = words
            .map(|&word| format!("{:08X}", u32::from_ne_bytes(word)))
            .collect();
        format!("{words}:{:04X}", address.port())
    };
    let ip = address.ip();
    vec![
        written(&ip.octets()),
        written(&ip.to_ipv6_mapped().octets()),
    ]
}
