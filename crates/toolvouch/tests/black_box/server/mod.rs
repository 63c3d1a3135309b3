/// Runs each of these functions on both databases.
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::server::hosted::Database;

            #[test]
            fn sqlite() {
                super::$test(Database::Sqlite);
            }

            #[test]
            fn postgres() {
                super::$test(Database::Postgres(toolvouch_testkit::Postgres::start()));
            }
        }
    )*};
}

mod access;
mod accounts;
mod alerts;
mod cluster;
mod commands;
mod connectors;
mod console;
mod durability;
mod executor;
mod explore;
mod further;
mod health;
pub mod hosted;
mod limits;
mod logs;
mod mcp;
mod receiver;
mod runs;
mod schedules;
mod secrets;
mod sharing;
mod story;
