//! Who is at the other end of a loopback connection.

use std::net::SocketAddr;

use outrigger_proto::os::is_own_process;
use windows_sys::Win32::Foundation::ERROR_INSUFFICIENT_BUFFER;
use windows_sys::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, MIB_TCP_STATE_ESTAB, TCP_TABLE_OWNER_PID_ALL,
};
use windows_sys::Win32::Networking::WinSock::AF_INET;

/// Whether this user owns the socket that is connected from `peer` to `local`.
pub fn is_own_connection(peer: SocketAddr, local: SocketAddr) -> bool {
    let address =
        |ip: u32, port: u32| SocketAddr::from((ip.to_ne_bytes(), u16::from_be(port as u16)));
    let table = table();
    let rows = table.get(1..).unwrap_or_default().as_chunks().0.iter();
    let count = table.first().map_or(0, |&count| count as usize);
    rows.take(count)
        .any(|&[state, from, from_port, to, to_port, pid]| {
            state == MIB_TCP_STATE_ESTAB as u32
                && (address(from, from_port), address(to, to_port)) == (peer, local)
                && is_own_process(pid)
        })
}

/// A count, and then six words for each connection.
fn table() -> Vec<u32> {
    let mut words = vec![0; 4096];
    loop {
        let mut bytes = size_of_val(&words[..]) as u32;
        let (place, family) = (words.as_mut_ptr().cast(), AF_INET.into());
        // SAFETY: `words` has room for `bytes`.
        let outcome = unsafe {
            GetExtendedTcpTable(place, &mut bytes, 0, family, TCP_TABLE_OWNER_PID_ALL, 0)
        };
        match outcome {
            0 => return words,
            ERROR_INSUFFICIENT_BUFFER => words.resize(bytes as usize / 2, 0),
            _ => return Vec::new(),
        }
    }
}
