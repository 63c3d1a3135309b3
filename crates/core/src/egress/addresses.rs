//! The special-use IP address ranges, which are not public.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

/// After IANA's registries of special-purpose addresses. The first match counts.
#[rustfmt::skip]
const SPECIAL: &[(&str, &str)] = &[
    ("0.0.0.0/8", "unspecified"), ("10.0.0.0/8", "private"), ("100.64.0.0/10", "shared"), ("127.0.0.0/8", "loopback"),
    ("169.254.0.0/16", "link-local"), ("172.16.0.0/12", "private"), ("192.0.0.0/24", "reserved"),
    ("192.0.2.0/24", "reserved"), ("192.88.99.0/24", "reserved"), ("192.168.0.0/16", "private"),
    ("198.18.0.0/15", "reserved"), ("198.51.100.0/24", "reserved"), ("203.0.113.0/24", "reserved"),
    ("224.0.0.0/4", "multicast"), ("240.0.0.0/4", "reserved"),
    // Public by its number, but in Azure it is the virtual machine's own host.
    ("168.63.129.16/32", "cloud platform"),
    ("::/128", "unspecified"), ("::1/128", "loopback"), ("fc00::/7", "private"), ("fe80::/10", "link-local"),
    ("ff00::/8", "multicast"), ("2001::/23", "reserved"), ("2001:db8::/32", "reserved"), ("2002::/16", "tunnelled"),
    ("3fff::/20", "reserved"),
    // All that is outside 2000::/3, the only range for global unicast.
    ("::/3", "reserved"), ("4000::/2", "reserved"), ("8000::/1", "reserved"),
];

/// What kind of address this is, if it is not a public one.
pub fn special_use(address: IpAddr) -> Option<&'static str> {
    let address = match address.to_canonical() {
        // NAT64 delivers to the IPv4 address in the last four bytes.
        IpAddr::V6(address) if matches!(address.segments(), [0x64, 0xff9b, 0, 0, 0, 0, ..]) => {
            Ipv4Addr::from_bits(address.to_bits() as u32).into()
        }
        other => other,
    };
    let holds =
        |range: &str| range.parse::<IpNet>().expect("the table is valid").contains(&address);
    SPECIAL.iter().find(|(range, _)| holds(range)).map(|(_, kind)| *kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn special_ranges_in_every_form() {
        let special = "0.0.0.0 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.255.0.1 169.254.169.254 172.16.0.1 172.31.255.255 \
                       192.0.0.8 192.0.2.1 192.168.1.1 198.19.0.1 203.0.113.9 224.0.0.1 255.255.255.255 168.63.129.16 \
                       :: ::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::169.254.169.254 64:ff9b:1::1 2002:7f00:1:: \
                       2001::1 2001:db8::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1 100::1";
        for address in special.split_whitespace() {
            assert!(special_use(address.parse().unwrap()).is_some(), "{address}");
        }
    }

    #[test]
    fn their_public_neighbours() {
        let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.255.0.0 172.15.255.255 \
                      172.32.0.0 192.169.0.0 223.255.255.255 ::ffff:11.0.0.0 64:ff9b::11.0.0.0 2001:200::1 2a00::1";
        for address in public.split_whitespace() {
            assert_eq!(special_use(address.parse().unwrap()), None, "{address}");
        }
    }
}
