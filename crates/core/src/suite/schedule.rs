//! When a connector is due.

use std::time::Duration;

use croner::Cron;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, civil};

/// The night's runs are spread over the hour from here, which few zones' clock changes touch.
const NIGHTLY_HOUR: i8 = 4;
const MAX_INTERVAL: Duration = Duration::from_secs(366 * 24 * 60 * 60);

#[derive(Clone)]
pub enum Schedule {
    /// At each multiple of this since 1970, so that all nodes agree, and a restart shifts nothing.
    Every(Duration),
    Cron(Box<Cron>),
    Daily(civil::Time),
}

impl Schedule {
    /// The error is the fix.
    pub fn parse(text: &str) -> Result<Self, String> {
        const FIX: &str = "Write cron's five fields, such as `0 3 * * *`, or an interval of a second or more, such as `every 5m`.";
        if let Some(interval) = text.trim().strip_prefix("every ") {
            let interval = humantime::parse_duration(interval.trim())
                .ok()
                .filter(|interval| (Duration::from_secs(1)..=MAX_INTERVAL).contains(interval));
            return interval.map(Self::Every).ok_or(FIX.to_owned());
        }
        let schedule = Self::Cron(Box::new(text.trim().parse().map_err(|_| FIX)?));
        match schedule.next_after(Timestamp::UNIX_EPOCH, &TimeZone::UTC) {
            Some(_) => Ok(schedule),
            None => Err("This date never occurs. Check the day and the month.".to_owned()),
        }
    }

    pub fn nightly(identity: &str) -> Self {
        // FNV-1a, since the standard hasher may change from one release to the next.
        let hash = identity
            .bytes()
            .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        Self::Daily(civil::time(NIGHTLY_HOUR, 0, 0, 0) + i64::from(hash % 3_600).seconds())
    }

    /// A time of day that a clock change skips comes right after the change, and one that it
    /// repeats comes once.
    pub fn next_after(&self, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        match self {
            Self::Every(interval) => {
                let interval = interval.as_millis() as i64;
                Timestamp::from_millisecond(
                    (now.as_millisecond().div_euclid(interval) + 1) * interval,
                )
                .ok()
            }
            Self::Daily(time) => {
                let days = zone.to_datetime(now).date().series(1.day()).take(3);
                days.filter_map(|day| zone.to_timestamp(day.to_datetime(*time)).ok())
                    .find(|due| *due > now)
            }
            Self::Cron(cron) => {
                let whole_second =
                    Timestamp::from_second(now.as_second()).ok()?.to_zoned_datetime(zone.clone());
                cron.find_next_occurrence(&whole_second, false).ok().map(|due| due.timestamp())
            }
        }
    }
}

/// The error is the fix.
pub fn parse_zone(name: &str) -> Result<TimeZone, &'static str> {
    jiff::tz::TimeZoneDatabase::bundled()
        .get(name.trim())
        .map_err(|_| "Write a zone's IANA name, such as `Europe/Oslo` or `UTC`.")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The due times from `start` on, in UTC without the year. Each is asked for a little late, as
    /// a scheduler would.
    fn times(schedule: &Schedule, zone: &str, start: &str, count: usize) -> Vec<String> {
        let zone = parse_zone(zone).unwrap();
        let mut now = start.parse::<Timestamp>().unwrap();
        let mut next = |_| {
            let due = schedule.next_after(now, &zone).unwrap();
            now = due + 250.milliseconds();
            due.strftime("%m-%d %H:%M").to_string()
        };
        (0..count).map(&mut next).collect()
    }

    #[test]
    fn clock_changes_give_the_runs_that_a_person_expects() {
        let spring = "2027-03-27T00:00Z";
        let autumn = "2027-10-30T00:00Z";
        let cases: [(&str, &str, &[&str]); 7] = [
            ("30 2 * * *", spring, &["03-27 01:30", "03-28 01:00", "03-29 00:30"]),
            ("30 2 * * *", autumn, &["10-30 00:30", "10-31 00:30", "11-01 01:30"]),
            ("30 2 * * *", "2027-10-31T01:10Z", &["11-01 01:30"]),
            ("0 9 * * *", spring, &["03-27 08:00", "03-28 07:00"]),
            ("0 * * * *", "2027-03-27T23:30Z", &["03-28 00:00", "03-28 01:00", "03-28 02:00"]),
            (
                "*/30 * * * *",
                "2027-10-30T23:40Z",
                &["10-31 00:00", "10-31 00:30", "10-31 01:00", "10-31 01:30", "10-31 02:00"],
            ),
            ("every 1h", "2027-10-30T23:40Z", &["10-31 00:00", "10-31 01:00", "10-31 02:00"]),
        ];
        for (text, start, expected) in cases {
            assert_eq!(
                times(&Schedule::parse(text).unwrap(), "Europe/Oslo", start, expected.len()),
                expected,
                "{text} from {start}"
            );
        }
    }

    #[test]
    fn nights_are_spread_over_an_hour_and_come_once_a_day() {
        let mut minutes = std::collections::BTreeSet::new();
        for number in 0..600 {
            let nights = times(
                &Schedule::nightly(&format!("default/shop-{number}")),
                "Europe/Oslo",
                "2027-03-27T00:00Z",
                3,
            );
            assert_eq!(
                nights.iter().map(|night| &night[..8]).collect::<Vec<_>>(),
                ["03-27 03", "03-28 02", "03-29 02"]
            );
            minutes.insert(nights[0].clone());
        }
        assert_eq!(minutes.len(), 60);
    }

    #[test]
    fn what_is_no_schedule_is_refused() {
        for text in
            ["", "nightly", "every 500ms", "every 0s", "every day", "61 * * * *", "0 0 30 2 *"]
        {
            assert!(Schedule::parse(text).is_err(), "{text}");
        }
    }
}
